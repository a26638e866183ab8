"""`ctg write`: write or rewrite texts to a length and a style."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ctg_lib import defaults
from ctg_lib.commands.arguments import (
    add_counter_argument,
    add_generation_arguments,
    add_input_arguments,
    merge_targets,
    parse_target,
)
from ctg_lib.errors import InputError
from ctg_lib.io.documents import source_file, with_anchors_kept, write_document
from ctg_lib.io.formats import TABLE_FORMATS
from ctg_lib.io.inputs import is_folder, read_text
from ctg_lib.io.outputs import OutputPaths, plan_folder, plan_outputs
from ctg_lib.io.records import Item
from ctg_lib.io.request_files import read_rows
from ctg_lib.io.sheets import write_sheet
from ctg_lib.request import EDITS, Request
from ctg_lib.result import Result
from ctg_lib.text.attributes.style import style_of
from ctg_lib.text.changes import added_sentences, dropped_sentences
from ctg_lib.text.counting import count

if TYPE_CHECKING:
    from ctg_lib.writer import Writer

_WRITER_OPTIONS = ("method", "device", "dtype", "batch_size", "server")


def add_arguments(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("prompt", nargs="?", help="what to write or, with --rewrite, how to reword")
    option("--words", help='60, 100-150, 50+-10%%, "<=80", "<100" or ">500"')
    option("--chars", help="a limit on characters with spaces, such as 280, or a range such as 200-280")
    option("--set", action="append", type=parse_target, metavar="NAME=VALUE", help="such as readability=5")
    option("--like", metavar="FILE", help="take the style from the text of a file, or of -")
    option(
        "--input", metavar="FILE", help="a table with the columns prompt and words, a text file or a folder"
    )
    option(
        "--rewrite",
        metavar="FILE",
        help="edit a text or Word file, -, a folder, or a table with the column text",
    )
    option("--keep", action="append", default=[], metavar="PHRASE", help="a phrase that no edit may touch")
    option("--edits", choices=EDITS, default="reword", help="with delete, words are only taken out")
    option("--diff", action="store_true", help="print the changes in place, as [-deleted-] and {+inserted+}")
    option(
        "--output",
        metavar="FILE",
        help="a run record (.jsonl) to write or resume; a .csv, .tsv or .xlsx; "
        "a .txt, .md or .docx for one text; or a folder/ for a rewritten one",
    )
    option("--overwrite", action="store_true", help="replace the output, and start its record again")
    option(
        "--method",
        default=defaults.METHOD,
        help="landing (default), markergen, markers, plain, another from the manual, or package:function",
    )
    option("--model", default=defaults.MODEL, help="a Hugging Face id or a folder (default: %(default)s)")
    option("--server", default="", metavar="URL", help="use the model of an OpenAI-compatible server")
    option("--dtype", default="auto", help="auto (default), int8, float32, bfloat16 or float16")
    option(
        "--batch-size", type=int, default=defaults.BATCH_SIZE, help="texts at a time (default: %(default)s)"
    )
    add_generation_arguments(parser)
    add_counter_argument(parser)
    add_input_arguments(parser, "prompt")


def _is_batch(args: Namespace) -> bool:
    """Whether --rewrite names many texts."""
    if args.rewrite is None:
        return False
    return bool(args.column) or is_folder(args.rewrite) or Path(args.rewrite).suffix.lower() in TABLE_FORMATS


def _read_requests(args: Namespace) -> tuple[list[Request], str]:
    """Return the requests that the arguments describe, and the name of the counter for them."""
    if args.input is not None and (args.prompt, args.rewrite) != (None, None):
        raise InputError("with --input, give no prompt and no --rewrite")
    if args.rewrite is None and (args.keep or args.diff or args.edits != "reword"):
        raise InputError("--keep, --edits and --diff are for a text to edit: give one with --rewrite")
    if args.diff and args.json:
        raise InputError("--json gives the changes as a list: leave out --diff")
    if [args.like, args.input, args.rewrite].count("-") > 1:
        raise InputError("standard input holds one text: name a file for --like")
    if args.column and (args.input, args.rewrite) == (None, None):
        raise InputError("--column names a column of a table: give the table with --input or --rewrite")
    sample = None if args.like is None else read_text(args.like, args.encoding)
    targets, words = merge_targets(args.set), args.words
    editing = {"instruction": args.prompt or "", "keep": args.keep, "edits": args.edits}
    if args.input is not None or _is_batch(args):
        source = args.rewrite if args.input is None else args.input
        rows = read_rows(
            source,
            words,
            args.chars,
            targets,
            sample,
            column=args.column,
            encoding=args.encoding,
            editing=editing if args.input is None else None,
        )
        counter, *others = {args.counter} if args.counter else {r.counter for r in rows} - {""} or {"writer"}
        if others:
            raise InputError(f"{source} names several counters: split it, or choose one with --counter")
        if lost := [own for own in args.keep if not any(own in row.request.keep for row in rows)]:
            raise InputError(f"{lost[0]!r} is to be kept, but is in none of the texts: check its spelling")
        return [row.request for row in rows], counter
    style = style_of(targets, sample, words)
    has_length = words is not None or args.chars is not None or "total_words" in style
    if args.rewrite is not None:
        text = read_text(args.rewrite, args.encoding)
        request = Request(text, words, rewrite=True, style=style, chars=args.chars, **editing)
    elif args.prompt is not None and (has_length or sample):
        request = Request(
            args.prompt, words if has_length else count(sample or ""), style=style, chars=args.chars
        )
    else:
        raise InputError('give a prompt and a length, as in: ctg write "Why do cats purr?" --words 60')
    return [request], args.counter or "writer"


def _output_paths(args: Namespace, requests: Sequence[Request]) -> OutputPaths:
    if args.rewrite and args.output and (args.output.endswith(("/", os.sep)) or is_folder(args.output)):
        return plan_folder(
            Path(args.output), args.rewrite, [own.id or "" for own in requests], args.overwrite
        )
    if args.output:
        inputs = [source for source in (args.input, args.rewrite, args.like) if source]
        return plan_outputs(Path(args.output), inputs, args.overwrite)
    if args.overwrite:
        raise InputError("--overwrite restarts a record: name it with --output")
    return OutputPaths()


def _stream(writer: "Writer", request: Request, seed: int) -> Result:
    """Print a text as its sentences settle, and return its result."""
    from ctg_lib.writer import watch

    shown = 0
    for state in watch(writer, request, seed):
        text = state.text if isinstance(state, Result) else state.settled
        print(text[shown:], end="", flush=True)
        shown = max(shown, len(text))
    print()
    assert isinstance(state, Result)
    return state


def _report(
    requests: Sequence[Request], items: Iterable[Item], args: Namespace, is_shown: bool = False
) -> int:
    """Print each text, unless it is shown or went to a file, and each miss. Return 1 if there was a miss."""
    from tqdm import tqdm

    status = 0
    for number, (request, item) in enumerate(zip(requests, items, strict=True), start=1):
        result = replace(Result.from_dict(item), source=request.prompt * request.rewrite)
        if args.json:
            tqdm.write(json.dumps(item))
        elif args.diff or not args.output:
            if not is_shown:
                tqdm.write("\n" * (number > 1) + (result.diff if args.diff else result.text))
            for name, target in result.style.items():
                tqdm.write(f"{name}: {result.achieved[name]:.3g}, target {target:g}", file=sys.stderr)
        where = f" in {request.id or f'text {number}'}" * (len(requests) > 1)
        for verb, find in (("dropped", dropped_sentences), ("added", added_sentences)):
            for sentence in find(result.source, result.changes):
                tqdm.write(f"ctg: {verb}{where}: {sentence}", file=sys.stderr)
        if not result.met:
            problem = f"has {result.verdict}" if result.text.strip() else "is empty"
            tqdm.write(f"ctg: text {number} {problem}", file=sys.stderr)
            status = 1
    return status


def run(args: Namespace) -> int:
    """Deliver every text, and return 1 if any is empty or has missed its length."""
    requests, counter = _read_requests(args)
    record, sheet, document, folder = _output_paths(args, requests)
    if document and len(requests) > 1:
        raise InputError(
            f"{document} holds one text, not {len(requests)}: choose a .jsonl, .csv or .xlsx output"
        )

    from ctg_lib.landing.search import Landing
    from ctg_lib.methods import find_method
    from ctg_lib.runs import run_requests
    from ctg_lib.writer import Writer

    if isinstance(find_method(args.method), Landing):
        requests = [with_anchors_kept(request, args.rewrite) for request in requests]
    elif args.rewrite and (folder or (document and document.suffix.lower() == ".docx")):
        raise InputError("only the default method writes a folder or tracked changes: choose another output")
    options = {name: getattr(args, name) for name in _WRITER_OPTIONS}
    writer = Writer(args.model, counter=counter, progress=sys.stderr.isatty(), **options)
    if document:
        [result] = writer.write_many(requests, seed=args.seed)
        if result.text.strip():  # a failure must not replace an earlier text
            write_document(document, result, source_file(requests[0], args.rewrite))
        return _report(requests, [result.to_dict()], args)
    if (
        record is None
        and args.rewrite is None
        and len(requests) == 1
        and sys.stdout.isatty()
        and not args.json
    ):
        return _report(requests, [_stream(writer, requests[0], args.seed).to_dict()], args, is_shown=True)
    if record is None:
        return _report(
            requests, (result.to_dict() for result in writer.write_each(requests, seed=args.seed)), args
        )
    items = run_requests(
        writer,
        requests,
        record,
        seed=args.seed,
        command=args.line,
        overwrite=args.overwrite,
        retry_empty=True,
    )
    if sheet:
        write_sheet(sheet, requests, items)
    for request, item in zip(requests, items, strict=True) if folder else ():
        result = replace(Result.from_dict(item), source=request.prompt)
        write_document(Path(args.output, request.id or ""), result, source_file(request, args.rewrite))
    return _report(requests, items, args)
