"""The tables of the chapter on exact landing, from labelled rows. Brackets hold 95% intervals."""

import pandas as pd

from ctg_study.length.tables import table_by_method
from ctg_study.shared.tables import Cell, blank_for, build_table, difference_from, mean_of, ratio_of, share_of

_EXACT_AND_USABLE = {"Exact": share_of("on_target"), "Usable as is": share_of("usable")}
_KINDS = {
    "question": "Questions",
    "summary": "Summaries",
    "story": "Stories",
    "message": "Emails and posts",
    "list": "Lists and descriptions",
}


def _in_points(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(points=100.0 * rows.usable)


def reading_table(rows: pd.DataFrame) -> pd.DataFrame:
    """What the reader found, with a column for each method."""
    rows = _in_points(rows)
    gain = difference_from(rows[rows.method == "plain"], "points", "+.0f")
    columns = _EXACT_AND_USABLE | {
        "… minus the plain prompt's, in points": blank_for("plain", gain),
        "Ends on a stock wind-up": share_of("wind_up"),
        "Talks about itself": share_of("self_talk"),
        "Mean error in length": mean_of("error", ".0%"),
        "Tokens a word": ratio_of("generated_tokens", "words", ".1f"),
    }
    return table_by_method(rows, columns).T


def kind_table(rows: pd.DataFrame) -> pd.DataFrame:
    """The share of each kind of text that is usable, and that says nothing against its request."""
    kinds = rows.id.str.partition("/")[0]
    cells = {"Usable as is": share_of("usable"), "Contradicts nothing": share_of("~contradicts")}
    tables = {label: table_by_method(rows[kinds == kind], cells) for kind, label in _KINDS.items()}
    return pd.concat(tables)


def phrase_table(rows: pd.DataFrame) -> pd.DataFrame:
    """How often the required and banned phrases held, alone and with the length."""
    cells = {"Phrases hold": share_of("has_phrases"), "Exact": share_of("on_target"), "Both": share_of("met")}
    faults = rows.reindex(columns=["phrase_faults"]).phrase_faults  # listed only for a text that has some
    return table_by_method(rows.assign(has_phrases=faults.isna()), cells)


def model_table(models: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each model, on the prompts that all of them wrote for."""
    shared = set.intersection(*(set(rows.id) for rows in models.values()))
    groups = {name: rows[rows.id.isin(shared)] for name, rows in models.items()}
    cells = {"n": len, **_EXACT_AND_USABLE, "Stock ending": share_of("wind_up")}
    return build_table(groups, cells | {"Seconds": mean_of("seconds", ".0f")})


def ablation_table(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each dropped reward. Each cell has the figure with all the rewards, and then without it."""
    full = rows[rows.method == "landing"]
    groups = {
        name: full.merge(own, on="id", suffixes=("", "_dropped"))
        for name, own in rows[rows.method != "landing"].groupby("method")
    }

    def both(column: str, summary: str, spec: str) -> Cell:
        return lambda pairs: " → ".join(
            format(pairs[column + suffix].agg(summary), spec) for suffix in ("", "_dropped")
        )

    columns: dict[str, Cell] = {
        "n": len,
        "Changed": lambda pairs: (pairs.text != pairs.text_dropped).sum(),
        "Met": both("met", "sum", "d"),
        "Usable": both("usable", "sum", "d"),
        "Contradict": both("contradicts", "sum", "d"),
        "P(stop)": both("stop_probability", "mean", ".2f"),
        "Tokens": both("generated_tokens", "mean", ".0f"),
    }
    return build_table(groups, columns)
