"""Run records: a JSON header line, then one line for each finished item.

A line counts only once its line break is on disk, so a run killed at any moment leaves whole items
and at most one torn line, which the next run drops.
"""

import hashlib
import json
import os
import platform
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ctg_lib.errors import InputError

FORMAT = "ctg-run"
VERSION = 1
_OPENING = json.dumps({"format": FORMAT}).encode()[:-1]

type Item = dict[str, Any]


@dataclass(frozen=True)
class Record:
    header: dict[str, Any]
    items: list[Item]


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _parse(path: Path, content: bytes) -> tuple[Record | None, int]:
    """The record, if its header is whole, and how many of the bytes belong to it."""
    start = content.removeprefix(b"\xef\xbb\xbf")[: len(_OPENING)]
    if not _OPENING.startswith(start):
        raise InputError(f"{path} exists and is not a run record: choose another file, or overwrite it")
    *lines, tail = content.split(b"\n")
    objects = []
    for number, line in enumerate(lines, start=1):
        try:
            objects += [json.loads(line)] if line.strip() else []
        except ValueError:
            raise InputError(
                f"line {number} of {path} is damaged: delete that line to redo its item"
            ) from None
    if not objects:
        return None, 0
    if objects[0]["version"] > VERSION:
        raise InputError(
            f"{path} is in format {objects[0]['version']}, from a later release: upgrade ctg_lib"
        )
    return Record(objects[0], objects[1:]), len(content) - len(tail)


def read_record(path: str | Path) -> Record:
    record, _ = _parse(Path(path), Path(path).read_bytes())
    if record is None:
        raise InputError(f"{path} holds no run yet")
    return record


def _header(settings: Mapping[str, Any], command: str) -> dict[str, Any]:
    import torch

    on_gpu = settings.get("device") == "cuda"
    return {
        "format": FORMAT,
        "version": VERSION,
        "settings": settings,
        "command": command,
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"python": platform.python_version()}
        | {package: version(package) for package in ("ctg-lib", "torch", "transformers")},
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "processor": torch.cuda.get_device_name()
            if on_gpu
            else torch.cpu.get_capabilities().get("cpu_name"),
            "threads": torch.get_num_threads(),
        },
    }


def _check_settings(path: Path, recorded: Mapping[str, Any], asked: Mapping[str, Any]) -> None:
    for key in sorted({*recorded, *asked}):
        if recorded.get(key) != asked.get(key):
            raise InputError(
                f"{path} was run with {key} {recorded.get(key)!r}, not {asked.get(key)!r}: "
                "use the same settings, choose another file, or overwrite it"
            )


@contextmanager
def resume_record(
    path: Path, settings: Mapping[str, Any], command: str, overwrite: bool = False
) -> Iterator[tuple[list[Item], Callable[[Item], None]]]:
    """The finished items, and a function that adds one. The file is untouched until that is called."""
    path.parent.mkdir(parents=True, exist_ok=True)
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    try:
        lock = FileLock(Path(tempfile.gettempdir(), f"ctg-{name}.lock")).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is writing {path}: wait for it, or choose another file") from None
    with lock:
        record, size = _parse(path, path.read_bytes()) if path.exists() and not overwrite else (None, 0)
        if record:
            _check_settings(path, record.header["settings"], settings)

        def append(item: Item) -> None:
            nonlocal size
            lines = [item] if size else [_header(settings, command), item]
            data = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()
            with path.open("ab") as file:
                file.truncate(size)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            size += len(data)

        yield (record.items if record else []), append
