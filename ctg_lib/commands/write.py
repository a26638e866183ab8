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
    parse_target,
)
from ctg_lib.commands.write_requests import read_requests
from ctg_lib.errors import InputError
from ctg_lib.io.documents import source_file, with_anchors_kept, write_document
from ctg_lib.io.inputs import is_folder
from ctg_lib.io.outputs import OutputPaths, plan_folder, plan_outputs
from ctg_lib.io.records import Item, each_alternative
from ctg_lib.io.sheets import write_sheet
from ctg_lib.request import EDITS, Request
from ctg_lib.result import Result
from ctg_lib.text.changes import added_sentences, diff, dropped_sentences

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
    option("--include", action="append", metavar="PHRASE", help="a phrase that the text must have")
    option("--exclude", action="append", metavar="PHRASE", help="a phrase that the text must not have")
    option("--system", metavar="TEXT", help="a system prompt")
    option("--source", metavar="FILE", help="material to write from, in a file or -")
    option("--alternatives", type=int, metavar="K", help="write so many different texts")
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


def _output_paths(args: Namespace, requests: Sequence[Request]) -> OutputPaths:
    if args.rewrite and args.output and (args.output.endswith(("/", os.sep)) or is_folder(args.output)):
        return plan_folder(
            Path(args.output), args.rewrite, [own.id or "" for own in requests], args.overwrite
        )
    if args.output:
        inputs = [source for source in (args.input, args.rewrite, args.like, args.source) if source]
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


def _result_of(request: Request, item: Item) -> Result:
    """An item with its source. A record from release 0.1.0 has no changes, so they are found afresh."""
    result = Result.from_dict(item)
    if not request.rewrite:
        return result
    changes = result.changes if "changes" in item else tuple(diff(request.prompt, result.text))
    return replace(result, source=request.prompt, changes=changes)


def _report(
    requests: Sequence[Request], items: Iterable[Item], args: Namespace, is_shown: bool = False
) -> int:
    """Print each text, unless it is shown or went to a file, and each miss. Return 1 if there was a miss."""
    from tqdm import tqdm

    status = 0
    texts = (
        (request, own)
        for request, item in zip(requests, items, strict=True)
        for own in each_alternative(item)
    )
    for number, (request, item) in enumerate(texts, start=1):
        result = _result_of(request, item)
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
        if item.get("alternative", 1) == item.get("of", 1) < request.alternatives:
            tqdm.write(
                f"ctg: only {item.get('of', 1)} of the texts{where} could be made to differ", file=sys.stderr
            )
            status = 1
    return status


def run(args: Namespace) -> int:
    """Deliver every text, and return 1 if any is empty or has missed its length."""
    requests, counter = read_requests(args)
    record, sheet, document, folder = _output_paths(args, requests)
    total = sum(request.alternatives for request in requests)
    if document and total > 1:
        raise InputError(f"{document} holds one text, not {total}: choose a .jsonl, .csv or .xlsx output")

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
    if record is None and args.rewrite is None and total == 1 and sys.stdout.isatty() and not args.json:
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
        result = _result_of(request, item)
        write_document(Path(args.output, request.id or ""), result, source_file(request, args.rewrite))
    return _report(requests, items, args)
