"""Loading from Hugging Face or a folder, without unpickling and without running a stranger's code."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from ctg_lib.errors import InputError

TRUSTED = "CTG_TRUST_CODE"  # names models, so that a checkpoint cannot choose whose code runs


def _is_trusted(name: str) -> bool:
    """Whether the user has allowed this model to run its own code."""
    return name in os.environ.get(TRUSTED, "").split(",")


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Turn the loaders' many failures into one line."""
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        if "trust_remote_code" in str(error):
            fix = f"it brings its own code; if you trust that, set {TRUSTED}={name}"
        else:
            fix = f"give the Hugging Face id or folder of one with safetensors weights ({cause})"
        raise InputError(f"cannot load the model {name!r}: {fix}") from error


def load_network(name: str, dtype: str = "float32", kind: Any = AutoModelForCausalLM) -> Any:
    """Load a model's safetensors weights with the transformers class `kind`."""
    with _loading(name):
        return kind.from_pretrained(
            name, dtype=dtype, use_safetensors=True, trust_remote_code=_is_trusted(name)
        )


def load_tokenizer(name: str) -> Any:
    with _loading(name):
        return AutoTokenizer.from_pretrained(name, trust_remote_code=_is_trusted(name))
