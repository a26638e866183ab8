"""Checking that a saved training was made with the texts and settings that are now asked for.

A training is identified by its texts and by the columns that the user supplied. The 40 measured attributes
are left out, so that correcting an attribute's definition does not lock users out of their own folders.
"""

import hashlib
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ctg_lib.errors import InputError
from ctg_lib.text.attributes.names import LINGGEN_NAMES


def table_digest(*splits: pd.DataFrame) -> str:
    """A digest of the splits' texts and of all their attribute values."""
    return hashlib.sha256("".join(split.to_csv(index=False) for split in splits).encode()).hexdigest()[:16]


def corpus_digest(*splits: pd.DataFrame) -> str:
    """A digest of the splits' texts, their column names, and the values of the user's own columns."""
    return table_digest(
        *(split.assign(**{name: 0 for name in LINGGEN_NAMES if name in split}) for split in splits)
    )


def check_same_run(
    folder: Path, recorded: Mapping[str, Any], asked: Mapping[str, Any], texts_match: Callable[[], bool]
) -> None:
    """Refuse a folder that was trained with other settings or other texts.

    Args:
        folder: The training's folder, to name in messages.
        recorded: The settings and digests that the folder holds.
        asked: The present settings, with `table_digest` under "data" and `corpus_digest` under "corpus".
        texts_match: Tests the texts against what was learnt from them. Release 0.1 stored only "data",
            which also changes with an attribute's definition, so this decides when that digest differs.
    """
    changed = [key for key in asked if key not in ("data", "corpus") and recorded.get(key) != asked[key]]
    digest = "corpus" if "corpus" in recorded else "data"
    if not changed and recorded[digest] != asked[digest]:
        if digest == "data" and texts_match():
            warnings.warn(
                f"{folder} was trained before some attributes were redefined, and is used as if on these "
                "texts: if it was on others, choose another folder",
                stacklevel=2,
            )
        else:
            changed = ["data"]
    if changed:
        raise InputError(
            f"{folder} holds a training with other {changed[0]}: use the same, or another folder"
        )
