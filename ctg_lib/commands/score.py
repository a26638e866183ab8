"""`ctg score`: compare any systems' texts with their targets."""

import json
from argparse import ArgumentParser, Namespace

from ctg_lib.commands.arguments import add_counter_argument, add_input_arguments


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="a record, a table with text and target, or a chapter's folder",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON line for each file")
    add_counter_argument(parser)
    add_input_arguments(parser, "text")


def run(args: Namespace) -> int:
    """Print a column of scores for each file."""
    from ctg_lib.evaluation.scoring import score_files, score_table

    scores = score_files(args.files, args.counter, column=args.column, encoding=args.encoding)
    print("\n".join(map(json.dumps, scores)) if args.json else score_table(scores))
    return 0
