"""Tables that set LingGen beside its baselines. Brackets hold 95% intervals."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from ctg_lib.evaluation.statistics import correlation, mean
from ctg_study.shared.tables import Cell, build_table, drop_empty
from ctg_study.style.benchmarks.training_records import read_training
from ctg_study.style.results import SystemResults
from ctg_study.style.tables import COLUMNS, system_table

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


def label(method: str, candidates: int = 1) -> str:
    """A method's title in a table, with its settings and its number of candidates."""
    name, *settings = method.split("@")
    return ", ".join([LABELS.get(name, name), *settings, *[f"best of {candidates}"] * (candidates > 1)])


def main_table(systems: Mapping[str, SystemResults], count: int) -> pd.DataFrame:
    """The paper's Table 2, at one count of attributes, since slow methods are run at no other."""
    return system_table(systems, ["n", "MSE", "Relative MSE", "Perplexity", "ms a word"], count)


def count_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """The paper's Table 6: MSE by the number of attributes set."""
    counts = sorted({count for system in systems.values() for count in system.rows["count"]})
    return drop_empty(build_table(systems, {count: partial(COLUMNS["MSE"], count=count) for count in counts}))


def attribute_table(
    systems: Mapping[str, SystemResults], attributes: Sequence[str], count: int | None = None
) -> pd.DataFrame:
    """The paper's Tables 4 and 5: the mean miss, in each attribute's own units."""

    def miss(attribute: str, system: SystemResults) -> str:
        return f"{mean(system.absolute_errors(attribute, count)):.2f}"

    return drop_empty(build_table(systems, {attribute: partial(miss, attribute) for attribute in attributes}))


def with_quoted(table: pd.DataFrame, quoted: pd.DataFrame) -> pd.DataFrame:
    """Add under each of our rows the paper's row for the same method, if it has one."""
    theirs = quoted.rename(index=LABELS).reindex_like(table).dropna(how="all")
    theirs = theirs.map(lambda value: "" if np.isnan(value) else f"{value:g}")
    both = pd.concat({"": table, "quoted": theirs}).swaplevel()
    return both.loc[table.index]


def sample_table(systems: Mapping[str, SystemResults], count: int, index: int) -> pd.DataFrame:
    """The paper's Table 7: what each system wrote for one request, and how that measures."""
    rows = {name: system.at(count).iloc[index] for name, system in systems.items()}
    [asked, *_] = (row.target for row in rows.values())

    def cells(values: Mapping[str, float], text: str) -> dict[str, str]:
        return {"Text": text} | {name: f"{round(values[name], 2):g}" for name in asked}

    written = {name: cells(row.achieved, row.text) for name, row in rows.items()}
    return pd.DataFrame.from_dict({"Asked for": cells(asked, "")} | written, orient="index")


def training_table(curves: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """How far each training got within its budget, from its learning curve."""
    columns: dict[str, Cell] = {
        "Minutes": lambda curve: f"{curve.seconds.max() / 60:.0f}",
        "Texts read": lambda curve: f"{curve.texts.max():,}",
        "Best validation loss": lambda curve: f"{curve.validation_loss.min():.2f}",
    }
    return build_table(curves, columns)


def ablation_table(systems: Mapping[str, SystemResults], scored: int) -> pd.DataFrame:
    """The paper's Tables 10 to 12, over all counts. Perplexity alone is at one, `scored`.

    Differences are from the first system, and paired.
    """
    first = next(iter(systems.values()))
    table = system_table(systems, ["MSE", "Relative MSE"]).join(system_table(systems, ["Perplexity"], scored))
    gaps = ["" if system is first else f"{system.error_against(first):+.2f}" for system in systems.values()]
    table.insert(1, "Minus the first", gaps)
    table["Texts read"] = [
        f"{read_training(own.folder, name).texts.max():,}" for name, own in systems.items()
    ]
    return table


def discriminator_table(checks: pd.DataFrame) -> pd.DataFrame:
    """The discriminator's accuracy, from the rows that `record_discriminator` gives."""
    cells = {
        "n": len(checks),
        "MSE": f"{mean(checks.error):.2f}",
        "MSE of the mean": f"{mean(checks.error_of_mean):.2f}",
        "Correlation of its error with the real one": f"{correlation(checks.estimated, checks.real):.2f}",
    }
    return pd.DataFrame([cells], ["Discriminator"])
