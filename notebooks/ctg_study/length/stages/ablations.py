"""MarkerGen with each part changed in turn (the paper's Tables 5 and 6), and stage three on given texts."""

from collections.abc import Callable, Sequence

import pandas as pd

from ctg_lib.baselines.self_counting import SelfMarkers
from ctg_lib.decoding.method import Method
from ctg_lib.editing.three_stages import MarkerGen
from ctg_lib.evaluation.benchmarks import Example
from ctg_lib.evaluation.statistics import Estimate
from ctg_lib.markergen.markers import Markers
from ctg_lib.request import Request
from ctg_lib.text.counting import count
from ctg_study.shared.tables import (
    blank_for,
    build_table,
    difference_from,
    mean_of,
)

PIPELINES = {"self-markers": "No tool", "two-stage": "Two stages", "markergen": "Three stages"}
FORMS = {"markergen-number": "[k]", "markergen": "[k words]", "markergen-remaining": "[N − k]"}


def variants(intervals: Sequence[int], forms: Sequence[str]) -> dict[str, Method]:
    """The methods to compare, by record name. The decaying schedule and the form "words" have no suffix."""
    methods: dict[str, Method] = {"markergen": MarkerGen(), "two-stage": MarkerGen(stages=2)}
    methods |= {
        f"markergen-{form}": MarkerGen(markers=Markers(form=form)) for form in forms if form != "words"
    }
    for interval in intervals:
        methods[f"markergen-{interval}"] = MarkerGen(markers=Markers(interval))
        methods[f"two-stage-{interval}"] = MarkerGen(stages=2, markers=Markers(interval))
        methods[f"self-markers-{interval}"] = SelfMarkers(interval)
    return methods


def by_schedule(rows: pd.DataFrame, measure: Callable[[pd.DataFrame], Estimate]) -> pd.DataFrame:
    """Rows for `plots.estimates`: each pipeline at each interval, and last at the decaying schedule."""
    intervals = sorted(set(rows.method.str.extract(r"-(\d+)$")[0].dropna().astype(int)))
    suffixes = {**{str(interval): f"-{interval}" for interval in intervals}, "decaying": ""}
    return pd.DataFrame(
        {"panel": "", "series": label, "x": x, **measure(group)._asdict()}
        for x, suffix in suffixes.items()
        for name, label in PIPELINES.items()
        if (name, x) != ("self-markers", "decaying") and len(group := rows[rows.method == name + suffix])
    )


def schedule_table(cells: pd.DataFrame, spec: str) -> pd.DataFrame:
    """The paper's Table 5: the estimates of `by_schedule`, with a column for each pipeline."""
    shown = cells.assign(
        cell=[format(Estimate(*row), spec) for row in cells[["value", "low", "high"]].to_numpy()]
    )
    table = shown.pivot(index="x", columns="series", values="cell")
    return table.loc[cells.x.unique(), cells.series.unique()].fillna("").rename_axis(index=None, columns=None)


def form_table(rows: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 6: three stages under each form of marker."""
    usual = rows[rows.method == "markergen"]
    columns = {
        "Mean error": mean_of("error", ".0%"),
        "Against [k words]": blank_for("markergen", difference_from(usual, "error", "+.0%")),
        "Rating": mean_of("rating", ".1f"),
    }
    groups = {label: group for name, label in FORMS.items() if len(group := rows[rows.method == name])}
    return build_table(groups, {"n": len, **columns})


def stage_errors(rows: pd.DataFrame) -> pd.DataFrame:
    """The error after each stage, for the three-stage rows in which a rewrite took place."""
    errors = {}
    for id, stages, aim, error in zip(rows.id, rows.stages, rows.aim, rows.error, strict=True):
        misses = [
            abs(stage["words"] - aim) / aim for stage in stages if stage["name"] in ("draft", "rewrite")
        ]
        if len(misses) > 1:
            errors[id] = {"The draft": misses[0], "The first rewrite": misses[1], "The closest of all": error}
    return pd.DataFrame.from_dict(errors, orient="index")


def rewrite_requests(examples: Sequence[Example]) -> list[Request]:
    """Requests that shorten every other text by a third, and lengthen the rest by as much."""
    return [
        Request(text, round(count(text) * (2 / 3, 4 / 3)[index % 2]), request.id, rewrite=True)
        for index, (request, text) in enumerate(examples)
    ]
