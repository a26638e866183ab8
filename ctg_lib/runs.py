"""Writing a batch of requests into a run record."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ctg_lib.errors import InputError
from ctg_lib.io.records import Item, resume_record, text_digest
from ctg_lib.request import Request
from ctg_lib.writer import Writer, write_apart, write_together


def fingerprint(request: Request) -> str:
    """Stands for the prompt in a record, since a benchmark's text may not be ours to share."""
    style = "".join(f" {name}={float(value)}" for name, value in sorted(request.style.items()))
    chars = f" chars={request.character_target}" * (request.chars is not None)
    return text_digest(f"{'rewrite ' * request.rewrite}{request.target}{chars}{style}\n{request.prompt}")


class Run(NamedTuple):
    writer: Writer
    requests: Sequence[Request]
    path: Path


def named(requests: Sequence[Request]) -> list[Request]:
    items = [replace(request, id=request.id or str(place)) for place, request in enumerate(requests, start=1)]
    if repeated := [id for id, uses in Counter(request.id for request in items).items() if uses > 1]:
        raise InputError(f"the id {repeated[0]!r} is used twice: give each item its own")
    return items


def _missing(run: Run, items: Mapping[str | None, Item]) -> list[Request]:
    for request in run.requests:
        if request.id in items and items[request.id]["request"] != fingerprint(request):
            raise InputError(
                f"item {request.id} of {run.path} was written for another prompt, length or style: "
                "use the same input, choose another file, or overwrite it"
            )
    return [request for request in run.requests if request.id not in items]


def run_all(
    runs: Sequence[Run], *, seed: int = 0, command: str = "", overwrite: bool = False, workers: int = 1
) -> list[list[Item]]:
    """Write whichever requests each record lacks, and return each run's items, in order."""
    runs = [run._replace(requests=named(run.requests)) for run in runs]
    with ExitStack() as stack:
        records = [
            stack.enter_context(
                resume_record(run.path, run.writer.settings | {"seed": seed}, command, overwrite)
            )
            for run in runs
        ]
        known = [{item["id"]: item for item in finished} for finished, _ in records]
        batches = [(run.writer, _missing(run, items)) for run, items in zip(runs, known, strict=True)]
        results = write_together(batches, seed) if workers == 1 else write_apart(batches, seed, workers)
        for (_, missing), items, (_, append) in zip(batches, known, records, strict=True):
            for request in missing:
                items[request.id] = {
                    "id": request.id,
                    "request": fingerprint(request),
                    **next(results).to_dict(),
                }
                append(items[request.id])
    return [[items[request.id] for request in run.requests] for run, items in zip(runs, known, strict=True)]


def run_requests(
    writer: Writer,
    requests: Sequence[Request],
    path: str | Path,
    *,
    seed: int = 0,
    command: str = "",
    overwrite: bool = False,
) -> list[Item]:
    return run_all([Run(writer, requests, Path(path))], seed=seed, command=command, overwrite=overwrite)[0]
