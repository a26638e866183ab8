"""Dropping each of landing's rewards in turn, on the validation prompts that it applies to."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ctg_lib import Landing, Request
from ctg_lib.errors import check_choice
from ctg_lib.evaluation.benchmarks import load_examples
from ctg_study.length.comparison import load_comparison
from ctg_study.length.runner import Runner

# `Characters` is `Length` in another unit, so it has no trial of its own.
REWARD_NAMES = [name for reward in Landing.rewards if (name := type(reward).__name__) != "Characters"]
_LONGEST = 70  # words, for the trials that most rewards have
_FEW, _LONGEST_OF_FEW = 5, 90  # prompts and words, for a reward that applies to only one kind
_KINDS = {
    "Source": "summaries",
    "Copying": "summaries",
    "Phrases": "phrases",
    "Style": "styled",
    "Echo": "system",
}


def trial_requests(kind: str) -> list[Request]:
    """The validation requests of one kind: general, summaries, phrases, styled or system."""
    data = "everyday_validation" if kind in ("general", "summaries") else f"{kind}_validation"
    requests = [own.request for own in load_examples(data)]
    chosen = [own for own in requests if str(own.id).startswith("summary") == (kind == "summaries")]
    if kind == "general":
        return [own for own in chosen if own.target.aim <= _LONGEST]
    return [own for own in chosen if own.target.aim <= _LONGEST_OF_FEW][:_FEW]


def run_ablation(runner: Runner, dropped: Sequence[str], folder: Path) -> pd.DataFrame:
    """Run or resume landing with all its rewards, and without each of those named. Return all the rows."""
    for name in dropped:
        check_choice("reward", name, REWARD_NAMES)
    for name in dropped:
        kind, kept = _KINDS.get(name, "general"), [r for r in Landing.rewards if type(r).__name__ != name]
        writers = {"landing": runner.writer("landing"), name: runner.writer(Landing(rewards=kept))}
        runner.write([(writers, trial_requests(kind), folder / kind)])
    return load_ablation(folder)


def load_ablation(folder: Path) -> pd.DataFrame:
    """A row for each text. Its `method` is "landing", or the name of the reward that was dropped."""
    kinds = [kind for kind in dict.fromkeys(["general", *_KINDS.values()]) if (folder / kind).exists()]
    return pd.concat([load_comparison(folder / kind) for kind in kinds], ignore_index=True)
