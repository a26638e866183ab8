"""Run records: a JSON header line, then one line for each finished item.

A line counts only once its line break is on disk, so a run killed at any moment leaves whole items
and at most one torn line, which the next run drops.
"""

import codecs
import hashlib
import json
import os
import platform
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

from ctg_lib.errors import InputError

FORMAT = "ctg-run"
VERSION = 1
_OPENING = json.dumps({"format": FORMAT}).encode()[:-1]
_MAX_SHOWN = 160  # characters of a setting's value in a message

type Item = dict[str, Any]


@dataclass(frozen=True)
class Record:
    """The contents of a run record.

    Attributes:
        header: The run's `settings` and `command`, and when and on what it was run.
        items: The finished items, in order.
    """

    header: dict[str, Any]
    items: list[Item]


def text_digest(text: str) -> str:
    """Return a short hash of a text."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def is_empty_text(item: Item) -> bool:
    """Whether an item is a request for which no text was written."""
    return "request" in item and "text" in item and not item["text"].strip()


def _merge_retries(lines: list[Item]) -> list[Item]:
    """Put each item that was tried again in the place of its earlier, empty text."""
    items: list[Item] = []
    empty: dict[str, int] = {}  # from an id to its index in `items`
    for item in lines:
        index = empty.pop(item["id"], len(items)) if "request" in item else len(items)
        items[index : index + 1] = [item]
        if is_empty_text(item):
            empty[item["id"]] = index
    return items


def _parse(path: Path, content: bytes) -> tuple[Record, int]:
    """Parse a record's whole lines, and return how many bytes they take."""
    if not _OPENING.startswith(content.removeprefix(codecs.BOM_UTF8)[: len(_OPENING)]):
        raise InputError(f"{path} exists and is not a run record: choose another file, or overwrite it")
    *lines, tail = content.split(b"\n")
    objects = []
    for number, line in enumerate(lines, start=1):
        try:
            objects += [{**json.loads(line)}] if line.strip() else []
        except (ValueError, TypeError):
            raise InputError(
                f"line {number} of {path} is damaged: delete that line to redo its item"
            ) from None
    if not objects:
        return Record({}, []), 0
    if objects[0].get("version", VERSION) > VERSION:
        raise InputError(
            f"{path} is in format {objects[0]['version']}, from a later release: upgrade ctg_lib"
        )
    return Record(objects[0], _merge_retries(objects[1:])), len(content) - len(tail)


def read_record(path: str | Path) -> Record:
    """Read a record. One whose run has not yet finished an item has an empty header, and no items."""
    return _parse(Path(path), Path(path).read_bytes())[0]


def is_record(path: Path) -> bool:
    """Whether a path is a file that begins as a run record does."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(codecs.BOM_UTF8 + _OPENING)).removeprefix(codecs.BOM_UTF8).startswith(_OPENING)


def read_header(path: Path) -> dict[str, Any]:
    """Read a record's header alone. It is empty if the path is not a record."""
    if not is_record(path):
        return {}
    with path.open("rb") as file:
        return _parse(path, file.readline())[0].header


def _new_header(settings: Mapping[str, Any], command: str) -> dict[str, Any]:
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


def each_alternative(item: Item) -> list[Item]:
    """An item for each of an item's texts. If it has several, `alternative` and `of` number them from 1."""
    if not (others := item.get("alternatives")):
        return [item]
    shared = {name: item[name] for name in ("id", "request") if name in item}
    first = {name: value for name, value in item.items() if name != "alternatives"}
    return [
        shared | own | {"alternative": number, "of": len(others) + 1}
        for number, own in enumerate([first, *others], start=1)
    ]


def _differences(name: str, recorded: Any, asked: Any) -> Iterator[str]:
    """Describe each value that differs. Inside a dictionary, that is the one entry and not the whole."""
    if isinstance(recorded, dict) and isinstance(asked, dict):
        for key in sorted({*recorded, *asked}):
            yield from _differences(f"{name}.{key}" if name else key, recorded.get(key), asked.get(key))
    elif recorded != asked:
        old, new = (
            text[:_MAX_SHOWN] + "..." * (len(text) > _MAX_SHOWN) for text in map(repr, (recorded, asked))
        )
        yield f"{name} {old}, not {new}"


def _check_settings(path: Path, recorded: dict[str, Any], asked: Mapping[str, Any]) -> None:
    """Refuse to resume with other settings. One that the header lacks is newer than it, and passes."""
    stored = json.loads(json.dumps({key: value for key, value in asked.items() if key in recorded}))
    if differences := list(_differences("", recorded, stored)):
        more = f" (and {len(differences) - 1} more)" * (len(differences) > 1)
        fix = "use the same settings"
        if recorded.get("model") != stored.get("model", recorded.get("model")):  # such as an earlier default
            differences.sort(key=lambda own: not own.startswith("model "))
            fix = f"resume it with --model {recorded['model']}"
        raise InputError(
            f"{path} was run with {differences[0]}{more}: {fix}, choose another file, or overwrite it"
        )


@contextmanager
def _open_locked(path: Path) -> Iterator[IO[bytes]]:
    """Open a record, and hold the operating system's lock on the file itself.

    So every user and every name for the file meet the same lock, and it ends with its process.
    A file that is created here, and gets no item, is removed again.
    """
    from filelock import lock_descriptor

    path.parent.mkdir(parents=True, exist_ok=True)
    is_new = not path.exists()
    with path.open("a+b" if is_new or os.access(path, os.W_OK) else "rb", buffering=0) as file:
        is_locked = lock_descriptor(file.fileno(), blocking=False)
        # The run before may have removed the file between our opening and our locking it.
        if not (is_locked and path.exists() and os.path.samestat(os.fstat(file.fileno()), path.stat())):
            raise InputError(f"another run is writing {path}: wait for it, or choose another file")
        try:
            yield file
        finally:
            if is_new and not os.fstat(file.fileno()).st_size:
                with suppress(OSError):  # Windows cannot remove an open file
                    path.resolve().unlink()


@contextmanager
def resume_record(
    path: Path, settings: Mapping[str, Any], command: str, overwrite: bool = False
) -> Iterator[tuple[list[Item], Callable[[Item], None]]]:
    """Lock a record, and yield its finished items and a function that appends one.

    An existing file is not changed until that function is called.

    Args:
        path: The record, which need not exist.
        settings: All that decides the items. A record that was made with other values is refused.
        command: The command that repeats the run, for a new record's header.
        overwrite: Whether to discard what the file holds, once the first new item comes.
    """
    with _open_locked(path) as file:
        file.seek(0)
        record, size = _parse(path, b"" if overwrite else file.read())
        if record.header:
            _check_settings(path, record.header["settings"], settings)

        def append(item: Item) -> None:
            nonlocal size
            if not file.writable():
                raise InputError(f"{path} is read-only: choose another file, or change its permissions")
            lines = [item] if size else [_new_header(settings, command), item]
            data = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()
            file.truncate(size)
            with os.fdopen(file.fileno(), "ab", closefd=False) as buffered:
                buffered.write(data)
            os.fsync(file.fileno())
            size += len(data)

        yield record.items, append
