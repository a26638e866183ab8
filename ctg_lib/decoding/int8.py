"""The fast CPU path: linear layers as int8 matrix products."""

import math
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

_FEWEST_BLOCKS = 16


def is_supported() -> bool:
    """PyTorch's int8 product is fast only through oneDNN on AVX-512 VNNI; elsewhere float32 wins."""
    return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get("avx512_vnni"))


@cache
def _hadamard(size: int) -> Tensor:
    """An orthogonal matrix whose entries are all of one magnitude. `size` is a power of two."""
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), _hadamard(size // 2)) / math.sqrt(2)


def _quantize_rows(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Rotate each block of channels, to spread an outlier over its block, then round each row to int8."""
    block = math.gcd(matrix.shape[1], 64)
    blocks = matrix.reshape(-1, block)
    # BLAS sums a tiny product in another order, which would round a lone token unlike a batched one.
    padded = blocks if len(blocks) >= _FEWEST_BLOCKS else nn.functional.pad(blocks, (0, 0, 0, _FEWEST_BLOCKS))
    rotated = (padded @ _hadamard(block))[: len(blocks)].view(matrix.shape)
    scale = rotated.abs().amax(dim=1, keepdim=True).clamp_min_(1e-12).div_(127)
    return rotated.div_(scale).round_().to(torch.int8), scale


class Int8Linear(nn.Module):
    """A linear layer with one scale for each output channel and one for each token.

    A few tokens have activations a thousand times the others'. One scale for the whole batch would
    round the rest to nothing, and would make a text depend on its neighbours in the batch.
    Weights and activations get the same rotation, which leaves their product as it was.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        codes, scale = _quantize_rows(weight.detach().float())
        self.codes = codes.T.contiguous()  # (in, out)
        self.scale = scale.T  # (1, out)
        self.bias = None if bias is None else bias.detach().float()

    def forward(self, x: Tensor) -> Tensor:
        codes, scale = _quantize_rows(x.reshape(-1, x.shape[-1]))
        y = (torch._int_mm(codes, self.codes) * scale).mul_(self.scale)
        if self.bias is not None:
            y += self.bias
        return y.view(*x.shape[:-1], -1)


def quantize(network: nn.Module) -> None:
    """Replace the network's linear layers in place."""
    for parent in list(network.modules()):
        children: dict[str, Any] = dict(parent.named_children())
        for name, layer in children.items():
            if type(layer) is nn.Linear:
                setattr(parent, name, Int8Linear(layer.weight, layer.bias))
            elif type(layer) is Conv1D:  # GPT-2's transposed linear layer
                setattr(parent, name, Int8Linear(layer.weight.T, layer.bias))
