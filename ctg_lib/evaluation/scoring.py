"""Measuring texts against their targets, whichever system wrote them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ctg_lib.errors import InputError
from ctg_lib.evaluation.statistics import Estimate, mean, paired_difference, proportion
from ctg_lib.io.inputs import Cells, as_text, read_table
from ctg_lib.markergen.markers import make_marker_filter
from ctg_lib.text.counting import count
from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete
from ctg_lib.text.targets import Target

_MARKER = make_marker_filter("").pattern
_COLUMNS = {
    "error": ("Mean error", ".1%"),
    "on_target": ("On target", ".0%"),
    "complete": ("Ends a sentence", ".0%"),
    "repetition": ("Repeated 4-grams", ".1%"),
    "tokens": ("Tokens", ".0f"),
    "seconds": ("Seconds", ".1f"),
    "error_change": ("Error minus the first's", "+.1%"),
    "pairs": ("Pairs", "d"),
}


def measured(text: str, target: Target, counter: str, chars: str = "") -> dict[str, Any]:
    """Afresh from the text: a system's own count is not believed."""
    words = count(text, counter)
    error = max(target.error(words), Target.parse_characters(chars).error(len(text)) if chars else 0)
    return {
        "words": words,
        "aim": target.aim,
        "on_target": not error,
        "error": error,
        "complete": is_complete(text),
        "leaked_marker": bool(_MARKER.search(text)),
        "repetition": repeated_share(text),
    }


def _read(path: str, counter: str | None) -> pd.DataFrame:
    def row(cells: Cells) -> dict[str, Any]:
        if cells["text"] is None:
            raise InputError("the text must be text, not null; a failure is an empty text")
        if cells.get("unabridged"):
            raise InputError(
                "this text was abridged, and cannot be counted again: rerun the record's command"
            )
        target = Target.parse(cells["target"])
        costs = {key: cells.get(key) for key in ("generated_tokens", "inserted_tokens", "seconds")}
        own = counter or cells.get("counter") or "writer"
        known = {"id": cells.get("id"), "target": str(target), "counter": own, **costs}
        chars = as_text(cells, "chars")
        return known | measured(as_text(cells, "text"), target, own, chars)

    items = read_table(path, ("text", "target"), row)
    ids = [
        str(place if item["id"] in (None, "") else item["id"]) for place, item in enumerate(items, start=1)
    ]
    rows = pd.DataFrame(items).assign(id=ids, is_named=any(item["id"] not in (None, "") for item in items))
    if rows.id.duplicated().any():
        raise InputError(f"{path} has the id {rows.id[rows.id.duplicated()].iloc[0]!r} twice: keep one row")
    costs = rows[["generated_tokens", "inserted_tokens", "seconds"]].apply(pd.to_numeric, errors="coerce")
    return rows.assign(tokens=costs.generated_tokens + costs.inserted_tokens.fillna(0), seconds=costs.seconds)


def _plain(estimate: Estimate) -> dict[str, float | None]:
    """JSON has no NaN."""
    return {key: None if pd.isna(value) else value for key, value in estimate._asdict().items()}


def _paired(rows: pd.DataFrame, first: pd.DataFrame, path: str, first_path: str) -> pd.DataFrame:
    """`rows` under the first file's ids. If either file has none, rows are paired by their place."""
    if not (rows.is_named.all() and first.is_named.all()):
        rows = rows.head(len(first)).assign(id=first.id)
    pairs = rows.merge(first, on="id")
    if pairs.empty:
        raise InputError(f"{path} shares no id with {first_path}: score them one at a time")
    for key, fix in {
        "target": "give both systems the same items",
        "counter": "choose one with --counter",
    }.items():
        if len(differing := pairs.id[pairs[f"{key}_x"] != pairs[f"{key}_y"]]):
            raise InputError(
                f"item {differing.iloc[0]} has another {key} in {path} than in {first_path}: {fix}"
            )
    return rows[rows.id.isin(first.id)]


def score_files(paths: Sequence[str], counter: str | None = None) -> list[dict[str, Any]]:
    """Each file's metrics with 95% intervals, and its error against the first file's on the same ids."""
    files = [_read(path, counter) for path in paths]
    scores = []
    for path, rows in zip(paths, files, strict=True):
        estimates = {key: proportion(rows[key]) for key in ("on_target", "complete")}
        estimates |= {key: mean(rows[key]) for key in ("error", "repetition", "tokens", "seconds")}
        score: dict[str, Any] = {"file": path, "n": len(rows)}
        if rows is not files[0]:
            pairs = _paired(rows, files[0], path, paths[0])
            estimates["error_change"], score["pairs"] = (
                paired_difference(pairs, files[0], "error"),
                len(pairs),
            )
        scores.append(
            score | {key: _plain(value) for key, value in estimates.items() if pd.notna(value.value)}
        )
    return scores


def score_table(scores: Sequence[Mapping[str, Any]]) -> str:
    def cell(value: Any, spec: str) -> str:
        if isinstance(value, dict):
            value = Estimate(*(float("nan") if number is None else number for number in value.values()))
        return format(value, spec)

    columns = [
        {"n": score["n"]}
        | {title: cell(score[key], spec) for key, (title, spec) in _COLUMNS.items() if key in score}
        for score in scores
    ]
    return pd.DataFrame(columns, [score["file"] for score in scores]).fillna("").T.to_string()
