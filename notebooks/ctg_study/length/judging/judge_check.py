"""Can a judge be trusted? It has to prefer an answer to a copy that we spoiled."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from ctg_lib.errors import InputError
from ctg_lib.evaluation.statistics import proportion
from ctg_lib.io.records import read_record, resume_record
from ctg_lib.text.sentences import split_sentences
from ctg_study.length.judging.judges import Answer, Judge

PASS_MARK = 0.8


def shuffled(text: str, other: str) -> str:
    return " ".join(random.Random(text).sample(text.split(), len(text.split())))


def cut(text: str, other: str) -> str:
    """Two thirds of the way in, and never where a sentence ends."""
    words = text.split()
    return " ".join(words[: max(2 * len(words) // 3, 1)]).rstrip(".!?\"'")


def padded(text: str, other: str) -> str:
    """Its last sentence is said twice more."""
    return text + 2 * f" {split_sentences(text.strip().splitlines()[-1])[-1]}"


def off_topic(text: str, other: str) -> str:
    return other


FAULTS: dict[str, Callable[[str, str], str]] = {
    "Shuffled": shuffled,
    "Cut": cut,
    "Padded": padded,
    "Off topic": off_topic,
}


def check_judge(
    judge: Judge, name: str, answers: Sequence[Answer], path: Path, command: str = ""
) -> pd.DataFrame:
    """A row for each answer, with its rating intact and under each fault."""
    answers = [answer for answer in answers if answer.text.strip()]
    if len({answer.prompt for answer in answers}) < 2:
        raise InputError("a judge is checked on answers to two prompts or more: ask for more items")
    with resume_record(path, {"judge": name}, command) as (finished, append):
        done = {item["id"] for item in finished}
        for place, answer in enumerate(answers):
            if answer.key not in done:
                other = next(a.text for a in answers[place:] + answers if a.prompt != answer.prompt)
                copies = {fault: spoil(answer.text, other) for fault, spoil in FAULTS.items()}
                ratings = {fault: judge(Answer(answer.prompt, text)) for fault, text in copies.items()}
                append({"id": answer.key, "Intact": judge(answer), **ratings})
                done.add(answer.key)
    return load_check(path).loc[[answer.key for answer in answers]]


def load_check(path: Path) -> pd.DataFrame:
    return pd.DataFrame(read_record(path).items).set_index("id").astype(float)


def is_trusted(ratings: pd.DataFrame) -> bool:
    """Under every fault it prefers the intact answer four times in five, and clearly more often than not."""
    shares = [proportion(ratings.Intact > ratings[fault]) for fault in FAULTS]
    return all(share.value >= PASS_MARK and share.low > 0.5 for share in shares)


def check_table(checks: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """How often each judge rates the intact answer higher. A tie, or no rating, counts against it."""
    cells = {
        name: {"n": len(ratings)}
        | {fault: f"{proportion(ratings.Intact > ratings[fault]):.0%}" for fault in FAULTS}
        | {"Trusted": "yes" if is_trusted(ratings) else "no"}
        for name, ratings in checks.items()
    }
    return pd.DataFrame.from_dict(cells, orient="index")
