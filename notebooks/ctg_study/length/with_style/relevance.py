"""Whether a text keeps to its prompt, by a sentence encoder."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
import torch
from transformers import AutoModel

from ctg_lib.decoding.loading import load_network, load_tokenizer

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@torch.inference_mode()
def similarities(first: Sequence[str], second: Sequence[str], encoder: str = ENCODER) -> np.ndarray:
    """The cosine of each pair's mean token embeddings."""
    network, tokenizer = load_network(encoder, kind=AutoModel).eval(), load_tokenizer(encoder)

    def embed(texts: Sequence[str]) -> torch.Tensor:
        inputs = tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        return (network(**inputs).last_hidden_state * inputs.attention_mask[..., None]).sum(dim=1)

    left, right = (torch.cat([embed(some) for some in batched(texts, 32)]) for texts in (first, second))
    return torch.cosine_similarity(left, right).numpy()
