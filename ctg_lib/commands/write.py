"""`ctg write`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ctg_lib.errors import InputError
from ctg_lib.io.inputs import read_text
from ctg_lib.io.request_files import read_rows
from ctg_lib.request import Request
from ctg_lib.result import Result
from ctg_lib.text.attributes.style import style_of
from ctg_lib.text.counting import count

_WRITER_OPTIONS = ("method", "device", "dtype", "batch_size", "server")
_SHEETS = (".csv", ".xlsx")


def targets_of(settings: Sequence[tuple[str, float]] | None) -> dict[str, float]:
    targets = dict(settings or [])
    if repeated := [name for name, value in settings or [] if value != targets[name]]:
        raise InputError(f"{repeated[0]} is set to two values: choose one")
    return targets


def _requests(args: Namespace) -> tuple[list[Request], str]:
    """With the counter that they are marked by."""
    if [args.prompt, args.input, args.rewrite].count(None) < 2:
        raise InputError("with --input or --rewrite, give no prompt and no other of the two")
    if args.like == args.rewrite == "-":
        raise InputError("standard input holds one text: name a file for --like or --rewrite")
    sample = None if args.like is None else read_text(args.like)
    targets, words = targets_of(args.set), args.words
    if args.input is not None:
        rows = read_rows(args.input, words, args.chars, targets, sample)
        counter, *others = {args.counter} if args.counter else {r.counter for r in rows} - {""} or {"writer"}
        if others:
            raise InputError(f"{args.input} names several counters: split it, or choose one with --counter")
        return [row.request for row in rows], counter
    style = style_of(targets, sample, words)
    has_length = words is not None or args.chars is not None or "total_words" in style
    if args.rewrite is not None:
        request = Request(read_text(args.rewrite), words, rewrite=True, style=style, chars=args.chars)
    elif args.prompt is not None and (has_length or sample):
        request = Request(
            args.prompt, words if has_length else count(sample or ""), style=style, chars=args.chars
        )
    else:
        raise InputError('give a prompt and a length, as in: ctg write "Why do cats purr?" --words 60')
    return [request], args.counter or "writer"


def _outputs(args: Namespace) -> tuple[Path | None, Path | None]:
    """The record, and the spreadsheet that is made from it at the end, if one is asked for."""
    if not args.output:
        if args.overwrite:
            raise InputError("--overwrite restarts a record: name it with --output")
        return None, None
    path = Path(args.output)
    for source in (Path(name).resolve() for name in (args.input, args.rewrite, args.like) if name):
        if path.resolve().is_relative_to(source):
            raise InputError(f"{path} is part of the input: choose another place for the output")
    if path.suffix.lower() not in _SHEETS:
        return path, None
    if path.exists() and not args.overwrite:
        raise InputError(f"{path} exists, and may have been edited: move it away to resume the run")
    return path.with_suffix(".run.jsonl"), path


def _report(items: Iterable[dict[str, Any]], args: Namespace) -> None:
    from tqdm import tqdm

    for place, item in enumerate(items):
        result = Result.from_dict(item)
        if args.json:
            tqdm.write(json.dumps(item))
        elif not args.output:
            tqdm.write("\n" * (place > 0) + result.text)
            for name, goal in result.style.items():
                tqdm.write(f"{name}: {result.achieved[name]:.3g}, target {goal:g}", file=sys.stderr)
        if not result.met:
            tqdm.write(f"ctg: text {place + 1} has {result.verdict}", file=sys.stderr)


def write(args: Namespace) -> None:
    record, sheet = _outputs(args)
    requests, counter = _requests(args)

    from ctg_lib.io.sheets import write_sheet
    from ctg_lib.runs import run_requests
    from ctg_lib.writer import Writer

    options = {name: getattr(args, name) for name in _WRITER_OPTIONS}
    writer = Writer(args.model, counter=counter, progress=sys.stderr.isatty(), **options)
    if record is None:
        return _report((result.to_dict() for result in writer.write_each(requests, seed=args.seed)), args)
    items = run_requests(
        writer, requests, record, seed=args.seed, command=args.line, overwrite=args.overwrite
    )
    if sheet:
        write_sheet(sheet, requests, items)
    return _report(items, args)
