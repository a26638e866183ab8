"""Writing a batch of requests into a run record."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ctg_lib.errors import InputError
from ctg_lib.io.records import Item, is_empty_text, resume_record, text_digest
from ctg_lib.request import Request
from ctg_lib.writer import Writer, settings_for, write_apart, write_together


def fingerprint(request: Request) -> str:
    """Hash a request. A record holds this and not the prompt, which may not be ours to share."""
    style = "".join(f" {name}={float(value)}" for name, value in sorted(request.style.items()))
    chars = f" chars={request.character_target}" * (request.chars is not None)
    editing = f" {request.instruction!r} {request.keep} {request.edits}" * request.has_editing_options
    writing = "".join(f" {name}={value!r}" for name, value in request.writing_options.items())
    return text_digest(
        f"{'rewrite ' * request.rewrite}{request.target}{chars}{style}{editing}{writing}\n{request.prompt}"
    )


class Run(NamedTuple):
    """A writer, the requests for it, and the path of the record that its texts go to."""

    writer: Writer
    requests: Sequence[Request]
    path: Path


def named(requests: Sequence[Request]) -> list[Request]:
    """Give each request without an id its position, from 1, and refuse an id that comes twice."""
    items = [
        replace(request, id=request.id or str(number)) for number, request in enumerate(requests, start=1)
    ]
    if repeated := [id for id, uses in Counter(request.id for request in items).items() if uses > 1]:
        raise InputError(f"the id {repeated[0]!r} is used twice: give each item its own")
    return items


def _pending(run: Run, items: Mapping[str | None, Item], retry_empty: bool) -> list[Request]:
    """Return the requests that are still to be written, and refuse a record of other requests."""
    for request in run.requests:
        if request.id in items and items[request.id]["request"] != fingerprint(request):
            raise InputError(
                f"item {request.id} of {run.path} was written for another prompt, length or style: "
                "use the same input, choose another file, or overwrite it"
            )
    failed = {
        id
        for id, item in items.items()
        if item["ending"] == "refused" or (retry_empty and is_empty_text(item))
    }
    done = items.keys() - failed
    return [request for request in run.requests if request.id not in done]


def run_all(
    runs: Sequence[Run],
    *,
    seed: int = 0,
    command: str = "",
    overwrite: bool = False,
    workers: int = 1,
    retry_empty: bool = False,
) -> list[list[Item]]:
    """Write whichever requests each record lacks, and return each run's items, in order.

    Args:
        runs: The runs. Those that use one model share its batches.
        seed: The seed from which each item's own is made.
        command: The command that repeats the runs, for the records' headers.
        overwrite: Whether to start the records again.
        workers: The number of Ray workers, or 1 for none.
        retry_empty: Whether to try an item again if its recorded text is empty. An experiment leaves this
            off, since a method's failure is one of its results. A server's refusal is always tried again.
    """
    runs = [run._replace(requests=named(run.requests)) for run in runs]
    with ExitStack() as stack:
        records = [
            stack.enter_context(
                resume_record(
                    run.path, settings_for(run.writer, run.requests) | {"seed": seed}, command, overwrite
                )
            )
            for run in runs
        ]
        known = [{item["id"]: item for item in finished} for finished, _ in records]
        batches = [
            (run.writer, _pending(run, items, retry_empty)) for run, items in zip(runs, known, strict=True)
        ]
        results = write_together(batches, seed) if workers == 1 else write_apart(batches, seed, workers)
        for (_, pending), items, (_, append) in zip(batches, known, records, strict=True):
            for request in pending:
                item = {"id": request.id, "request": fingerprint(request), **next(results).to_dict()}
                if request.id not in items or not is_empty_text(item):  # a second failure adds nothing
                    items[request.id] = item
                    append(item)
    return [[items[request.id] for request in run.requests] for run, items in zip(runs, known, strict=True)]


def run_requests(
    writer: Writer,
    requests: Sequence[Request],
    path: str | Path,
    *,
    seed: int = 0,
    command: str = "",
    overwrite: bool = False,
    retry_empty: bool = False,
) -> list[Item]:
    """Write or resume one record, and return its items. The options are those of `run_all`."""
    runs = [Run(writer, requests, Path(path))]
    return run_all(runs, seed=seed, command=command, overwrite=overwrite, retry_empty=retry_empty)[0]
