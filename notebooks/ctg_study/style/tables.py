"""Tables of attribute control. Brackets hold 95% intervals, which resample references."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd

from ctg_lib.evaluation.statistics import mean, proportion
from ctg_lib.text.counting import count as count_words
from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete
from ctg_study.shared.tables import build_table, drop_empty
from ctg_study.style.results import SystemResults

COLUMNS: dict[str, Callable[..., object]] = {
    "n": lambda system, count: len(system.at(count)),
    "MSE": lambda system, count: f"{system.error(count=count):.2f}",
    "Relative MSE": lambda system, count: f"{system.relative_mse(count):.2f}",
    "Plain z-score MSE": lambda system, count: f"{system.error('plain_error', count):.2f}",
    "Perplexity": lambda system, count: f"{system.perplexity(count=count):.0f}",
    "ms a word": lambda system, count: f"{system.milliseconds_a_word():.0f}",
}


def system_table(
    systems: Mapping[str, SystemResults], titles: Sequence[str], count: int | None = None
) -> pd.DataFrame:
    """A table with a row for each system and the named `COLUMNS`, at one count of attributes or over all."""
    return drop_empty(build_table(systems, {title: partial(COLUMNS[title], count=count) for title in titles}))


def _with_perplexity(table: pd.DataFrame, systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """Add each system's perplexity over all its texts, or a note that it was not measured."""
    perplexities = build_table(systems, {"Perplexity": lambda system: f"{system.perplexity():.1f}"})
    return table.join(perplexities.replace("n/a", "not scored"))


def comparison_table(
    systems: Mapping[str, SystemResults], titles: Sequence[str] = ("n", "MSE", "Relative MSE")
) -> pd.DataFrame:
    """The named `COLUMNS` with each system's perplexity beside them."""
    return _with_perplexity(system_table(systems, titles), systems)


def word_count_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """How often each system met the word count in requests of a few attributes, beside its perplexity."""
    hits = {label: system.exact_words() for label, system in systems.items()}
    table = build_table(hits, {"n": len, "Exact word count": lambda exact: f"{proportion(exact):.0%}"})
    return _with_perplexity(table, systems)


def attribute_errors(systems: Mapping[str, SystemResults], error: str) -> pd.DataFrame:
    """A row for each attribute and a column for each system, with the systems' perplexities in a last row.

    `error` is "absolute_error" or "squared_error". The systems must have answered the same requests, which
    the column `n` counts.
    """
    tables = {label: system.by_attribute() for label, system in systems.items()}
    table = pd.DataFrame({label: own[error].map("{:.2f}".format) for label, own in tables.items()})
    table.insert(0, "n", next(iter(tables.values())).n.astype(str))
    perplexities = pd.Series([system.perplexity().value for system in systems.values()])
    table.loc["Perplexity"] = ["", *perplexities.map("{:.1f}".format)]
    return table.replace("nan", "n/a")


def text_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """The quality of each system's texts, with perplexity if every system was scored.

    A system that quotes the corpus has no texts in its record, and is left out.
    """
    systems = {label: system for label, system in systems.items() if system.rows.text.any()}
    columns: dict[str, Callable[[SystemResults], str]] = {
        "Perplexity": lambda system: f"{system.perplexity():.1f}",
        "Relative distinct-2": lambda system: f"{system.relative_distinct_2():.0%}",
        "Ends a sentence": lambda system: f"{proportion(system.rows.text.map(is_complete)):.1%}",
        "Has no word": lambda system: f"{proportion(system.rows.text.map(count_words) == 0):.1%}",
        "Repeated 4-grams": lambda system: f"{mean(system.rows.text.map(repeated_share)):.1%}",
    }
    if any(system.rows.nats.isna().any() for system in systems.values()):
        del columns["Perplexity"]
    return build_table(systems, columns)
