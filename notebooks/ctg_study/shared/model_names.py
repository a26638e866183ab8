"""Models as the book's tables name and order them."""

from pathlib import Path

import regex

_SIZE = regex.compile(r"(\d+(?:\.\d+)?)([MB])\b", regex.IGNORECASE)


def short_name(model: str) -> str:
    """A model's name without its owner or "-Instruct"."""
    return model.rpartition("/")[2].removesuffix("-Instruct")


def model_folder(model: str) -> str:
    """The folder name for a model's records. Windows allows no colon, which Ollama's names have."""
    return Path(model).name.replace(":", "+")


def size_of(model: str) -> tuple[float, str]:
    """A key that sorts by the size in the name, if there is one."""
    found = _SIZE.search(model)
    return (float(found[1]) * {"m": 1e6, "b": 1e9}[found[2].lower()] if found else 0.0), model
