"""Perturbing the base model's KV cache by gradient descent, for PPLM and PiLM."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache


def forward_with_past(network: Any, ids: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor]:
    """Run (texts, tokens) after `past`, and return their hidden states and the extended past.

    A past is the KV cache as one tensor: (layers, 2, texts, heads, tokens, width).
    """
    cache = DynamicCache()
    for layer, (keys, values) in enumerate(() if past is None else past.expand(-1, -1, len(ids), -1, -1, -1)):
        cache.update(keys, values, layer)
    hidden = network.base_model(input_ids=ids, past_key_values=cache, use_cache=True).last_hidden_state
    return hidden, torch.stack([torch.stack([layer.keys, layer.values]) for layer in cache.layers])


def log_probs(network: Any, hidden: Tensor, tokens: Tensor | slice = slice(None)) -> Tensor:
    """The next token's log-probabilities after each hidden state, normalised over `tokens` alone."""
    head = network.get_output_embeddings()
    bias = None if head.bias is None else head.bias[tokens]
    return torch.nn.functional.linear(hidden, head.weight[tokens], bias).log_softmax(dim=-1)


def perturb_past(
    past: Tensor, loss: Callable[[Tensor], Tensor], steps: int, size: float, window: int
) -> Tensor:
    """Move the last `window` tokens' keys and values down the gradient, by `size` a step in each layer."""
    old, recent = past[..., :-window, :], past[..., -window:, :]
    for _ in range(steps):
        recent = recent.detach().requires_grad_()
        [gradient] = torch.autograd.grad(loss(torch.cat([old, recent], dim=-2)), recent)
        norms = torch.linalg.vector_norm(gradient, dim=(1, 2, 3, 4, 5), keepdim=True)
        recent = recent - size * gradient / (norms + 1e-12)
    return torch.cat([old, recent.detach()], dim=-2)
