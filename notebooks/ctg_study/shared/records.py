"""Naming and filling the run records of the chapters' experiments."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ctg_lib.io.records import Item, read_record, resume_record


def record_path(folder: Path, method: str) -> Path:
    """The path of a method's record. Windows allows no colon, so "package:function" gets a plus sign."""
    return folder / f"{method.replace(':', '+')}.jsonl"


def read_items(path: Path) -> list[Item]:
    """The items of a record, or none if it was never made."""
    return read_record(path).items if path.exists() else []


def fill_record[Task](
    path: Path,
    settings: Mapping[str, Any],
    command: str,
    tasks: Iterable[tuple[Item, Task]],
    compute: Callable[[list[Task]], Iterable[Item]],
    is_done: Callable[[Item], bool] = lambda _: True,
) -> list[Item]:
    """Compute and append the items that a record lacks, and return all of its items.

    Args:
        path: The record, which need not exist yet.
        settings: What the results depend on. A record with other settings is refused.
        command: The command that repeats this run, for the header.
        tasks: Pairs of a key, which is the fields that identify an item, and an input for `compute`.
            Tasks with equal keys are matched to finished items in order.
        compute: Yields the other fields of each missing task's item. It is not called if none is missing.
        is_done: Whether a recorded item counts as finished. One that does not is computed and appended again.
    """
    tasks = list(tasks)
    fields = list(tasks[0][0]) if tasks else []
    with resume_record(path, settings, command) as (finished, append):
        items, keys, missing = list(filter(is_done, finished)), [], []
        done = Counter(tuple(item[field] for field in fields) for item in items)
        for key, task in tasks:
            if done[tuple(key.values())]:
                done[tuple(key.values())] -= 1
            else:
                keys.append(key)
                missing.append(task)
        for key, result in zip(keys, compute(missing) if missing else (), strict=True):
            items.append(key | result)
            append(items[-1])
    return items
