"""The `ctg` command. Heavy modules are imported only once the arguments have passed their checks."""

import argparse
import json
import math
import shlex
import sys
import warnings
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict
from itertools import tee
from pathlib import Path
from typing import NoReturn

from ctg_lib import defaults
from ctg_lib.errors import InputError, check_whole
from ctg_lib.request import Request
from ctg_lib.text.counting import COUNTERS, count
from ctg_lib.text.files import each_text, read_counters, read_requests, read_text, read_texts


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
    return name.strip().lower().replace("-", "_"), int(number) if number.is_integer() else number


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="ctg", description="Controlled text generation.", allow_abbrev=False)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    write = commands.add_parser("write", help="write a text of a given length", allow_abbrev=False)
    write.set_defaults(run=_write)
    option = write.add_argument
    option("prompt", nargs="?", help="what to write")
    option("--words", help='60, 100-150, 50+-10%%, "<100" or ">500"')
    option("--input", metavar="FILE", help="a .csv or .jsonl file with the columns prompt and words")
    option("--rewrite", metavar="FILE", help="bring the text of a file, or of -, to length")
    option("--output", metavar="OUT.jsonl", help="a run record to write, or to resume")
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
    style.set_defaults(run=_style)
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
    counter.set_defaults(run=_count)
    counter.add_argument("file", help="a UTF-8 text file, or - for standard input")

    measure = commands.add_parser("measure", help="measure the 40 attributes of texts", allow_abbrev=False)
    measure.set_defaults(run=_measure)
    measure.add_argument("file", help="a text on each line, a .csv or .jsonl with the column text, or -")
    measure.add_argument("--json", action="store_true", help="print one JSON line for each text, not CSV")
    measure.add_argument("--workers", type=int, default=1, help="more than one spreads the texts over Ray")

    score = commands.add_parser("score", help="compare any systems' outputs", allow_abbrev=False)
    score.set_defaults(run=_score)
    score.add_argument("files", nargs="+", metavar="OUTPUTS.jsonl", help="rows with text, target and id")
    score.add_argument("--json", action="store_true", help="print one JSON line for each file")

    data = commands.add_parser("data", help="manage the public data sets").add_subparsers(required=True)
    fetch = data.add_parser("fetch", help="download data sets into CTG_DATA_DIR, or ~/.cache/ctg/data")
    fetch.set_defaults(run=_fetch)
    fetch.add_argument("names", nargs="*", metavar="NAME", help="such as truthfulqa (default: all)")
    export = data.add_parser("export", help="print a benchmark's ids, prompts and targets as JSON lines")
    export.set_defaults(run=_export)
    export.add_argument("name", metavar="NAME", help="such as truthfulqa, or open_qa@100")
    export.add_argument("--split", default="test", help="test (default) or validation")

    for command in (write, counter, score):
        command.add_argument(
            "--counter", choices=COUNTERS, help="what a word is (default: writer, unless the rows name one)"
        )
    return parser


def _count(args: argparse.Namespace) -> None:
    print(count(read_text(args.file), args.counter or "writer"))


def _measure(args: argparse.Namespace) -> None:
    check_whole("workers", args.workers)
    texts, echoes = tee(each_text(args.file))

    from ctg_lib.text.attributes.extractor import checked, measure_each

    if Path(args.file).is_file():  # find a bad row before printing any; a pipe can be read only once
        deque(checked(each_text(args.file)), maxlen=0)
    for place, (values, text) in enumerate(
        zip(measure_each(texts, workers=args.workers), echoes, strict=True)
    ):
        if args.json:
            print(json.dumps({"text": text} | values))
            continue
        if place == 0:
            print(*values, sep=",")
        print(*values.values(), sep=",")


def _fetch(args: argparse.Namespace) -> None:
    from ctg_lib.study.data import data_folder, fetch

    for file in fetch(args.names):
        print(f"{data_folder() / file.file}: {file.licence}", file=sys.stderr)


