"""The folder in which the library keeps what it has computed or downloaded."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """For what we compute. It is apart from the data folder, which a class may share read-only."""
    return Path(os.environ.get("CTG_CACHE_DIR") or "~/.cache/ctg").expanduser()
