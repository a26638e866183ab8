"""Time each piece of work beside its peer, on the CPU, and print the ratios. Run nothing else meanwhile."""

import argparse
import shlex
import sys
from pathlib import Path

from ctg_lib import defaults
from ctg_lib.io.records import read_record, resume_record
from ctg_study.shared.notebook import run_folder
from tools.speed.table import table
from tools.speed.trials import TRIALS


def main() -> None:
    trials = {trial.__name__: trial for trial in TRIALS}
    parser = argparse.ArgumentParser("python -m tools.speed", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=trials, default=trials, help="trials to run")
    parser.add_argument("--model", default=defaults.STUDY_MODEL, help="a SmolLM2, for the sake of llama.cpp")
    parser.add_argument("--output", type=Path, help="a record, to keep and resume")
    options = parser.parse_args()
    path, command = (
        options.output or run_folder("") / "speed.jsonl",
        f"{parser.prog} {shlex.join(sys.argv[1:])}",
    )
    with resume_record(path, {"model": options.model, "device": "cpu", "dtype": "int8"}, command) as (
        finished,
        append,
    ):
        for name in options.only:
            if name not in {item["id"] for item in finished}:
                print(f"Timing {name}", file=sys.stderr, flush=True)
                append({"id": name, "pairs": list(trials[name](options.model))})
    print(table(read_record(path).items))


if __name__ == "__main__":
    main()
