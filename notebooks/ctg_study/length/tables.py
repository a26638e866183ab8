"""The book's tables, computed from a comparison's rows. Brackets hold 95% intervals."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from ctg_lib.evaluation.statistics import Estimate, bootstrap, mean, proportion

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


def table_by_method(rows: pd.DataFrame, columns: Mapping[str, Callable[[pd.DataFrame], str]]) -> pd.DataFrame:
    cells = {
        label: {"n": len(group)} | {title: cell(group) for title, cell in columns.items()}
        for label, group in by_method(rows).items()
    }
    return pd.DataFrame.from_dict(cells, orient="index")


def length_table(rows: pd.DataFrame) -> pd.DataFrame:
    return table_by_method(
        rows[rows.method != "free"],
        {
            "On target": lambda group: f"{proportion(group.on_target):.0%}",
            "Mean error": lambda group: f"{mean(group.error):.1%}",
            "Ends a sentence": lambda group: f"{proportion(group.complete):.0%}",
            "Markers left": lambda group: str(group.leaked_marker.sum()),
        },
    )


def perplexity(rows: pd.DataFrame) -> Estimate:
    """Over all the rows' tokens together."""
    return bootstrap(lambda nats, tokens: np.exp(nats / tokens), rows.nats.map(sum), rows.nats.map(len))


def perplexity_change(rows: pd.DataFrame, reference: pd.DataFrame, equal_length: bool) -> Estimate:
    """Relative to the `reference` rows, paired by item.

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
    """Perplexity and the stop probability appear if the comparison was scored."""
    columns = {"Repeated 4-grams": lambda group: f"{mean(group.repetition):.1%}"}
    if "nats" in rows:
        columns["P(stop)"] = lambda group: f"{mean(group.plain_stop_probability):.2f}"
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


def cost_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Tokens for each word delivered. Discarded forks are among the generated tokens."""

    def per_word(column: str) -> Callable[[pd.DataFrame], str]:
        return lambda group: f"{bootstrap(np.divide, group[column], group.words):.2f}"

    return table_by_method(
        rows, {"Generated": per_word("generated_tokens"), "Inserted": per_word("inserted_tokens")}
    )


def reading_table(rows: pd.DataFrame) -> pd.DataFrame:
    return table_by_method(
        rows,
        {
            "Finished": lambda group: f"{proportion(group.finished):.0%}",
            "Unpadded": lambda group: f"{proportion(group.unpadded):.0%}",
            "Both": lambda group: f"{proportion(group.finished & group.unpadded):.0%}",
        },
    )
