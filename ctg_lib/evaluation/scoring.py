"""Measuring texts against their targets, whichever system wrote them."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

import pandas as pd

from ctg_lib.errors import InputError
from ctg_lib.evaluation.statistics import Estimate, mean, paired_difference, proportion
from ctg_lib.io.formats import SHEET_SUFFIXES
from ctg_lib.io.inputs import Cells, as_text, is_folder, list_files, read_table
from ctg_lib.io.records import read_header
from ctg_lib.io.request_files import length_in
from ctg_lib.markergen.markers import make_marker_filter
from ctg_lib.text.counting import count, count_characters
from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete
from ctg_lib.text.targets import Target

_MARKER = make_marker_filter("").pattern
_COSTS = ("generated_tokens", "inserted_tokens", "seconds")
_OPTIONAL_COLUMNS = ("id", "prompt", "target", "words", "chars", "target_chars", "counter", *_COSTS)
_METRIC_FORMATS = {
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
    """Measure a text against its target. It is counted again, since a system's own count may be wrong.

    Args:
        text: The text.
        target: Its target in words.
        counter: The name of the word counter.
        chars: Its target in characters, if it has one. The error is the larger of the two.
    """
    words = count(text, counter)
    error = max(
        target.error(words), Target.parse_characters(chars).error(count_characters(text)) if chars else 0
    )
    return {
        "words": words,
        "aim": target.aim,
        "on_target": not error,
        "error": error,
        "complete": is_complete(text),
        "leaked_marker": bool(_MARKER.search(text)),
        "repetition": repeated_share(text),
    }


def _measure_row(cells: Cells, counter: str | None) -> dict[str, Any]:
    """Measure a row of a run record, of a sheet that we exported, or of a user's own table."""
    if cells["text"] is None:
        raise InputError("the text must be text, not null; a failure is an empty text")
    stored = cells.get("unabridged")  # the book's records keep the measures of a text that they cannot quote
    if stored and counter not in (None, cells.get("counter")):
        raise InputError("this text was abridged, and cannot be counted again: leave out --counter")
    if isinstance(cells.get("target"), dict):
        raise InputError("the target is a style, and ctg score compares lengths alone")
    # Beside a target, `words` is the system's own count.
    words = length_in(cells, "target" if "target" in cells else "words")
    chars = length_in(cells, "target_chars") or length_in(cells, "chars") or ""
    if not (words or chars):
        raise InputError("there is no target: fill in a column named target, words or chars")
    target, counter = Target.parse(words or ">0"), counter or as_text(cells, "counter") or "writer"
    return {
        "id": as_text(cells, "id"),
        "target": f"{target} {Target.parse_characters(chars) if chars else ''}",
        "counter": counter,
        **{name: cells.get(name) for name in _COSTS},
        **(stored or measured(as_text(cells, "text"), target, counter, chars)),
    }


def _read_outputs(path: str, counter: str | None, column: str | None, encoding: str | None) -> pd.DataFrame:
    """Read and measure one system's outputs. A row without an id gets its position."""
    convert = partial(_measure_row, counter=counter)
    items = read_table(path, ("text",), convert, optional=_OPTIONAL_COLUMNS, column=column, encoding=encoding)
    ids = [item["id"] or str(number) for number, item in enumerate(items, start=1)]
    rows = pd.DataFrame(items).assign(id=ids, has_ids=any(item["id"] for item in items))
    if rows.id.duplicated().any():
        raise InputError(f"{path} has the id {rows.id[rows.id.duplicated()].iloc[0]!r} twice: keep one row")
    costs = rows[list(_COSTS)].apply(pd.to_numeric, errors="coerce")
    return rows.assign(tokens=costs.generated_tokens + costs.inserted_tokens.fillna(0), seconds=costs.seconds)


