"""Estimating how many texts can be written at once before memory runs out."""

from typing import Any

import psutil
import torch

_SHARE = 0.7  # of the free memory, since a pass needs some too
_FORK_TOKENS = 50  # about a sentence, and the last round's
_LOGIT_BYTES = 3 * 4  # as logits, as log-probabilities and in the reply


def free_bytes(device: torch.device) -> int:
    if device.type != "cuda":  # Apple's GPU shares the main memory
        return psutil.virtual_memory().available
    unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + unused


def kv_bytes_per_token(network: Any) -> int:
    """Bytes of KV cache for each token."""
    config = network.config.get_text_config()
    heads = getattr(config, "num_attention_heads", 1)
    head_width = getattr(config, "head_dim", None) or config.hidden_size // heads
    width = (getattr(config, "num_key_value_heads", None) or heads) * head_width
    return 2 * config.num_hidden_layers * width * network.dtype.itemsize


def max_batch_size(network: Any, tokens: int, forks: int) -> int:
    """How many texts of so many tokens and forks fit in free memory. It is at least one."""
    logits = forks * _LOGIT_BYTES * network.config.get_text_config().vocab_size
    each = (tokens + forks * _FORK_TOKENS) * kv_bytes_per_token(network) + logits
    return max(int(_SHARE * free_bytes(network.device) / each), 1)
