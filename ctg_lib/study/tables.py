"""The book's tables, computed from a comparison's rows. Brackets hold 95% intervals."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from ctg_lib.study.statistics import Estimate, bootstrap, mean, proportion

LABELS = {
    "free": "No length given",
    "plain": "Plain prompt",
    "truncate": "Hard truncation",
    "markers": "Markers alone",
    "landing-markers": "Landing with markers",
    "landing": "Landing",
}


def by_method(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each method's rows under its label, in the book's order."""
    names = dict.fromkeys([*LABELS, *rows.method])
    return {
        LABELS.get(name, name): rows[rows.method == name] for name in names if (rows.method == name).any()
    }


def _table(rows: pd.DataFrame, columns: Mapping[str, Callable[[pd.DataFrame], str]]) -> pd.DataFrame:
    cells = {
        label: {"n": len(group)} | {title: cell(group) for title, cell in columns.items()}
        for label, group in by_method(rows).items()
    }
    return pd.DataFrame.from_dict(cells, orient="index")


def length_table(rows: pd.DataFrame) -> pd.DataFrame:
    return _table(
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
    return bootstrap(lambda nats, tokens: np.exp(nats / tokens), rows.nats, rows.scored_tokens)


def perplexity_change(rows: pd.DataFrame, reference: pd.DataFrame) -> Estimate:
    """Relative to the `reference` rows, paired by item."""
    pairs = rows.merge(reference, on="id", suffixes=("", "_ref"))
    columns = (pairs.nats, pairs.scored_tokens, pairs.nats_ref, pairs.scored_tokens_ref)
    return bootstrap(lambda nats, n, ref_nats, ref_n: np.exp(nats / n - ref_nats / ref_n) - 1, *columns)


def quality_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Perplexity and the stop probability appear if the comparison was scored."""
    columns = {"Repeated 4-grams": lambda group: f"{mean(group.repetition):.1%}"}
    free = rows[rows.method == "free"]
    if "nats" in rows:
        columns["P(stop)"] = lambda group: f"{mean(group.plain_stop_probability):.2f}"
        columns["Perplexity"] = lambda group: f"{perplexity(group):.1f}"
        if len(free):
            columns["Against no length"] = lambda group: (
                "" if group.method.iloc[0] == "free" else f"{perplexity_change(group, free):+.0%}"
            )
    return _table(rows, columns)


def cost_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Tokens for each word delivered. Discarded forks are among the generated tokens."""

    def per_word(column: str) -> Callable[[pd.DataFrame], str]:
        return lambda group: f"{bootstrap(np.divide, group[column], group.words):.2f}"

    return _table(rows, {"Generated": per_word("generated_tokens"), "Inserted": per_word("inserted_tokens")})


def reading_table(rows: pd.DataFrame) -> pd.DataFrame:
    return _table(
        rows,
        {
            "Finished": lambda group: f"{proportion(group.finished):.0%}",
            "Unpadded": lambda group: f"{proportion(group.unpadded):.0%}",
            "Both": lambda group: f"{proportion(group.finished & group.unpadded):.0%}",
        },
    )
