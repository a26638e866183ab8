"""`ctg measure`: print the attributes of texts."""

import csv
import json
import sys
from argparse import ArgumentParser, Namespace
from collections import deque
from functools import partial
from itertools import tee
from pathlib import Path

from ctg_lib.commands.arguments import add_input_arguments
from ctg_lib.errors import check_whole
from ctg_lib.io.inputs import each_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="a text on each line, a table with the column text, a folder, or -")
    parser.add_argument("--json", action="store_true", help="print one JSON line for each text, not CSV")
    parser.add_argument("--workers", type=int, default=1, help="more than one spreads the texts over Ray")
    add_input_arguments(parser, "text")


def run(args: Namespace) -> int:
    """Stream a row of attributes for each text, after its id if the input has ids."""
    check_whole("workers", args.workers)
    read = partial(each_text, args.file, args.column, args.encoding)

    from ctg_lib.text.attributes.extractor import checked, measure_each

    if Path(args.file).is_file() or Path(args.file).is_dir():
        # Find a bad row before printing any. A pipe can be read only once.
        deque(checked(row["text"] for row in read()), maxlen=0)
    rows, to_measure = tee(read())
    measured = measure_each((row["text"] for row in to_measure), workers=args.workers)
    table = None
    for values, row in zip(measured, rows, strict=True):
        if args.json:
            print(json.dumps(row | values))
            continue
        if table is None:
            columns = ["id", *values] if "id" in row else list(values)
            table = csv.DictWriter(sys.stdout, columns, extrasaction="ignore", lineterminator="\n")
            table.writeheader()
        table.writerow(row | values)
    return 0
