"""The `ctg` command's arguments."""

import argparse
import errno
import io
import math
import shlex
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from ctg_lib import defaults
from ctg_lib.commands import others
from ctg_lib.commands import write as writing
from ctg_lib.errors import InputError
from ctg_lib.io.formats import tidy
from ctg_lib.text.counting import COUNTERS

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def _setting(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise argparse.ArgumentTypeError(f"write a name and a number, as in sentences=2, not {text!r}")
    return tidy(name), number


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="ctg", description="Controlled text generation.", allow_abbrev=False)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    write = commands.add_parser("write", help="write a text of a given length and style", allow_abbrev=False)
    write.set_defaults(run=writing.write)
    option = write.add_argument
    option("prompt", nargs="?", help="what to write")
    option("--words", help='60, 100-150, 50+-10%%, "<100" or ">500"')
    option("--chars", help="a limit on characters with spaces, such as 280, or a range such as 200-280")
    option("--set", action="append", type=_setting, metavar="NAME=VALUE", help="such as readability=5")
    option("--like", metavar="FILE", help="take the style from the text of a file, or of -")
    option(
        "--input", metavar="FILE", help="a table with the columns prompt and words, a text file or a folder"
    )
    option("--rewrite", metavar="FILE", help="bring the text of a file, or of -, to length and style")
    option("--output", metavar="FILE", help="a run record (.jsonl) to write or resume, or a .csv or .xlsx")
    option("--overwrite", action="store_true", help="start the record again")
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

    style = commands.add_parser("style", help="write a short text with given attributes", allow_abbrev=False)
    style.set_defaults(run=others.style)
    option = style.add_mutually_exclusive_group(required=True).add_argument
    option(
        "--set", action="append", type=_setting, metavar="NAME=VALUE", help="a target, such as sentences=2"
    )
    option("--like", metavar="FILE", help="match all the attributes of each text in a file, or of -")
    option = style.add_argument
    option(
        "--candidates",
        type=int,
        default=defaults.CANDIDATES,
        help="texts to choose from (default: %(default)s)",
    )
    option("--temperature", type=float, default=defaults.STYLE_TEMPERATURE, help="(default: %(default)s)")
    option(
        "--model", default=defaults.STYLE_MODEL, help="feedback (default), published or a training's folder"
    )
    option("--dtype", default="auto", help="auto (default), int8 or float32")

    for option in (write.add_argument, style.add_argument):
        option("--seed", type=int, default=0, help="another seed gives another text (default: 0)")
        option("--device", default="auto", help="auto (default), cpu, cuda, cuda:1 or mps")
        option("--json", action="store_true", help="print one JSON line for each text")

    counter = commands.add_parser("count", help="count the words of a file", allow_abbrev=False)
    counter.set_defaults(run=others.count)
    counter.add_argument("file", help="a UTF-8 text file, or - for standard input")

    measure = commands.add_parser("measure", help="measure the 40 attributes of texts", allow_abbrev=False)
    measure.set_defaults(run=others.measure)
    measure.add_argument("file", help="a text on each line, a table with the column text, a folder, or -")
    measure.add_argument("--json", action="store_true", help="print one JSON line for each text, not CSV")
    measure.add_argument("--workers", type=int, default=1, help="more than one spreads the texts over Ray")

    score = commands.add_parser("score", help="compare any systems' outputs", allow_abbrev=False)
    score.set_defaults(run=others.score)
    score.add_argument("files", nargs="+", metavar="OUTPUTS.jsonl", help="rows with text, target and id")
    score.add_argument("--json", action="store_true", help="print one JSON line for each file")

    data = commands.add_parser("data", help="manage the public data sets").add_subparsers(required=True)
    fetch = data.add_parser("fetch", help="download data sets into CTG_DATA_DIR, or ~/.cache/ctg/data")
    fetch.set_defaults(run=others.fetch)
    fetch.add_argument("names", nargs="*", metavar="NAME", help="such as truthfulqa (default: all)")
    export = data.add_parser("export", help="print a benchmark's ids, prompts and targets as JSON lines")
    export.set_defaults(run=others.export)
    export.add_argument("name", metavar="NAME", help="such as truthfulqa, or open_qa@100")
    export.add_argument("--split", default="test", help="test (default) or validation")

    for command in (write, counter, score):
        command.add_argument(
            "--counter", choices=COUNTERS, help="what a word is (default: writer, unless the rows name one)"
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe or a file would not get UTF-8
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        args = make_parser().parse_args(argv, argparse.Namespace(line=shlex.join(["ctg", *argv])))
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"ctg: warning: {message}", file=sys.stderr)
            args.run(args)
    except (InputError, OSError) as error:
        is_full = isinstance(error, OSError) and error.errno in _DISK_FULL
        print(f"ctg: {error}{': make room, and run again to resume' * is_full}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