def _export(args: argparse.Namespace) -> None:
    from ctg_lib.study.benchmarks import counter_of, load_examples

    for request, _ in load_examples(args.name, args.split):
        target = str(request.target)
        line = {"id": request.id, "prompt": request.prompt, "words": target, "target": target}
        print(json.dumps(line | {"counter": counter_of(args.name)}))


def _score(args: argparse.Namespace) -> None:
    from ctg_lib.study.outputs import score_files, score_table

    scores = score_files(args.files, args.counter)
    print("\n".join(map(json.dumps, scores)) if args.json else score_table(scores))


def _requests(args: argparse.Namespace) -> list[Request]:
    if args.rewrite is not None:
        if args.prompt is not None or args.input is not None or args.words is None:
            raise InputError("--rewrite takes a length and no prompt, as in: --rewrite essay.txt --words 80")
        return [Request(read_text(args.rewrite), args.words, rewrite=True)]
    if args.input is not None:
        if args.prompt is not None or args.words is not None:
            raise InputError("--input holds the prompts and their words: leave out PROMPT and --words")
        return read_requests(args.input)
    if args.prompt is None or args.words is None:
        raise InputError('give a prompt and a length, as in: ctg write "Why do cats purr?" --words 60')
    return [Request(args.prompt, args.words)]


def _write(args: argparse.Namespace) -> None:
    requests = _requests(args)
    args.counter, *others = (
        {args.counter} if args.counter else (args.input and read_counters(args.input)) or {"writer"}
    )
    if others:
        raise InputError(
            f"the rows of {args.input} name several counters: split it, or choose one with --counter"
        )
    if args.overwrite and not args.output:
        raise InputError("--overwrite restarts a record: name it with --output")

    from tqdm import tqdm

    from ctg_lib.study.runs import run_requests
    from ctg_lib.writer import Writer

    options = {
        name: getattr(args, name) for name in ("method", "counter", "device", "dtype", "batch_size", "server")
    }
    writer = Writer(args.model, progress=sys.stderr.isatty(), **options)
    if args.output:
        items = iter(
            run_requests(
                writer, requests, args.output, seed=args.seed, command=args.line, overwrite=args.overwrite
            )
        )
    else:
        results = writer.write_each(requests, seed=args.seed)
        items = (result.to_dict() for result in results)
    for place, item in enumerate(items):
        if args.json:
            tqdm.write(json.dumps(item))
        elif not args.output:
            tqdm.write("\n" * (place > 0) + item["text"])
        if not item["met"]:
            cause = "ran out of tokens at" if item["ending"] == "limit" else "has"
            tqdm.write(
                f"ctg: text {place + 1} {cause} {item['words']} words, not {item['target']}", file=sys.stderr
            )


def _style(args: argparse.Namespace) -> None:
    texts, targets = [] if args.set else read_texts(args.like), dict(args.set or [])
    if not (texts or targets):
        raise InputError(f"{args.like} has no text: put one on each line")
    if repeated := [name for name, value in args.set or [] if value != targets[name]]:
        raise InputError(f"{repeated[0]} is set to two values: choose one")

    from ctg_lib.linggen.generation import LingGen
    from ctg_lib.text.attributes.extractor import measure_each

    measured = list(measure_each(texts))
    linggen = LingGen.from_pretrained(args.model, device=args.device, dtype=args.dtype)
    requests = [{name: values[name] for name in linggen.attributes if name in values} for values in measured]
    options = {name: getattr(args, name) for name in ("candidates", "temperature", "seed")}
    for styled in linggen.generate_each(requests or [targets], **options):
        print(json.dumps(asdict(styled)) if args.json else " ".join(styled.text.split()), flush=True)
        if not args.json:
            print(styled.table(), file=sys.stderr)
        if styled.ending == "limit":
            print("ctg: that text ran out of tokens: ask for a shorter one", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    try:
        args = _parser().parse_args(argv, argparse.Namespace(line=shlex.join(["ctg", *argv])))
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"ctg: warning: {message}", file=sys.stderr)
            args.run(args)
    except (InputError, OSError) as error:
        print(f"ctg: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
