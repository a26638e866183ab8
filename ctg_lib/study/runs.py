"""Writing a batch of requests into a run record."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ctg_lib.errors import InputError
from ctg_lib.request import Request
from ctg_lib.study.records import Item, resume_record
from ctg_lib.writer import Writer


def fingerprint(request: Request) -> str:
    """Stands for the prompt in a record, since a benchmark's text may not be ours to share."""
    return hashlib.sha256(f"{request.target}\n{request.prompt}".encode()).hexdigest()[:16]


def run_requests(
    writer: Writer,
    requests: Sequence[Request],
    path: str | Path,
    *,
    seed: int = 0,
    command: str = "",
    overwrite: bool = False,
) -> list[Item]:
    """Write whichever requests the record lacks, and return the items of all, in order."""
    named = [replace(request, id=request.id or str(place)) for place, request in enumerate(requests, start=1)]
    if repeated := [id for id, uses in Counter(request.id for request in named).items() if uses > 1]:
        raise InputError(f"the id {repeated[0]!r} is used twice: give each item its own")
    with resume_record(Path(path), writer.settings | {"seed": seed}, command, overwrite) as (
        finished,
        append,
    ):
        items = {item["id"]: item for item in finished}
        for request in named:
            if request.id in items and items[request.id]["request"] != fingerprint(request):
                raise InputError(
                    f"item {request.id} of {path} was written for another prompt or length: "
                    "use the same input, choose another file, or overwrite it"
                )
        missing = [request for request in named if request.id not in items]
        for request, result in zip(missing, writer.write_each(missing, seed=seed), strict=True):
            items[request.id] = {"id": request.id, "request": fingerprint(request), **result.to_dict()}
            append(items[request.id])
    return [items[request.id] for request in named]
