"""Can a judge be trusted? It has to prefer an answer to a copy that we spoiled."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from ctg_lib.errors import InputError
from ctg_lib.evaluation.statistics import proportion
from ctg_lib.io.records import Item, read_record
from ctg_lib.text.sentences import split_sentences
from ctg_study.length.judging.judges import Answer, Judge
from ctg_study.shared.records import fill_record
from ctg_study.shared.tables import (
    build_table,
    share_of,
)

PASS_MARK = 0.8


def shuffled(text: str, other: str) -> str:
    return " ".join(random.Random(text).sample(text.split(), len(text.split())))


def cut(text: str, other: str) -> str:
    """Cut the text two thirds of the way in, and never where a sentence ends."""
    words = text.split()
    return " ".join(words[: max(2 * len(words) // 3, 1)]).rstrip(".!?\"'")


def padded(text: str, other: str) -> str:
    """Repeat the last sentence twice more."""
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
    """Rate each answer intact and under each fault, and return a row for each answer."""
    answers = [answer for answer in answers if answer.text.strip()]
    if len({answer.prompt for answer in answers}) < 2:
        raise InputError("a judge is checked on answers to two prompts or more: ask for more items")

    def rate(index: int) -> Item:
        answer = answers[index]
        other = next(a.text for a in [*answers[index:], *answers] if a.prompt != answer.prompt)
        ratings = {
            fault: judge(Answer(answer.prompt, spoil(answer.text, other))) for fault, spoil in FAULTS.items()
        }
        return {"Intact": judge(answer), **ratings}

    keys = [answer.key for answer in answers]
    tasks = [({"id": key}, keys.index(key)) for key in dict.fromkeys(keys)]
    fill_record(
        path,
        {"judge": name},
        command,
        tasks,
        partial(map, rate),
        is_done=lambda item: None not in item.values(),
    )
    return load_check(path).loc[keys]


def load_check(path: Path) -> pd.DataFrame:
    """The recorded ratings. An answer that lacked one was rated again, so its last row counts."""
    return (
        pd.DataFrame(read_record(path).items).drop_duplicates("id", keep="last").set_index("id").astype(float)
    )


def is_trusted(ratings: pd.DataFrame) -> bool:
    """Whether the judge prefers the intact answer four times in five, and above chance, under every fault."""
    shares = [proportion(ratings.Intact > ratings[fault]) for fault in FAULTS]
    return all(share.value >= PASS_MARK and share.low > 0.5 for share in shares)


def check_table(checks: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """How often each judge rates the intact answer higher. A tie, or no rating, counts against it."""
    columns = {fault: share_of(f"Intact > `{fault}`") for fault in FAULTS}
    return build_table(
        checks, {"n": len, **columns, "Trusted": lambda own: "yes" if is_trusted(own) else "no"}
    )
