"""The folder in which the library keeps what it has computed or downloaded."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Return the folder for computed values. It is apart from the data folder, which may be read-only."""
    return Path(os.environ.get("CTG_CACHE_DIR") or "~/.cache/ctg").expanduser()
