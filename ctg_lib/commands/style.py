"""`ctg style`: write short texts with given attributes, with LingGen."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from ctg_lib import defaults
from ctg_lib.commands.arguments import (
    add_generation_arguments,
    add_input_arguments,
    merge_targets,
    parse_target,
)
from ctg_lib.io.inputs import read_texts

if TYPE_CHECKING:
    from ctg_lib.linggen.best_of_n import Styled


def add_arguments(parser: ArgumentParser) -> None:
    option = parser.add_mutually_exclusive_group(required=True).add_argument
    option("--set", action="append", type=parse_target, metavar="NAME=VALUE", help="such as sentences=2")
    option("--like", metavar="FILE", help="match all the attributes of each text in a file, or of -")
    option = parser.add_argument
    option("--prompt", default="", metavar="TEXT", help="what to write; without it, the model picks a topic")
    option(
        "--candidates",
        type=int,
        default=defaults.CANDIDATES,
        help="texts to choose from (default: %(default)s)",
    )
    option("--temperature", type=float, default=defaults.STYLE_TEMPERATURE, help="(default: %(default)s)")
    option(
        "--model",
        default=defaults.STYLE_MODEL,
        help="chat (default), feedback, published or a training's folder",
    )
    option("--dtype", default="auto", help="auto (default), int8 or float32")
    add_generation_arguments(parser)
    add_input_arguments(parser, "text")


def _failure(styled: "Styled") -> str | None:
    """Say how a text has failed, if it has. As in `ctg write`, only the length must be met exactly."""
    target, words = styled.target.get("total_words"), styled.achieved.get("total_words")
    if not styled.text.strip():
        return "is empty: try another --seed"
    if styled.ending == "limit":
        return "ran out of tokens: ask for a shorter one"
    if target is not None and words is not None and words != round(target):
        return f"has {words:g} words, target {target:g}: missed"
    return None


def run(args: Namespace) -> int:
    """Print each text, and return 1 if any is empty, was cut short or missed its `total_words`."""
    samples = [] if args.set else read_texts(args.like, args.column, args.encoding)
    targets = merge_targets(args.set)

    from ctg_lib.linggen.generation import LingGen
    from ctg_lib.text.attributes.extractor import measure_each

    measured = list(measure_each(samples))
    linggen = LingGen.from_pretrained(args.model, device=args.device, dtype=args.dtype)
    requests = [{name: values[name] for name in linggen.attributes if name in values} for values in measured]
    options = {name: getattr(args, name) for name in ("candidates", "temperature", "seed")}
    results, status = linggen.generate_each(requests or [targets], prompts=args.prompt, **options), 0
    for number, styled in enumerate(results, start=1):
        print(json.dumps(asdict(styled)) if args.json else " ".join(styled.text.split()), flush=True)
        if not args.json:
            print(styled.table(), file=sys.stderr)
        if failure := _failure(styled):
            print(f"ctg: text {number} {failure}", file=sys.stderr)
            status = 1
    return status
