"""Small tables from the book's recorded runs, which are written into the assignments."""

from functools import cache

import pandas as pd
import regex

from ctg_lib.io.records import read_record
from ctg_lib.linggen.checkpoint import SHIPPED, read_description
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.sentences import split_sentences
from ctg_study.length.benchmarks.experiments import load_benchmarks
from ctg_study.length.comparison import load_comparison
from ctg_study.shared.recorded import RECORDED

_ATTRIBUTES = [
    *("readability", "total_words", "sentences", "nouns", "clauses", "stop_words", "unique_word_ratio"),
    *("lexical_sophistication", "proper_nouns", "numerals", "characters_per_word", "dependent_clauses"),
]


def _scaler() -> Scaler:
    return Scaler(**read_description(SHIPPED["published"])["scaler"])


def _targets_and_achieved(path: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Read a style record as two tables: the targets, and the values achieved."""
    items = read_record(RECORDED / path).items
    return pd.DataFrame([item["target"] for item in items]), pd.DataFrame(
        [item["achieved"] for item in items]
    )


def _squared_errors(path: str) -> pd.DataFrame:
    return pd.DataFrame(_scaler().squared_errors(*_targets_and_achieved(path)), columns=_scaler().names)


@cache
def miscounts() -> pd.DataFrame:
    """The true and the reported word counts at each marker interval."""
    paths = sorted((RECORDED / "diagnosis" / "SmolLM2-360M-Instruct").glob("*/counting.jsonl"))
    rows = pd.DataFrame([item for path in paths for item in read_record(path).items])
    return rows.query("unit == 'word'")[["interval", "true", "said"]]


@cache
def lengths() -> pd.DataFrame:
    """The target and the written lengths, with and without markers."""
    return load_comparison(RECORDED / "markers")[["method", "aim", "words"]]


@cache
def sentences() -> pd.DataFrame:
    """Model-written sentences, in lower case and without punctuation."""
    texts = [
        " ".join(item["text"].split()) for item in read_record(RECORDED / "steering" / "landing.jsonl").items
    ]
    words = [
        regex.findall(r"[\w'-]+", sentence.lower()) for text in texts for sentence in split_sentences(text)
    ]
    return pd.DataFrame({"sentence": [" ".join(own) for own in words if own]})


@cache
def masking_sweep() -> pd.DataFrame:
    """The MSE and its standard error for each masking shape b and number of attributes shown."""
    tables = []
    for b in (1, 2, 5, 10, 20):
        errors = _squared_errors(f"masking/b-{b}.jsonl")
        by_count = errors.mean(axis=1).groupby(errors.count(axis=1).rename("shown"))
        tables.append(by_count.agg(mse="mean", standard_error="sem").reset_index().assign(b=b))
    return pd.concat(tables).round(3)


@cache
def attribute_scores() -> pd.DataFrame:
    """The z-scores of twelve attributes for LingGen's texts."""
    achieved = _targets_and_achieved("linggen/feedback-1.jsonl")[1].dropna()[_ATTRIBUTES]
    return ((achieved - achieved.mean()) / achieved.std()).round(2)


@cache
def ratings() -> pd.DataFrame:
    """A model judge's ratings of four methods' answers, with their lengths."""
    rows = load_benchmarks(RECORDED / "benchmarks" / "test").query(
        "model == 'SmolLM2-360M' and source == 'truthfulqa'"
    )
    rows = rows[rows.method.isin(["plain", "implicit", "markergen", "landing"])]
    return rows[["method", "words", "rating"]].round(2)


@cache
def attribute_errors() -> pd.DataFrame:
    """LingGen's squared errors on eight attributes, with NaN where an attribute was not set."""
    return _squared_errors("interactions/published-1.jsonl")[_ATTRIBUTES[:8]].head(1000).round(2)
