import math

import numpy as np
import pytest
import torch

from ctg_lib.decoding import int8, int8_kernels
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.int8_kernels import Avx2, OneDnn, Vnni
from ctg_lib.decoding.local_model import load_model
from ctg_lib.evaluation.benchmarks import load_requests
from ctg_study.shared.quality import surprisals
from tests.models import FAMILIES, REAL_MODEL, tiny_model

on_x86 = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs AVX2")
with_vnni = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx512_vnni"), reason="needs VNNI")
kernels = pytest.mark.parametrize(
    "kernel", [OneDnn, pytest.param(Avx2, marks=on_x86), pytest.param(Vnni, marks=with_vnni)]
)


@kernels
@pytest.mark.parametrize("family", FAMILIES)
def test_int8_stays_close_and_ignores_its_neighbours(family, kernel):
    model = tiny_model(family)
    exact = model.predict([Context.start(range(20))])
    int8.quantize(model.network, kernel)
    # Both batches have one shape, since another shape may round a value to the next code.
    first, second = (
        model.predict([Context.start(range(20)), Context.start(range(n, n + 7))])[0] for n in (50, 150)
    )
    assert 0 < np.abs(first - exact).mean() < 0.1
    np.testing.assert_allclose(first, second, atol=1e-5)


@kernels
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_codes_do_not_overflow(kernel, sign):
    product = kernel(sign * torch.ones(8, 256))
    torch.testing.assert_close(product(torch.ones(3, 256)), torch.full((3, 8), sign * 256.0))


@kernels
@torch.no_grad()
def test_fused_layers_equal_separate_ones_whatever_they_are_given(kernel):
    torch.manual_seed(0)
    widths = {"q_proj": 32, "k_proj": 8, "v_proj": 8}
    layers = {name: torch.nn.Linear(16, width, bias=name != "k_proj") for name, width in widths.items()}
    fused, (x, other) = torch.nn.ModuleDict(layers), torch.randn(2, 1, 3, 16)
    int8.quantize(fused, kernel)
    for name, given in [("k_proj", x), ("q_proj", x), ("q_proj", x), ("v_proj", other), ("k_proj", x)]:
        separate = int8.Int8Linear(layers[name].weight, layers[name].bias, kernel)
        torch.testing.assert_close(fused[name](given), separate(given))


@on_x86
@pytest.mark.parametrize(
    ("features", "kernel"), [({"avx2": True, "avx512_vnni": True}, Vnni), ({"avx2": True}, Avx2), ({}, None)]
)
def test_the_kernel_follows_the_processor(monkeypatch, features, kernel):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert int8_kernels.fastest() is kernel


@pytest.mark.parametrize(("features", "kernel"), [({"avx512_vnni": True}, OneDnn), ({"avx2": True}, None)])
def test_a_pytorch_without_fbgemm_still_runs(monkeypatch, features, kernel):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.delattr(torch, "_make_per_channel_quantized_tensor")
    assert int8_kernels.fastest() is kernel


@with_vnni
def test_the_two_products_for_vnni_agree():
    torch.manual_seed(0)
    weight, x = torch.randn(48, 256), torch.randn(5, 256)
    torch.testing.assert_close(Vnni(weight.clone())(x.clone()), OneDnn(weight.clone())(x.clone()))


def test_int8_perplexity_is_within_7_percent():
    text = " ".join(request.prompt for request in load_requests("sample", 12))
    exact, fast = (np.mean(surprisals(load_model(REAL_MODEL, "cpu", d), text)) for d in ("float32", "int8"))
    assert exact != fast
    assert math.exp(fast - exact) < 1.07
