"""MarkerGen with each part changed in turn (the paper's Tables 5 and 6), and stage three on given texts."""

from collections.abc import Callable, Sequence

import pandas as pd

from ctg_lib.baselines.self_counting import SelfMarkers
from ctg_lib.decoding.method import Method
from ctg_lib.editing.markergen_landing import MarkerGen
from ctg_lib.editing.retention import kept_share
from ctg_lib.evaluation.benchmarks import Example
from ctg_lib.evaluation.statistics import Estimate, mean, paired_difference, proportion
from ctg_lib.markergen.markers import Markers
from ctg_lib.request import Request
from ctg_lib.text.counting import count
from ctg_study.length.tables import table_by_method

PIPELINES = {"self-markers": "No tool", "two-stage": "Two stages", "markergen": "Three stages"}
FORMS = {"markergen-number": "[k]", "markergen": "[k words]", "markergen-remaining": "[N − k]"}


def variants(intervals: Sequence[int], forms: Sequence[str]) -> dict[str, Method]:
    """By the name of each one's record. The decaying schedule and the form "words" have no suffix."""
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
    shown = cells.assign(
        cell=[format(Estimate(*row), spec) for row in cells[["value", "low", "high"]].to_numpy()]
    )
    table = shown.pivot(index="x", columns="series", values="cell")
    return table.loc[cells.x.unique(), cells.series.unique()].fillna("").rename_axis(index=None, columns=None)


def form_table(rows: pd.DataFrame) -> pd.DataFrame:
    usual = rows[rows.method == "markergen"]
    cells = {
        label: {
            "n": len(group),
            "Mean error": f"{mean(group.error):.0%}",
            "Against [k words]": f"{paired_difference(group, usual, 'error'):+.0%}" * (name != "markergen"),
            "Rating": f"{mean(group.rating):.1f}",
        }
        for name, label in FORMS.items()
        if len(group := rows[rows.method == name])
    }
    return pd.DataFrame.from_dict(cells, orient="index")


def stage_errors(rows: pd.DataFrame) -> pd.DataFrame:
    """Three-stage rows with one target each: the error after each stage, where a rewrite took place."""
    errors = {}
    for id, stages, aim, error in zip(rows.id, rows.stages, rows.aim, rows.error, strict=True):
        misses = [
            abs(stage["words"] - aim) / aim for stage in stages if stage["name"] in ("draft", "rewrite")
        ]
        if len(misses) > 1:
            errors[id] = {"The draft": misses[0], "The first rewrite": misses[1], "The closest of all": error}
    return pd.DataFrame.from_dict(errors, orient="index")


def rewrite_requests(examples: Sequence[Example]) -> list[Request]:
    """Every other text is to lose a third of its words, and the rest are to gain as many."""
    return [
        Request(text, round(count(text) * (2 / 3, 4 / 3)[place % 2]), request.id, rewrite=True)
        for place, (request, text) in enumerate(examples)
    ]


def rewrite_table(rows: pd.DataFrame, requests: Sequence[Request]) -> pd.DataFrame:
    sources = {request.id: request.prompt for request in requests}
    return table_by_method(
        rows,
        {
            "On target": lambda group: f"{proportion(group.on_target):.0%}",
            "Mean error": lambda group: f"{mean(group.error):.1%}",
            "Content kept": lambda group: (
                f"{mean(list(map(kept_share, group.id.map(sources), group.text))):.0%}"
            ),
        },
    )
