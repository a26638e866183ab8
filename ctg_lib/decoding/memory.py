"""Estimating how many texts can be written at once before memory runs out."""

import psutil

from ctg_lib.decoding.devices import device_type
from ctg_lib.decoding.runner import ModelRunner

_SHARE = 0.7  # of the free memory, since a pass needs some too
_FORK_TOKENS = 50  # about a sentence, and the last round's
_LOGIT_BYTES = 3 * 4  # as logits, as log-probabilities and in the reply


def free_bytes(device: str) -> int:
    if device_type(device) != "cuda":  # Apple's GPU shares the main memory
        return psutil.virtual_memory().available
    import torch

    unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + unused


def max_batch_size(runner: ModelRunner, tokens: int, forks: int) -> int:
    """How many texts of so many tokens and forks fit in free memory. It is at least one."""
    token_bytes = runner.cache.bytes_per_token
    each = (tokens + forks * _FORK_TOKENS) * token_bytes + forks * _LOGIT_BYTES * runner.info.vocab_size
    return max(int(_SHARE * free_bytes(runner.device) / each), 1)
