"""`ctg data`: fetch the public data sets, and export a benchmark."""

import json
import sys
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action")
    fetch = actions.add_parser("fetch", help="download data sets into CTG_DATA_DIR, or ~/.cache/ctg/data")
    fetch.add_argument("names", nargs="*", metavar="NAME", help="such as truthfulqa (default: all)")
    export = actions.add_parser("export", help="print a benchmark's ids, prompts and targets as JSON lines")
    export.add_argument("name", metavar="NAME", help="such as truthfulqa, or open_qa@100")
    export.add_argument("--split", default="test", help="test (default) or validation")


def _fetch(args: Namespace) -> None:
    from ctg_lib.evaluation.downloads import data_folder, fetch

    for file in fetch(args.names):
        print(f"{data_folder() / file.file}: {file.licence}", file=sys.stderr)


def _export(args: Namespace) -> None:
    from ctg_lib.evaluation.benchmarks import counter_of, load_examples

    for request, _ in load_examples(args.name, args.split):
        target = str(request.target)
        line = {"id": request.id, "prompt": request.prompt, "words": target, "target": target}
        if chars := request.character_target:
            line |= {"words": "" if request.words is None else target, "chars": chars.as_characters()}
        print(json.dumps(line | dict(request.style) | {"counter": counter_of(args.name)}))


def run(args: Namespace) -> int:
    """Run `ctg data fetch` or `ctg data export`."""
    {"fetch": _fetch, "export": _export}[args.action](args)
    return 0
