"""The commands that are one call to the library each."""

import json
import sys
from argparse import Namespace
from collections import deque
from dataclasses import asdict
from itertools import tee
from pathlib import Path

from ctg_lib.commands.write import targets_of
from ctg_lib.errors import check_whole
from ctg_lib.io.inputs import each_text, read_text, read_texts
from ctg_lib.text import counting


def count(args: Namespace) -> None:
    print(counting.count(read_text(args.file), args.counter or "writer"))


def measure(args: Namespace) -> None:
    check_whole("workers", args.workers)
    texts, echoes = tee(each_text(args.file))

    from ctg_lib.text.attributes.extractor import checked, measure_each

    if Path(args.file).is_file() or Path(args.file).is_dir():
        # Find a bad row before printing any. A pipe can be read only once.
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


def fetch(args: Namespace) -> None:
    from ctg_lib.evaluation.downloads import data_folder, fetch

    for file in fetch(args.names):
        print(f"{data_folder() / file.file}: {file.licence}", file=sys.stderr)


def export(args: Namespace) -> None:
    from ctg_lib.evaluation.benchmarks import counter_of, load_examples

    for request, _ in load_examples(args.name, args.split):
        target = str(request.target)
        line = {"id": request.id, "prompt": request.prompt, "words": target, "target": target}
        if chars := request.character_target:
            line |= {"words": "" if request.words is None else target, "chars": chars.as_characters()}
        print(json.dumps(line | dict(request.style) | {"counter": counter_of(args.name)}))


def score(args: Namespace) -> None:
    from ctg_lib.evaluation.scoring import score_files, score_table

    scores = score_files(args.files, args.counter)
    print("\n".join(map(json.dumps, scores)) if args.json else score_table(scores))


def style(args: Namespace) -> None:
    texts, targets = [] if args.set else read_texts(args.like), targets_of(args.set)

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
