"""The diagnosis chapter's tables, and the rows behind its figures."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from ctg_lib.evaluation.statistics import mean, proportion
from ctg_study.length.diagnosis.error_analysis import Diagnosis, load_diagnoses, relative_error
from ctg_study.length.diagnosis.recounting import IMPLICIT
from ctg_study.length.judging.length_bias import corrected
from ctg_study.length.tables import SOURCES
from ctg_study.shared.tables import (
    build_table,
    mean_of,
    share_of,
)

type Diagnoses = Mapping[str, Diagnosis]


def estimates_by_source(
    folder: Path, measure: Callable[[Diagnosis], Mapping[str, pd.Series]]
) -> pd.DataFrame:
    """Rows for `plots.estimates`: a panel for each source, and a series for each model."""
    sources = sorted({path.name for path in folder.glob("*/*")}, reverse=True)
    return pd.DataFrame(
        {"panel": SOURCES.get(source, source), "series": model, "x": x, **mean(values.dropna())._asdict()}
        for source in sources
        for model, diagnosis in load_diagnoses(folder, source).items()
        for x, values in measure(diagnosis).items()
    )


def miscounts(diagnosis: Diagnosis, unit: str) -> dict[str, pd.Series]:
    """The errors in counting a unit, by interval."""
    return {str(n or "implicit"): diagnosis.miscount(unit, n) for n in (*diagnosis.intervals, IMPLICIT)}


def counting_table(diagnosis: Diagnosis) -> pd.DataFrame:
    """Every probe's error, with the replies that gave no count and those that never stopped."""
    counts = diagnosis.counts.assign(error=lambda rows: relative_error(rows.said, rows.true))
    groups = {
        f"{unit.title()}s, {f'every {interval}' if interval else 'implicit'}": rows
        for (unit, interval), rows in counts.groupby(["unit", "interval"], sort=False)
    }
    failures = {"No count": share_of("error.isna()"), "Ran on": share_of("ran_on")}
    return build_table(groups, {"n": len, "Error": mean_of("error", ".0%"), **failures})


def _by_model(diagnoses: Diagnoses, cells: Callable[[Diagnosis], Mapping[str, object]]) -> pd.DataFrame:
    """A table with a column for each model, whose rows may depend on the intervals that it ran."""
    return pd.DataFrame({model: {"n": len(d.written("plain")), **cells(d)} for model, d in diagnoses.items()})


def identifying_table(diagnoses: Diagnoses) -> pd.DataFrame:
    """The identifying errors less the control's, and how often a count never stopped."""

    def cells(d: Diagnosis) -> Iterator[tuple[str, str]]:
        for unit in ("word", "token"):
            yield f"{unit.title()}s, corrected", f"{mean(d.identifying(unit).dropna()):+.0%}"
        for unit in ("word", "token", "letter"):
            yield f"Ran on, {unit}s", f"{proportion(d.probe(unit, 1).ran_on):.0%}"

    return _by_model(diagnoses, lambda d: dict(cells(d)))


def failure_table(diagnoses: Diagnoses) -> pd.DataFrame:
    """How often there was no number to read."""

    def cells(d: Diagnosis) -> dict[str, str]:
        errors = {f"Counting words, interval {n}": d.miscount("word", n) for n in d.intervals}
        errors |= {"Counting words, implicit": d.miscount("word", IMPLICIT), "Planning": d.planning()}
        errors |= {f"Aligning, interval {n}": d.aligning(n) for n in d.intervals}
        return {name: f"{proportion(values.isna()):.0%}" for name, values in errors.items()}

    return _by_model(diagnoses, cells)


def planning_table(diagnoses: Diagnoses) -> pd.DataFrame:
    """The paper's Table 1: how good the plans are, and what writing to a plan changes."""

    def cells(d: Diagnosis) -> dict[str, str]:
        planned, direct = d.written("planned"), d.written("plain")
        both = pd.concat([planned, direct]).reset_index()
        fair = both.assign(rating=corrected(both)).pivot(index="id", columns="method", values="rating")
        return {
            "Planning error": f"{mean(d.planning().dropna()):.0%}",
            "Plan quality": f"{mean(planned.plan_rating.dropna()):.1f}",
            "Change in error": f"{mean(planned.error - direct.error):+.0%}",
            "Change in quality": f"{mean((fair.planned - fair.plain).dropna()):+.2f}",
        }

    return _by_model(diagnoses, cells)


def share_tables(diagnoses: Diagnoses) -> dict[str, pd.DataFrame]:
    """For each model, the error at each interval divided among its four causes."""
    return {
        model: pd.DataFrame([d.shares(n) for n in d.intervals], d.intervals).fillna(0)
        for model, d in diagnoses.items()
    }


def residual_table(diagnoses: Diagnoses) -> pd.DataFrame:
    """The error that MarkerGen leaves, beside the plain prompt's."""
    columns = {
        "n": lambda d: len(d.written("plain")),
        "Plain prompt": lambda d: f"{mean(d.written('plain').error):.0%}",
        "MarkerGen": lambda d: f"{mean(d.residual().error):.0%}",
        "MarkerGen, from stopping early": lambda d: f"{mean(d.residual().early):.0%}",
        "MarkerGen, from running over": lambda d: f"{mean(d.residual().late):.0%}",
    }
    return build_table(diagnoses, columns).T
