"""The paper's eqs. 1 to 7, from a diagnosis's records. An error is a fraction, or NaN for no count."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ctg_lib.io.records import read_record, text_digest
from ctg_lib.markergen.planning import planned_words
from ctg_study.length.comparison import load_comparison
from ctg_study.length.diagnosis.experiments import COUNTING, RATINGS, WRITING, plan_of
from ctg_study.length.diagnosis.recounting import IMPLICIT, last_marker
from ctg_study.length.judging.judges import read_ratings
from ctg_study.shared.model_names import short_name, size_of


def relative_error(found: pd.Series, right: pd.Series) -> pd.Series:
    """The miss as a share of the right value, which is the form of eqs. 1, 2, 4, 5 and 6."""
    return (found.astype(float) - right).abs() / right


def contributions(total: float, parts: Mapping[str, float]) -> dict[str, float]:
    """Eq. 7: `total`, shared in proportion to the parts. Eq. 3 can make one negative, which counts as 0."""
    sizes = {name: max(size, 0.0) for name, size in parts.items()}
    whole = sum(sizes.values())
    if not whole > 0:  # all are 0, or one could not be measured
        return dict.fromkeys(sizes, 0.0) | {"Unattributed": total}
    return {name: total * size / whole for name, size in sizes.items()}


def _written(folder: Path) -> pd.DataFrame:
    rows = load_comparison(folder / WRITING)
    rows["plan"] = rows.stages.map(plan_of)
    rated = {"rating": rows.digest, "plan_rating": rows.plan.map(text_digest)}
    return rows.assign(
        **{name: read_ratings(folder / RATINGS, rows.id, digests) for name, digests in rated.items()}
    )


class Diagnosis:
    """One model's errors on one or more sources. Each error has a value for every item, by id."""

    def __init__(self, folders: Collection[Path]) -> None:
        def by_item(read: Callable[[Path], pd.DataFrame]) -> pd.DataFrame:
            rows = pd.concat(read(folder).assign(source=folder.name) for folder in folders)
            return rows.assign(id=rows.source + "/" + rows.id)  # two users' files may both count from 1

        counts = by_item(lambda folder: pd.DataFrame(read_record(folder / COUNTING).items))
        self.counts = counts.drop_duplicates(["unit", "interval", "id"], keep="last").set_index("id")
        self.texts = by_item(_written).set_index("id")
        self.intervals: list[int] = sorted({*self.counts.interval} - {IMPLICIT})

    def probe(self, unit: str, interval: int) -> pd.DataFrame:
        """The counting record's rows for one probe."""
        return self.counts[(self.counts.unit == unit) & (self.counts.interval == interval)]

    def written(self, method: str) -> pd.DataFrame:
        """The texts that one method wrote."""
        return self.texts[self.texts.method == method]

    def miscount(self, unit: str, interval: int) -> pd.Series:
        """The error in counting a given text: eq. 2, which at interval 1 is eq. 1."""
        rows = self.probe(unit, interval)
        return relative_error(rows.said, rows.true)

    def identifying(self, unit: str) -> pd.Series:
        """The identifying error (eq. 1), less the letter control's."""
        return self.miscount(unit, 1) - self.miscount("letter", 1)

    def counting(self, interval: int) -> pd.Series:
        """The counting error (eq. 3). It subtracts the raw eq. 1, so that it is 0 at interval 1."""
        return self.miscount("word", interval) - self.miscount("word", 1)

    def planning(self) -> pd.Series:
        """The planning error (eq. 4)."""
        rows = self.written("planned")
        return relative_error(rows.plan.map(planned_words), rows.aim)

    def aligning(self, interval: int) -> pd.Series:
        """The aligning error (eq. 5), for which the model's own last marker is the length it believes in."""
        rows = self.written(f"self-markers-{interval}")
        believed = rows.markers.map(lambda markers: last_marker("".join(label for _, label, _ in markers)))
        return relative_error(believed, rows.aim)

    def shares(self, interval: int) -> dict[str, float]:
        """The total error at an interval, divided among the four causes (eq. 7)."""
        parts = {
            "Identifying": self.miscount("word", 1),
            "Counting": self.counting(interval),
            "Planning": self.planning(),
            "Aligning": self.aligning(interval),
        }
        total = self.written(f"self-markers-{interval}").error.mean()  # eq. 6
        return contributions(total, {name: errors.mean() for name, errors in parts.items()})

    def residual(self) -> pd.DataFrame:
        """MarkerGen's error, split by its sign. The tool's count is true, so all of it is aligning error."""
        rows = self.written("markergen")
        early = np.where(rows.words < rows.aim, rows.error, 0.0)
        return pd.DataFrame({"error": rows.error, "early": early, "late": rows.error - early})


def load_diagnoses(folder: Path, source: str = "*") -> dict[str, Diagnosis]:
    """Load each model's diagnosis, smallest first, pooling the sources that match."""
    models = {
        model.name: sorted(path.parent for path in model.glob(f"{source}/{COUNTING}"))
        for model in folder.iterdir()
    }
    return {short_name(name): Diagnosis(models[name]) for name in sorted(models, key=size_of) if models[name]}
