"""Tables of length methods, from a comparison's rows. Brackets hold 95% intervals."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ctg_lib.evaluation.statistics import Estimate, bootstrap
from ctg_study.shared.tables import Cell, build_table, mean_of, share_of

LABELS = {
    "free": "No length given",
    "plain": "Plain prompt",
    "truncate": "Hard truncation",
    "markers": "Markers alone",
    "self-markers": "Its own markers",
    "countdown": "Countdown",
    "revise": "Count, then revise",
    "ruler": "Ruler",
    "planned": "Plan, then write",
    "implicit": "Implicit",
    "two-stage": "Two stages",
    "markergen": "MarkerGen",
    "two-stage-landing": "Two stages, landed",
    "markergen-landing": "Three stages, landed",
    "landing-markers": "Landing with markers",
    "landing": "Landing",
}
SOURCES = {
    "truthfulqa": "TruthfulQA",
    "cnn_dailymail": "CNN/DailyMail",
    "hanna": "HANNA",
    "heuristic": "Heuristic writing",
    "open_qa": "Open QA",
    "ifeval": "IFEval",
    "gaokao": "GAOKAO",
}


def by_method(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each method's rows under its label, in the book's order."""
    names = dict.fromkeys([*LABELS, *rows.method])
    return {
        LABELS.get(name, name): rows[rows.method == name] for name in names if (rows.method == name).any()
    }


def table_by_method(rows: pd.DataFrame, columns: Mapping[str, Cell]) -> pd.DataFrame:
    """A table with a row for each method, its number of texts, and the given columns."""
    return build_table(by_method(rows), {"n": len, **columns})


def length_table(rows: pd.DataFrame) -> pd.DataFrame:
    """How well each method that was given a length met it."""
    columns = {
        "On target": share_of("on_target"),
        "Mean error": mean_of("error", ".1%"),
        "Ends a sentence": share_of("complete"),
        "Markers left": lambda own: own.leaked_marker.sum(),
    }
    return table_by_method(rows[rows.method != "free"], columns)


def perplexity(rows: pd.DataFrame) -> Estimate:
    """The perplexity over all the rows' tokens together."""
    return bootstrap(lambda nats, tokens: np.exp(nats / tokens), rows.nats.map(sum), rows.nats.map(len))


def quality_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's repetition, and its stop probability and perplexity if the comparison was scored."""
    columns = {"Repeated 4-grams": mean_of("repetition", ".1%")}
    if "nats" in rows:
        columns["P(stop)"] = mean_of("plain_stop_probability", ".2f")
        columns["Perplexity"] = lambda group: f"{perplexity(group):.1f}"
    return table_by_method(rows, columns)
