"""Reading a control study. A reference is used at every count, so intervals resample references."""

from collections.abc import Collection, Mapping
from copy import copy
from pathlib import Path

import numpy as np
import pandas as pd

from ctg_lib.evaluation.statistics import Estimate, bootstrap, correlation, mean
from ctg_lib.io.records import read_record
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.repetition import new_ngrams
from ctg_study.shared.records import read_items, record_path
from ctg_study.style.experiments import REFERENCES, SCORES, TIMES

_FEW = 5  # attributes in an everyday request


def _with_scores(rows: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Add each text's total surprisal and its number of tokens, or NaN if it was not scored."""
    scores = {item["id"]: item for item in read_items(path)}
    return rows.assign(
        **{key: [scores.get(id, {}).get(key, np.nan) for id in rows.id] for key in ("nats", "tokens")}
    )


class SystemResults:
    """One system's record. `rows` has a row for each text, as `targets` and `achieved` do.

    If `only` holds the ids of some references, the requests made from the others are left out.
    """

    def __init__(self, folder: str | Path, name: str, only: Collection[str] | None = None) -> None:
        record, known = (read_record(record_path(Path(folder), stem)) for stem in (name, REFERENCES))
        self.folder = Path(folder)
        self.header, self.scaler = record.header, Scaler(**known.header["settings"]["scaler"])
        items = [item for item in record.items if only is None or item["id"].partition("/")[0] in only]
        rows = _with_scores(pd.DataFrame(items), record_path(Path(folder, SCORES), name))
        self._times = record_path(Path(folder, TIMES), name)
        rows["reference"], rows["count"] = rows.id.str.split("/").str[0], rows.target.map(len)
        references = pd.DataFrame(known.items)
        references = _with_scores(references, record_path(self.folder / SCORES, REFERENCES))
        self.references = references[references.id.isin(rows.reference)].set_index("id")
        self.targets, self.achieved = (
            pd.DataFrame(list(rows[column]), columns=self.scaler.names, dtype=float)
            for column in ("target", "achieved")
        )
        self._typical = pd.DataFrame([known.header["settings"]["typical"]])
        self.rows = self._with_errors(rows)

    def _with_errors(self, rows: pd.DataFrame) -> pd.DataFrame:
        errors = {
            "error": self.scaler.squared_errors(self.targets, self.achieved),
            "plain_error": self.scaler.squared_errors(self.targets, self.achieved, floor=False),
            "typical_error": self.scaler.squared_errors(self.targets, self._typical),
            "shuffled_error": self._shuffled_errors(rows.reference),
        }
        return rows.assign(**{name: np.nanmean(table, axis=1) for name, table in errors.items()})

    def typical_text(self) -> "SystemResults":
        """The errors of answering the same requests with one typical text, for a study that did not run it.

        The references' record holds that text's attributes but not its words, so it has no fluency.
        """
        baseline = copy(self)
        baseline.achieved = self.targets.mask(self.targets.notna(), self._typical.iloc[0], axis=1)
        baseline.rows = baseline._with_errors(self.rows.assign(text="", nats=np.nan, tokens=np.nan))
        return baseline

    def _shuffled_errors(self, own: pd.Series) -> np.ndarray:
        """Each text's squared errors against every other reference's values: the mean over all shuffles."""
        values = pd.DataFrame(list(self.references.attributes), self.references.index)
        centre, errors = values.mean().to_frame().T, self.scaler.squared_errors
        against_all = len(values) * errors(centre, self.achieved) + errors(centre, values).sum(axis=0)
        return (against_all - errors(values.loc[own], self.achieved)) / (len(values) - 1)

    def at(self, count: int | None) -> pd.DataFrame:
        """The rows with that many attributes set, or all of them."""
        return self.rows if count is None else self.rows[self.rows["count"] == count]

    def _by_reference(self, count: int | None = None) -> pd.DataFrame:
        return self.at(count).groupby("reference").mean(numeric_only=True)

    def error(self, column: str = "error", count: int | None = None) -> Estimate:
        """MSE at one count of attributes, or averaged over the counts."""
        return mean(self._by_reference(count)[column])

    def error_gaps(self, other: "SystemResults", count: int | None = None) -> pd.Series:
        """This system's MSE minus the other's, for each reference, on the requests that both answered."""
        pairs = self.at(count).merge(other.rows[["id", "error"]], on="id")
        return (pairs.error_x - pairs.error_y).groupby(pairs.reference).mean()

    def error_against(self, other: "SystemResults", count: int | None = None) -> Estimate:
        """This system's MSE minus the other's, paired by request."""
        return mean(self.error_gaps(other, count))

    def relative_mse(self, count: int | None = None) -> Estimate:
        """The MSE over the MSE against shuffled targets: 1 is no control, and 0 is perfect control."""
        rows = self._by_reference(count)
        return bootstrap(np.divide, rows.error, rows.shuffled_error)

    def all_met(self, most: int) -> pd.Series:
        """Whether every target was met, for each request of at most that many attributes."""
        misses = self.scaler.misses(self.targets, self.achieved).any(axis=1)
        return pd.Series(~misses)[self.rows["count"] <= most]

    def exact_words(self) -> pd.Series:
        """Whether the word count was met, for each request of a few attributes that set it."""
        asked = self.targets.total_words.notna() & (self.rows["count"] <= _FEW)
        return (self.targets.total_words == self.achieved.total_words)[asked]

    def perplexity(self, of_references: bool = False, count: int | None = None) -> Estimate:
        """The perplexity of its texts, or of the references. It is NaN unless all of them were scored."""
        if (self.references if of_references else self.at(count)).nats.isna().any():
            return mean([])
        rows = self.references if of_references else self._by_reference(count)
        return bootstrap(lambda nats, tokens: np.exp(nats / tokens), rows.nats, rows.tokens)

    def milliseconds_a_word(self) -> Estimate:
        """The time for each word delivered, discarded candidates and measuring included.

        It is not for each token, since the systems' tokenizers differ. A text with no word counts as one,
        or a resample of only such texts would divide by zero.
        """
        times = read_items(self._times)
        words = [max(item["words"], 1) for item in times]
        return bootstrap(np.divide, [1000 * item["seconds"] for item in times], words)

    def absolute_errors(self, attribute: str, count: int | None = None) -> pd.Series:
        """An attribute's absolute error in its own units, for each reference that was asked for it."""
        misses = (self.achieved[attribute] - self.targets[attribute]).abs()
        return misses.groupby(self.at(count).reference).mean().dropna()

    def relative_distinct_2(self) -> Estimate:
        """Distinct-2, the share of bigrams that are distinct, over the references' distinct-2.

        It falls with the number of texts, so it is taken at each count, where there are equally many.
        """
        totals = [np.sum(new_ngrams(texts, 2), axis=0) for _, texts in self.rows.groupby("count").text]
        theirs = self.references.new_bigrams.sum() / self.references.bigrams.sum()
        return mean([new / max(total, 1) / theirs for new, total in totals])

    def by_attribute(self) -> pd.DataFrame:
        """Each attribute's errors, and the correlation of target and achieved, over the requests for it."""
        squares = pd.DataFrame(
            self.scaler.squared_errors(self.targets, self.achieved), columns=self.scaler.names
        )
        table = {}
        for name in self.scaler.names:
            target, achieved = self.targets[name].dropna(), self.achieved[name].dropna()
            table[name] = {
                "n": len(target),
                "absolute_error": (achieved - target).abs().mean(),
                "squared_error": squares[name].mean(),
                **correlation(target, achieved)._asdict(),
            }
        return pd.DataFrame.from_dict(table, orient="index")


def commands(systems: Mapping[str, SystemResults]) -> str:
    """Markdown that says how the systems' records were made."""
    headers = [system.header for system in systems.values()]
    lines = "\n".join(dict.fromkeys(header["command"] for header in headers))
    made = f"in {headers[0]['settings']['dtype']} ({headers[0]['hardware']['processor']})"
    return f"**Recorded** {made}, by:\n\n```sh\n{lines}\n```"
