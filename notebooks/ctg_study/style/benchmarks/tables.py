"""The tables that set LingGen beside its rivals. Brackets hold 95% intervals, which resample references."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ctg_lib.evaluation.statistics import correlation, mean
from ctg_study.style.benchmarks.training_records import read_training
from ctg_study.style.results import SystemResults
from ctg_study.style.tables import system_table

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
    name, *settings = method.split("@")
    return ", ".join([LABELS.get(name, name), *settings, *[f"best of {candidates}"] * (candidates > 1)])


def _filled(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, (table != "n/a").any()].replace("n/a", "")


def main_table(systems: Mapping[str, SystemResults], count: int) -> pd.DataFrame:
    """The paper's Table 2, at one count of attributes, since slow methods are run at no other."""
    columns = {
        "n": lambda system: len(system.at(count)),
        "MSE": lambda system: f"{system.error(count=count):.2f}",
        "Share of shuffled": lambda system: f"{system.share_of_shuffled(count):.2f}",
        "Perplexity": lambda system: f"{system.perplexity(count=count):.0f}",
        "ms a word": lambda system: f"{system.milliseconds_a_word():.0f}",
    }
    return _filled(system_table(systems, columns))


def trial_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """Over all the requests that each was tried on."""
    columns = {
        "n": lambda system: len(system.rows),
        "MSE": lambda system: f"{system.error():.2f}",
        "Perplexity": lambda system: f"{system.perplexity():.0f}",
    }
    return _filled(system_table(systems, columns))


def count_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """The paper's Table 6: MSE by the number of attributes set."""
    counts = sorted({count for system in systems.values() for count in system.rows["count"]})
    cells = {name: {n: f"{system.error(count=n):.2f}" for n in counts} for name, system in systems.items()}
    return _filled(pd.DataFrame.from_dict(cells, orient="index"))


def attribute_table(
    systems: Mapping[str, SystemResults], attributes: Sequence[str], count: int | None = None
) -> pd.DataFrame:
    """The paper's Tables 4 and 5: the mean miss, in each attribute's own units."""
    cells = {
        name: {one: f"{mean(system.absolute_errors(one, count)):.2f}" for one in attributes}
        for name, system in systems.items()
    }
    return _filled(pd.DataFrame.from_dict(cells, orient="index"))


def with_quoted(table: pd.DataFrame, quoted: pd.DataFrame) -> pd.DataFrame:
    """Under each of our rows, the paper's for the same method, if it has one."""
    theirs = quoted.rename(index=LABELS).reindex_like(table).dropna(how="all")
    theirs = theirs.map(lambda value: "" if np.isnan(value) else f"{value:g}")
    both = pd.concat({"": table, "quoted": theirs}).swaplevel()
    return both.loc[table.index]


def sample_table(systems: Mapping[str, SystemResults], count: int, place: int) -> pd.DataFrame:
    """The paper's Table 7: what each system wrote for one request, and how that measures."""
    rows = {name: system.at(count).iloc[place] for name, system in systems.items()}
    [asked, *_] = (row.target for row in rows.values())

    def cells(values: Mapping[str, float], text: str) -> dict[str, str]:
        return {"Text": text} | {name: f"{round(values[name], 2):g}" for name in asked}

    written = {name: cells(row.achieved, row.text) for name, row in rows.items()}
    return pd.DataFrame.from_dict({"Asked for": cells(asked, "")} | written, orient="index")


def training_table(curves: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """What each budget bought."""
    rows = {
        name: {
            "Minutes": f"{curve.seconds.max() / 60:.0f}",
            "Texts read": f"{curve.texts.max():,}",
            "Best validation loss": f"{curve.validation_loss.min():.2f}",
        }
        for name, curve in curves.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def ablation_table(systems: Mapping[str, SystemResults], scored: int) -> pd.DataFrame:
    """The paper's Tables 10 to 12, over all counts. Perplexity alone is at one, `scored`.

    Differences are from the first system, and paired.
    """
    first = next(iter(systems.values()))
    columns = {
        "MSE": lambda system: f"{system.error():.2f}",
        "Minus the first": lambda system: "" if system is first else f"{system.error_against(first):+.2f}",
        "Share of shuffled": lambda system: f"{system.share_of_shuffled():.2f}",
        "Perplexity": lambda system: f"{system.perplexity(count=scored):.0f}",
    }
    read = [f"{read_training(system.folder, name).texts.max():,}" for name, system in systems.items()]
    return _filled(system_table(systems, columns)).assign(**{"Texts read": read})


def discriminator_table(checks: pd.DataFrame) -> pd.DataFrame:
    """Of the rows that `record_discriminator` gives."""
    cells = {
        "n": len(checks),
        "MSE": f"{mean(checks.error):.2f}",
        "MSE of the mean": f"{mean(checks.error_of_mean):.2f}",
        "Correlation of its error with the real one": f"{correlation(checks.estimated, checks.real):.2f}",
    }
    return pd.DataFrame([cells], ["Discriminator"])
