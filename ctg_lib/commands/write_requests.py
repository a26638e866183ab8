"""Turning the arguments of `ctg write` into requests."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from ctg_lib.commands.arguments import (
    merge_targets,
)
from ctg_lib.errors import InputError
from ctg_lib.io.formats import TABLE_FORMATS
from ctg_lib.io.inputs import is_folder, read_text
from ctg_lib.io.request_files import read_rows
from ctg_lib.request import WRITING_OPTIONS, Request
from ctg_lib.text.attributes.style import style_of
from ctg_lib.text.counting import count


def _is_batch(args: Namespace) -> bool:
    """Whether --rewrite names many texts."""
    if args.rewrite is None:
        return False
    return bool(args.column) or is_folder(args.rewrite) or Path(args.rewrite).suffix.lower() in TABLE_FORMATS


def _writing_options(args: Namespace) -> dict[str, Any]:
    """Those options of a new text that were given, with the text of any source."""
    given = {name: getattr(args, name) for name in WRITING_OPTIONS if getattr(args, name) is not None}
    if given and args.rewrite is not None:
        raise InputError(f"--{next(iter(given))} is for a new text: leave it out, or leave out --rewrite")
    if "source" in given:
        given["source"] = read_text(args.source, args.encoding)
        if not given["source"].strip():
            raise InputError(f"the source {args.source} is empty: give a file with the material")
    return given


def read_requests(args: Namespace) -> tuple[list[Request], str]:
    """Return the requests that the arguments describe, and the name of the counter for them."""
    if args.input is not None and (args.prompt, args.rewrite) != (None, None):
        raise InputError("with --input, give no prompt and no --rewrite")
    if args.rewrite is None and (args.keep or args.diff or args.edits != "reword"):
        raise InputError("--keep, --edits and --diff are for a text to edit: give one with --rewrite")
    if args.diff and args.json:
        raise InputError("--json gives the changes as a list: leave out --diff")
    if [args.like, args.source, args.input, args.rewrite].count("-") > 1:
        raise InputError(
            f"standard input holds one text: name a file for --{'like' if args.like == '-' else 'source'}"
        )
    if args.column and (args.input, args.rewrite) == (None, None):
        raise InputError("--column names a column of a table: give the table with --input or --rewrite")
    sample = None if args.like is None else read_text(args.like, args.encoding)
    targets, words = merge_targets(args.set), args.words
    editing = {"instruction": args.prompt or "", "keep": args.keep, "edits": args.edits}
    writing = _writing_options(args)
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
            writing=writing,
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
            args.prompt,
            words if has_length else count(sample or ""),
            style=style,
            chars=args.chars,
            **writing,
        )
    else:
        raise InputError('give a prompt and a length, as in: ctg write "Why do cats purr?" --words 60')
    return [request], args.counter or "writer"
