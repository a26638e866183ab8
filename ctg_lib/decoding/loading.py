"""Loading from Hugging Face or a folder, without unpickling and without running a stranger's code."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ctg_lib.errors import InputError

TRUSTED = "CTG_TRUST_CODE"  # names models, so that a checkpoint cannot choose whose code runs
_MODEL_FILES = (".safetensors", ".json", ".jinja", ".model", ".txt", ".py")


def _is_trusted(name: str) -> bool:
    """Whether the user has allowed this model to run its own code."""
    return name in os.environ.get(TRUSTED, "").split(",")


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Turn the loaders' many failures into one line."""
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        if "trust_remote_code" in str(error):
            fix = f"it brings its own code; if you trust that, set {TRUSTED}={name}"
        else:
            fix = f"give the Hugging Face id or folder of one with safetensors weights ({cause})"
        raise InputError(f"cannot load the model {name!r}: {fix}") from error


def load_network(name: str, dtype: str = "float32", kind: str = "AutoModelForCausalLM") -> Any:
    """Load a model's safetensors weights with the transformers class named `kind`."""
    import transformers

    transformers.logging.disable_progress_bar()
    with _loading(name):
        return getattr(transformers, kind).from_pretrained(
            name, dtype=dtype, use_safetensors=True, trust_remote_code=_is_trusted(name)
        )


def revision_of(name: str) -> str:
    """A string that changes whenever the model does: its commit, or its files' sizes and dates."""
    if Path(name).is_dir():
        files = [file for file in sorted(Path(name).iterdir()) if file.suffix in _MODEL_FILES]
        return repr([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    from huggingface_hub import hf_hub_download

    with _loading(name):
        return Path(hf_hub_download(name, "config.json")).parent.name


def load_tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer

    with _loading(name):
        return AutoTokenizer.from_pretrained(name, trust_remote_code=_is_trusted(name))
