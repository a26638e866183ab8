"""Converted models in the cache folder: one for each model, kept for as long as its revision is current.

A conversion is written under a lock into a scratch folder, which gets its name only when it is whole. So a
kill, a full disk or a second process never leaves half of one to be loaded.
"""

import gc
import hashlib
import json
import os
import shutil
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from ctg_lib.decoding.int8.runner import OnnxRunner
from ctg_lib.decoding.int8.tokenizer import SavedTokenizer
from ctg_lib.decoding.loading import load_network, load_tokenizer, revision_of
from ctg_lib.decoding.runner import probe, relative_error
from ctg_lib.errors import InputError
from ctg_lib.io.cache import cache_folder

VERSION = 1  # raise it when conversion changes, so that models are converted again
_OUTCOME = "outcome.json"
_TOLERANCE = 0.25  # int8's rounding is a few hundredths of the spread of the logits


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def load_converted(name: str) -> tuple[OnnxRunner, Any] | None:
    """The int8 runner and the tokenizer of a Hugging Face id or a folder, or None if it has no int8 form."""
    source = str(Path(name).resolve()) if Path(name).is_dir() else name
    return converted(
        source, revision_of(name), lambda: load_network(name, "auto"), lambda: load_tokenizer(name)
    )


def converted(
    source: str, revision: str, network: Callable[[], Any], tokenizer: Callable[[], Any]
) -> tuple[OnnxRunner, Any] | None:
    """Load the conversion of this revision of `source`. The last two are called only if they are needed."""
    home = cache_folder() / "int8" / f"{Path(source).name}-{_digest(source)}"
    # Another version of either library may trace the model otherwise, or trace one that failed.
    folder = home / _digest(revision, VERSION, version("transformers"), version("torch"))
    if not folder.exists():
        home.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{home}.lock"):
            if not folder.exists():
                _convert_into(folder, source, network, tokenizer)
    try:
        outcome = json.loads((folder / _OUTCOME).read_bytes())
        if not outcome["failure"]:
            return OnnxRunner(folder), SavedTokenizer(folder) if outcome["has_tokenizer"] else tokenizer()
    except InputError:
        raise
    except Exception as error:  # ONNX Runtime's errors have no other base class
        raise InputError(f"cannot load the converted model in {folder}: delete that folder") from error
    warnings.warn(f"{Path(source).name} runs in float32, and not in int8: {outcome['failure']}", stacklevel=2)
    return None


def _convert_into(
    folder: Path, source: str, network: Callable[[], Any], tokenizer: Callable[[], Any]
) -> None:
    """Convert and check the model. If it cannot be converted, only the reason is kept."""
    from ctg_lib.decoding.int8.convert import NotConvertible, convert, save_tokenizer

    _prune(folder.parent)
    scratch = folder.with_name("partial")
    scratch.mkdir(parents=True)
    try:
        outcome = {"source": source, "failure": "", "has_tokenizer": save_tokenizer(tokenizer(), scratch)}
        try:
            _check(scratch, convert(network(), scratch))
        except NotConvertible as reason:
            outcome["failure"] = str(reason)
            for file in scratch.iterdir():
                file.unlink()
        (scratch / _OUTCOME).write_text(json.dumps(outcome))
        for file in scratch.iterdir():
            with file.open("ab") as written:
                os.fsync(written.fileno())
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _check(folder: Path, expected: Any) -> None:
    """Raise unless the graph loads, and gives about the logits that the model gave in float32."""
    from ctg_lib.decoding.int8.convert import NotConvertible

    gc.collect()  # the float weights must be gone before the int8 ones load
    try:
        error = relative_error(probe(OnnxRunner(folder), is_cached=True), expected)
    except MemoryError:
        raise
    except Exception as failure:  # ONNX Runtime's errors have no other base class
        raise NotConvertible(f"ONNX Runtime cannot run its graph ({str(failure)[:120]})") from failure
    if not error < _TOLERANCE:
        raise NotConvertible(f"int8 changes its logits by {error:.0%} of their spread")


def _prune(home: Path) -> None:
    """Delete the model's older conversions, and those of any model whose own folder has been deleted."""
    shutil.rmtree(home, ignore_errors=True)
    for outcome in home.parent.glob(f"*/*/{_OUTCOME}"):
        with suppress(OSError, ValueError):  # another process may be pruning too
            source = Path(json.loads(outcome.read_bytes())["source"])
            if source.is_absolute() and not source.exists():
                shutil.rmtree(outcome.parents[1])
