"""PyTorch's int8 matrix products. Which one is fast depends on the processor."""

import warnings

import torch
from torch import Tensor


def _round_rows(matrix: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    """Whole numbers within ±`levels`, in place of the matrix, and the scale of each row."""
    scale = matrix.abs().amax(dim=1, keepdim=True).clamp_min_(1e-12).div_(levels)
    return matrix.div_(scale).round_(), scale


class OneDnn:
    """It packs the weights anew for every call, and without AVX-512 VNNI it is slower than float32."""

    levels = 127

    def __init__(self, weight: Tensor) -> None:
        codes, scale = _round_rows(weight, self.levels)
        self._codes, self._scale = codes.to(torch.int8).T.contiguous(), scale.T  # (in, out), (1, out)

    def __call__(self, x: Tensor) -> Tensor:
        codes, scale = _round_rows(x, self.levels)
        return (torch._int_mm(codes.to(torch.int8), self._codes) * scale).mul_(self._scale)


class Avx2:
    """FBGEMM's product. Activations are shifted to start at zero, and two products must sum in 16 bits."""

    levels = 90  # 2 * 180 * 90 is just under 2**15

    def __init__(self, weight: Tensor) -> None:
        codes, scale = _round_rows(weight, self.levels)
        zeros = torch.zeros(len(codes), dtype=torch.long)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*deprecated")  # `fastest` sees to the day when they are gone
            tensor = torch._make_per_channel_quantized_tensor(codes.to(torch.int8), scale[:, 0], zeros, 0)
        self._weight = torch.ops.quantized.linear_prepack(tensor, None)
        self._product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default

    def __call__(self, x: Tensor) -> Tensor:
        codes, scale = _round_rows(x, self.levels)
        return self._product(codes, 1.0, self.levels, self._weight).mul_(scale)


class Vnni(Avx2):
    """The same product, where AVX-512 VNNI lets it sum in 32 bits."""

    levels = 127


type Kernel = type[OneDnn] | type[Avx2]


def fastest() -> Kernel | None:
    """None where float32 wins."""
    features = torch.cpu.get_capabilities()
    has_fbgemm = hasattr(torch, "_make_per_channel_quantized_tensor") and (
        torch.backends.quantized.engine in ("x86", "fbgemm")
    )
    if features.get("avx512_vnni"):
        return Vnni if has_fbgemm else OneDnn if torch.backends.mkldnn.is_available() else None
    return Avx2 if features.get("avx2") and has_fbgemm else None
