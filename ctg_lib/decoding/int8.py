"""The fast CPU path: linear layers as int8 matrix products."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from ctg_lib.decoding import int8_kernels
from ctg_lib.decoding.int8_kernels import Kernel

_FEWEST_BLOCKS = 16
_SAME_INPUT = (("q_proj", "k_proj", "v_proj"), ("gate_proj", "up_proj"))


def is_supported() -> bool:
    return int8_kernels.fastest() is not None


@cache
def _hadamard(size: int) -> Tensor:
    """An orthogonal matrix whose entries are all of one magnitude. `size` is a power of two."""
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), _hadamard(size // 2)) / math.sqrt(2)


def _rotate(matrix: Tensor) -> Tensor:
    """Turn each block of channels, to spread an outlier over its block. The result has two axes."""
    width = matrix.shape[-1]
    block = math.gcd(width, 64)
    blocks = matrix.reshape(-1, block)
    if (count := blocks.shape[0]) >= _FEWEST_BLOCKS:
        return blocks.mm(_hadamard(block)).view(-1, width)
    # BLAS sums a tiny product in another order, which would round a lone token unlike a batched one.
    return nn.functional.pad(blocks, (0, 0, 0, _FEWEST_BLOCKS)).mm(_hadamard(block))[:count].view(-1, width)


class Int8Linear(nn.Module):
    """A linear layer with one scale for each output channel and one for each token.

    A few tokens have activations a thousand times the others'. One scale for the whole batch would
    round the rest to nothing, and would make a text depend on its neighbours in the batch.
    Weights and activations get the same rotation, which leaves their product as it was.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, kernel: Kernel) -> None:
        super().__init__()
        self.product = kernel(_rotate(weight.detach().float()))
        self.bias = None if bias is None else bias.detach().float()

    def forward(self, x: Tensor) -> Tensor:
        y = self.product(_rotate(x))
        if self.bias is not None:
            y += self.bias
        return y.view(*x.shape[:-1], -1)


class _Fused:
    """Layers that read the same input, as one product. The first to be called computes for all."""

    def __init__(self, layers: Sequence[nn.Linear], kernel: Kernel) -> None:
        self._widths = [layer.out_features for layer in layers]
        biases: list[Tensor] = [
            torch.zeros(each.out_features) if each.bias is None else each.bias for each in layers
        ]
        bias = torch.cat(biases) if any(layer.bias is not None for layer in layers) else None
        self._whole = Int8Linear(torch.cat([layer.weight for layer in layers]), bias, kernel)
        self._waiting: dict[int, tuple[Tensor, Tensor]] = {}

    def output(self, index: int, x: Tensor) -> Tensor:
        read, y = self._waiting.pop(index, (None, x))
        if read is not x:
            parts = self._whole.forward(x).split_with_sizes(self._widths, -1)
            self._waiting = {other: (x, part) for other, part in enumerate(parts) if other != index}
            y = parts[index]
        return y


class _Part(nn.Module):
    def __init__(self, fused: _Fused, index: int) -> None:
        super().__init__()
        self.fused, self.index = fused, index

    def forward(self, x: Tensor) -> Tensor:
        return self.fused.output(self.index, x)


def quantize(network: nn.Module, kernel: Kernel | None = None) -> None:
    """Replace the network's linear layers in place."""
    kernel = kernel or int8_kernels.fastest() or int8_kernels.OneDnn
    for parent in [module for module in network.modules() if any(True for _ in module.children())]:
        children: dict[str, Any] = dict(parent.named_children())
        for names in _SAME_INPUT:
            if all(type(children.get(name)) is nn.Linear for name in names):
                fused = _Fused([children.pop(name) for name in names], kernel)
                for index, name in enumerate(names):
                    setattr(parent, name, _Part(fused, index))
        for name, layer in children.items():
            if type(layer) is nn.Linear:
                setattr(parent, name, Int8Linear(layer.weight, layer.bias, kernel))
            elif type(layer) is Conv1D:  # GPT-2's transposed linear layer
                setattr(parent, name, Int8Linear(layer.weight.T, layer.bias, kernel))
