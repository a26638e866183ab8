"""Choosing a device and a precision. PyTorch takes seconds to import, so a CPU is chosen without it."""

import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

from ctg_lib.errors import InputError, check_choice

DTYPES = ("auto", "int8", "float32", "bfloat16", "float16")


def _torch_has_gpu_support() -> bool:
    """Read from the installed build's version file. Every build for macOS supports Apple's GPU."""
    spec = find_spec("torch")
    assert spec and spec.origin
    build = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    return sys.platform == "darwin" or any(build.get(name) for name in ("cuda", "hip", "xpu"))


def choose_device(name: str) -> str:
    """The device that `name` stands for. "auto" is a GPU if there is one."""
    if name == "cpu" or (name == "auto" and not _torch_has_gpu_support()):
        return "cpu"
    import torch

    accelerator = torch.accelerator.current_accelerator(check_available=True)
    kind = accelerator.type if accelerator else ""
    gpus = [kind, *(f"{kind}:{index}" for index in range(torch.accelerator.device_count()))] if kind else []
    if name == "auto":
        return kind or "cpu"
    if name not in gpus:
        raise InputError(
            f"no device {name!r} on this machine: choose from {', '.join(['auto', 'cpu', *gpus])}"
        )
    return name


def device_type(device: str) -> str:
    """The device without its number, as a run record stores it."""
    return device.partition(":")[0]


def choose_dtype(name: str, device: str) -> str:
    """The precision that `name` stands for. "auto" is never float16, in which some models overflow."""
    check_choice("dtype", name, DTYPES)
    if name == "int8" and device != "cpu":
        raise InputError("int8 runs on the CPU only: set the device to cpu, or the dtype to auto")
    if name != "auto":
        return name
    if device == "cpu":
        return "int8"
    import torch

    is_old_gpu = device_type(device) == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False)
    return "float32" if is_old_gpu else "bfloat16"
