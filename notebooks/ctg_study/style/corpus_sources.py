"""The public prose behind LingGen's corpus. Each reader gives (document, paragraph) pairs."""

import csv
import json
from collections.abc import Callable, Iterator

from ctg_lib.evaluation.downloads import data_lines, data_path, onestop_articles

type Paragraphs = Iterator[tuple[str, str]]

ONESTOP_LEVELS = {"Ele-Txt": "elementary", "Int-Txt": "intermediate", "Adv-Txt": "advanced"}


def _table(file: str) -> csv.DictReader:
    return csv.DictReader(data_lines(file), delimiter="\t", quoting=csv.QUOTE_NONE)


def _c4() -> Paragraphs:
    for file in ("c4/c4_sample.jsonl", "c4/c4.jsonl"):
        for page in map(json.loads, data_lines(file)):
            text = page.get("text") or page["prefix"] + page["gold_completion"]
            yield from ((text[:100], paragraph) for paragraph in text.split("\n"))


def _snli() -> Paragraphs:
    """SNLI's sentences. Five rows in a row are edits of one pair, so only the first is used."""
    for row in list(_table("snli/train.tsv"))[::5]:
        yield from ((row["sentence1"], row[column]) for column in ("sentence1", "sentence2"))


def _wikipedia() -> Paragraphs:
    for file in ("wikipedia/base_train.tsv", "wikipedia/paragraph_val.tsv"):
        yield from ((row["promptID"].partition(".")[0], row["sentence1"]) for row in _table(file))


def _fool_me_twice() -> Paragraphs:
    for file in ("fool_me_twice/dev.jsonl", "fool_me_twice/test.jsonl"):
        for claim in map(json.loads, data_lines(file)):
            parts = [claim, *claim["gold_evidence"], *claim["retrieved_evidence"]]
            yield from ((claim["wikipedia_page"], part["text"]) for part in parts)


def _squad() -> Paragraphs:
    yield from ((text, text) for text in json.loads(data_path("squad/squad_contexts.json").read_bytes()))
    for article in json.loads(data_path("squad/xquad.en.json").read_bytes())["data"]:
        yield from ((article["title"], paragraph["context"]) for paragraph in article["paragraphs"])


def _disfl_qa() -> Paragraphs:
    for key, question in json.loads(data_path("disfl_qa/train.json").read_bytes()).items():
        # Questions on one paragraph differ only at the end of their keys.
        yield key[:-2], question["original"]


def onestop() -> Iterator[tuple[str, str, str]]:
    """Each article's name, level and text."""
    for path, content in onestop_articles(data_path("onestop/onestop.tar.gz").read_bytes()).items():
        folder, name = path.split("/")
        text = content.decode("utf-8-sig").removeprefix("Intermediate")
        yield name.rpartition("-")[0], ONESTOP_LEVELS[folder], text.strip()


def _onestop() -> Paragraphs:
    for name, level, text in onestop():
        if level != "intermediate":  # those files have lost their apostrophes and dashes
            yield from ((name, paragraph) for paragraph in text.splitlines())


SOURCES: dict[str, Callable[[], Paragraphs]] = {
    "c4": _c4,
    "snli": _snli,
    "wikipedia": _wikipedia,
    "fool_me_twice": _fool_me_twice,
    "squad": _squad,
    "disfl_qa": _disfl_qa,
    "onestop": _onestop,
}
