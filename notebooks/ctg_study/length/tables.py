"""Tables of length methods, from a comparison's rows. Brackets hold 95% intervals."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ctg_lib.evaluation.statistics import Estimate, bootstrap
from ctg_study.shared.tables import Cell, build_table, mean_of, ratio_of, share_of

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

# Columns for `table_by_method`.
ACCURACY = {"On target": share_of("on_target"), "Mean error": mean_of("error", ".1%")}
TOKENS_A_WORD = {  # discarded forks are among the generated tokens
    "Generated": ratio_of("generated_tokens", "words", ".2f"),
    "Inserted": ratio_of("inserted_tokens", "words", ".2f"),
}
READING = {
    "Finished": share_of("finished"),
    "Unpadded": share_of("unpadded"),
    "Both": share_of("finished & unpadded"),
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
    columns = {"Ends a sentence": share_of("complete"), "Markers left": lambda own: own.leaked_marker.sum()}
    return table_by_method(rows[rows.method != "free"], ACCURACY | columns)


def perplexity(rows: pd.DataFrame) -> Estimate:
    """The perplexity over all the rows' tokens together."""
    return bootstrap(lambda nats, tokens: np.exp(nats / tokens), rows.nats.map(sum), rows.nats.map(len))


def perplexity_change(rows: pd.DataFrame, reference: pd.DataFrame, equal_length: bool) -> Estimate:
    """The change in perplexity relative to the `reference` rows, paired by item.

    A text's first tokens are its most surprising, whoever wrote it. With `equal_length`, each pair is
    compared over the tokens that both have, so that being short is not taken for being garbled.
    """
    pairs = rows.merge(reference, on="id")
    totals = []
    for ours, theirs in zip(pairs.nats_x, pairs.nats_y, strict=True):
        shared = slice(min(len(ours), len(theirs)) if equal_length else None)
        totals.append([sum(ours[shared]), len(ours[shared]), sum(theirs[shared]), len(theirs[shared])])
    return bootstrap(
        lambda nats, n, ref_nats, ref_n: np.exp(nats / n - ref_nats / ref_n) - 1, *np.transpose(totals)
    )


def quality_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's repetition, and its stop probability and perplexity if the comparison was scored."""
    columns = {"Repeated 4-grams": mean_of("repetition", ".1%")}
    if "nats" in rows:
        columns["P(stop)"] = mean_of("plain_stop_probability", ".2f")
        columns["Perplexity"] = lambda group: f"{perplexity(group):.1f}"
    return table_by_method(rows, columns)


def fluency_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's perplexity against the answers with no length given."""
    free = rows[rows.method == "free"]
    return table_by_method(
        rows[rows.method != "free"],
        {
            "At equal length": lambda group: f"{perplexity_change(group, free, equal_length=True):+.0%}",
            "Whole texts": lambda group: f"{perplexity_change(group, free, equal_length=False):+.0%}",
        },
    )
