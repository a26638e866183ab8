"""Naming and filling the run records of the chapters' experiments."""

from pathlib import Path


def record_path(folder: Path, method: str) -> Path:
    """Windows allows no colon in a name, so "package:function" has a plus sign for it."""
    return folder / f"{method.replace(':', '+')}.jsonl"
