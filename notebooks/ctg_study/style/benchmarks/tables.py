"""Tables that set LingGen beside its baselines. Brackets hold 95% intervals.

Every table of control ends with a column for fluency, and is narrow enough for the page.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import batched

import numpy as np
import pandas as pd

from ctg_lib.evaluation.statistics import correlation, mean, proportion
from ctg_lib.text.sentences import is_complete
from ctg_study.shared.tables import Cell, build_table, drop_empty
from ctg_study.style.results import SystemResults
from ctg_study.style.tables import COLUMNS, system_table, text_table

LABELS = {
    "reference": "The reference",
    "typical": "One typical text",
    "nearest": "Nearest training text",
    "base": "Base model",
    "pplm": "PPLM",
    "guided": "Guided Decoding",
    "cold": "COLD",
    "mix-match": "Mix&Match",
    "bolt": "BOLT",
    "pilm": "PiLM",
    "prompted": "Prompted chat model",
    "mctune": "MCTune",
    "ptg": "PTG",
    "linggen": "LingGen, equal budget",
    "ours": "Ours, equal budget",
    "published": "LingGen, shipped",
    "feedback": "Ours, shipped",
}
TRIVIAL = ("typical", "nearest")  # the baselines that only look a text up
QUOTED_TEXT = "(a text of the corpus)"


def label(method: str, candidates: int = 1) -> str:
    """A method's title in a table, with its settings and its number of candidates."""
    name, *settings = method.split("@")
    return ", ".join([LABELS.get(name, name), *settings, *[f"best of {candidates}"] * (candidates > 1)])


def wrote_texts(system: SystemResults) -> bool:
    """Whether a system wrote its own texts. One that quotes the corpus has none in its record."""
    return bool(system.rows.text.any())


def _with_fluency(table: pd.DataFrame, systems: Mapping[str, SystemResults], count: int) -> pd.DataFrame:
    """Add a column with the fluency of each system's texts at one count of attributes.

    It is the perplexity if every system that wrote texts was scored, and otherwise the share of texts that
    end a sentence. A system that quotes the corpus is marked as such wherever it has no figure.
    """
    is_scored = all(own.at(count).nats.notna().all() for own in systems.values() if wrote_texts(own))

    def fluency(system: SystemResults) -> object:
        if is_scored and system.at(count).nats.notna().all():
            return COLUMNS["Perplexity"](system, count)
        if wrote_texts(system):
            return f"{proportion(system.at(count).text.map(is_complete)):.0%}"
        return "real text"

    return table.join(build_table(systems, {"Perplexity" if is_scored else "Ends a sentence": fluency}))


def main_table(systems: Mapping[str, SystemResults], count: int) -> pd.DataFrame:
    """Each system's control and fluency at one count of attributes."""
    return _with_fluency(system_table(systems, ["n", "MSE", "Relative MSE"], count), systems, count)


def time_table(systems: Mapping[str, SystemResults], count: int) -> pd.DataFrame:
    """The paper's Table 2: each system's MSE, time and fluency at one count of attributes."""
    return _with_fluency(system_table(systems, ["MSE", "ms a word"], count), systems, count)


def trial_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """The trials of settings. Their requests differ, so each row has the typical text's MSE on its own."""
    table = system_table(systems, ["n", "MSE", "Perplexity"])
    table.insert(
        2, "MSE of one typical text", [f"{own.error('typical_error'):.2f}" for own in systems.values()]
    )
    return table


def count_table(systems: Mapping[str, SystemResults], counts: Sequence[int], scored: int) -> pd.DataFrame:
    """The paper's Table 6: the MSE at some `counts` of attributes, with the fluency at the count `scored`."""
    columns = {f"MSE at {count}": partial(COLUMNS["MSE"], count=count) for count in counts}
    return _with_fluency(drop_empty(build_table(systems, columns)), systems, scored)


def attribute_table(
    systems: Mapping[str, SystemResults], attributes: Sequence[str], count: int
) -> pd.DataFrame:
    """The paper's Tables 4 and 5: the mean absolute error in each attribute's own units, with the fluency."""

    def miss(attribute: str, system: SystemResults) -> str:
        return f"{mean(system.absolute_errors(attribute, count)):.2f}"

    table = build_table(systems, {attribute: partial(miss, attribute) for attribute in attributes})
    return _with_fluency(drop_empty(table), systems, count)


def text_tables(systems: Mapping[str, SystemResults]) -> list[pd.DataFrame]:
    """The checks on each system's texts, split into tables of three columns at most, which fit the page."""
    table = text_table(systems)
    return [table[list(titles)] for titles in batched(table.columns, 3)]


def with_quoted(table: pd.DataFrame, quoted: pd.DataFrame) -> pd.DataFrame:
    """Add under each of our rows the paper's row for the same method, if it has one."""
    theirs = quoted.rename(index=LABELS).reindex_like(table).dropna(how="all")
    theirs = theirs.map(lambda value: "" if np.isnan(value) else f"{value:g}")
    both = pd.concat({"": table, "quoted": theirs}).swaplevel()
    return both.loc[table.index]


def sample_table(systems: Mapping[str, SystemResults], count: int, index: int) -> pd.DataFrame:
    """The paper's Table 7: what each system wrote for one request, and its values of the attributes set."""
    rows = {name: system.at(count).iloc[index] for name, system in systems.items()}
    [asked, *_] = (row.target for row in rows.values())

    def cells(text: str, values: Mapping[str, float]) -> dict[str, str]:
        return {"Text": text, "Values": ", ".join(f"{round(values[name], 2):g}" for name in asked)}

    written = {name: cells(row.text or QUOTED_TEXT, row.achieved) for name, row in rows.items()}
    return pd.DataFrame.from_dict({"Asked for": cells(", ".join(asked), asked)} | written, orient="index")


def training_table(curves: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """How far each training got within its budget, from its learning curve."""
    columns: dict[str, Cell] = {
        "Minutes": lambda curve: f"{curve.seconds.max() / 60:.0f}",
        "Texts read": lambda curve: f"{curve.texts.max():,}",
        "Best validation loss": lambda curve: f"{curve.validation_loss.min():.2f}",
    }
    return build_table(curves, columns)


def ablation_table(
    systems: Mapping[str, SystemResults], trivial: Mapping[str, SystemResults], scored: int
) -> pd.DataFrame:
    """The paper's Tables 10 to 12, above the `trivial` baselines.

    The errors are over all counts, and the fluency is at the count `scored`. Differences are from the first
    system, and paired by request.
    """
    first, rows = next(iter(systems.values())), {**systems, **trivial}
    table = system_table(rows, ["MSE", "Relative MSE"])
    gaps = ["" if system is first else f"{system.error_against(first):+.2f}" for system in rows.values()]
    table.insert(1, "Minus the first", gaps)
    return _with_fluency(table, rows, scored)


def discriminator_table(checks: pd.DataFrame) -> pd.DataFrame:
    """The discriminator's accuracy, from the rows that `record_discriminator` gives."""
    cells = {
        "Held-out texts": len(checks),
        "MSE of its estimates": f"{mean(checks.error):.2f}",
        "MSE of always guessing the mean": f"{mean(checks.error_of_mean):.2f}",
        "Correlation of estimated and real error": f"{correlation(checks.estimated, checks.real):.2f}",
    }
    return pd.Series(cells).to_frame("Discriminator")
