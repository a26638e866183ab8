"""Arguments that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence

from ctg_lib.errors import InputError
from ctg_lib.io.columns import normalize_name
from ctg_lib.text.counting import COUNTERS


def add_input_arguments(parser: ArgumentParser, default_column: str) -> None:
    """Add --column and --encoding, for a command that reads a user's files."""
    parser.add_argument(
        "--column", metavar="NAME", help=f"the table's column to read (default: {default_column})"
    )
    parser.add_argument("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (default: UTF-8)")


def add_counter_argument(parser: ArgumentParser) -> None:
    """Add --counter."""
    parser.add_argument(
        "--counter", choices=COUNTERS, help="what a word is (default: writer, unless the rows name one)"
    )


def add_generation_arguments(parser: ArgumentParser) -> None:
    """Add --seed, --device and --json, for a command that runs a model."""
    parser.add_argument("--seed", type=int, default=0, help="another seed gives another text (default: 0)")
    parser.add_argument("--device", default="auto", help="auto (default), cpu, cuda, cuda:1 or mps")
    parser.add_argument("--json", action="store_true", help="print one JSON line for each text")


def parse_target(text: str) -> tuple[str, float]:
    """Parse one --set NAME=VALUE."""
    name, _, value = text.partition("=")
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ArgumentTypeError(f"write a name and a number, as in sentences=2, not {text!r}")
    return normalize_name(name), number


def merge_targets(pairs: Sequence[tuple[str, float]] | None) -> dict[str, float]:
    """Gather every --set into one style, and refuse two values for an attribute."""
    targets = dict(pairs or [])
    if repeated := [name for name, value in pairs or [] if value != targets[name]]:
        raise InputError(f"{repeated[0]} is set to two values: choose one")
    return targets