def _records_in(folder: str) -> list[str]:
    """List a chapter's records of texts written to a length, without those of scores and ratings."""
    settings = {path: read_header(path).get("settings", {}) for path in list_files(folder)}
    records = [str(path) for path, own in settings.items() if "counter" in own]
    if any(settings.values()) and not records:
        raise InputError(
            f"{folder} has no texts written to a length: for a style, see the chapter's own tables"
        )
    others = [path for path, own in settings.items() if path.suffix in SHEET_SUFFIXES and not own]
    if records and others:
        warnings.warn(f"only the records in {folder} are scored: name {others[0]} to score it", stacklevel=2)
    return records


def _paired_rows(rows: pd.DataFrame, baseline: pd.DataFrame, path: str, baseline_path: str) -> pd.DataFrame:
    """Return the rows that the baseline has too. If either file has no ids, rows are paired by position."""
    if not (rows.has_ids.all() and baseline.has_ids.all()):
        rows = rows.head(len(baseline)).assign(id=baseline.id)
    pairs = rows.merge(baseline, on="id")
    if pairs.empty:
        raise InputError(f"{path} shares no id with {baseline_path}: score them one at a time")
    fixes = {"target": "give both systems the same items", "counter": "choose one with --counter"}
    for key, fix in fixes.items():
        if len(differing := pairs.id[pairs[f"{key}_x"] != pairs[f"{key}_y"]]):
            raise InputError(
                f"item {differing.iloc[0]} has another {key} in {path} than in {baseline_path}: {fix}"
            )
    return rows[rows.id.isin(baseline.id)]


def _as_json(estimate: Estimate) -> dict[str, float | None]:
    """Turn an estimate into a dictionary, with None for NaN, which JSON lacks."""
    return {key: None if pd.isna(value) else value for key, value in estimate._asdict().items()}


def _score(path: str, rows: pd.DataFrame) -> dict[str, Any]:
    estimates = {key: proportion(rows[key]) for key in ("on_target", "complete")}
    estimates |= {key: mean(rows[key]) for key in ("error", "repetition", "tokens", "seconds")}
    known = {key: _as_json(estimate) for key, estimate in estimates.items() if pd.notna(estimate.value)}
    return {"file": path, "n": len(rows)} | known


def score_files(
    paths: Sequence[str],
    counter: str | None = None,
    *,
    column: str | None = None,
    encoding: str | None = None,
) -> list[dict[str, Any]]:
    """Compute each system's metrics with 95% intervals, and its error minus the first's on the same items.

    Args:
        paths: Run records, tables, or chapters' output folders. Each record in a folder is a system. A folder
            may hold several benchmarks, so its records are compared only with a first that has their items.
        counter: The word counter, in place of the one that the rows name.
        column: The column that holds the texts in a user's table, if it is not named text.
        encoding: The encoding of a user's table, if it is not UTF-8.
    """
    scores = []
    baselines: list[tuple[str, pd.DataFrame]] = []
    for source in paths:
        records = _records_in(source) if is_folder(source) else []
        for path in records or [source]:
            rows = _read_outputs(path, counter, column, encoding)
            scores.append(score := _score(path, rows))
            for baseline_path, baseline in baselines:
                with suppress(InputError) if records else nullcontext():
                    pairs = _paired_rows(rows, baseline, path, baseline_path)
                    change = _as_json(paired_difference(pairs, baseline, "error"))
                    score |= {"pairs": len(pairs), "error_change": change, "baseline": baseline_path}
                    break
            else:
                baselines.append((path, rows))
    return scores


def score_table(scores: Sequence[Mapping[str, Any]]) -> str:
    """Format the result of `score_files` as a table, with a column for each system."""

    def cell(value: Any, spec: str) -> str:
        if isinstance(value, dict):
            value = Estimate(*(float("nan") if number is None else number for number in value.values()))
        return format(value, spec)

    columns = [
        {"n": score["n"]}
        | {title: cell(score[key], spec) for key, (title, spec) in _METRIC_FORMATS.items() if key in score}
        for score in scores
    ]
    return pd.DataFrame(columns, [score["file"] for score in scores]).fillna("").T.to_string()
