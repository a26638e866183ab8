"""Methods on benchmarks. Records lie under model/source/, with ROUGE and ratings in measures/ there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import pandas as pd

from ctg_lib.baselines.implicit import Implicit
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sources import find_source
from ctg_lib.errors import InputError, check_whole
from ctg_lib.evaluation.benchmarks import Example, counter_of, folder_name, load_examples
from ctg_lib.io.records import Item, read_record, resume_record, text_digest
from ctg_lib.methods import find_method
from ctg_lib.runs import Run, named, run_all
from ctg_lib.writer import Writer
from ctg_study.length.comparison import load_comparison
from ctg_study.length.judging.judges import Answer, NamedJudge, rate_all, read_ratings
from ctg_study.shared.model_names import model_folder, short_name, size_of
from ctg_study.shared.quality import rouge_l
from ctg_study.shared.records import record_path

_ROUGE, _RATINGS = "measures/rouge.jsonl", "measures/ratings.jsonl"


@dataclass(frozen=True)
class Bench:
    """One model, and how it is run. Every run resumes."""

    model: str
    folder: Path
    device: str = "auto"
    dtype: str = "auto"
    batch_size: int = 8
    seed: int = 0
    command: str = ""
    server: str = ""
    workers: int = 1

    def writer(self, method: str | Method, counter: str = "writer") -> Writer:
        options = {"device": self.device, "dtype": self.dtype, "counter": counter, "server": self.server}
        writer = Writer(self.model, method=method, batch_size=self.batch_size, progress=False, **options)
        if writer.settings["method"] != repr(find_method(method)):  # its rows would bear the wrong name
            raise InputError("this server cannot continue an answer: choose methods such as plain and revise")
        return writer

    def folder_of(self, source: str) -> Path:
        model = find_source(self.model, self.device, self.dtype, self.server).settings["model"]
        return self.folder / model_folder(model) / folder_name(source)

    def write(
        self, methods: Mapping[str, str | Method], sources: Sequence[str], items: int, split: str
    ) -> None:
        """All the sources share one batch, since its last, long texts take most of a small run's time.

        Implicit goes last, so that it can read its budget from MarkerGen's record.
        """
        requests = {source: [one.request for one in _examples(source, items, split)] for source in sources}

        def run(some: Mapping[str, Method]) -> dict[tuple[str, str], list[Item]]:
            runs = {
                (source, name): Run(
                    self.writer(method, counter_of(source)), asked, record_path(self.folder_of(source), name)
                )
                for source, asked in requests.items()
                for name, method in some.items()
            }
            return dict(
                zip(
                    runs,
                    run_all(list(runs.values()), seed=self.seed, command=self.command, workers=self.workers),
                    strict=True,
                )
            )

        found = {name: find_method(method) for name, method in methods.items()}
        written = run({name: method for name, method in found.items() if not isinstance(method, Implicit)})
        costs = {
            (request.prompt, request.target): item["generated_tokens"] + item["inserted_tokens"]
            for source, asked in requests.items()
            for request, item in zip(asked, written.get((source, "markergen"), ()), strict=False)
        }
        run({name: replace(m, costs=costs) for name, m in found.items() if isinstance(m, Implicit)})

    def run(
        self,
        methods: Mapping[str, str | Method],
        source: str,
        items: int,
        split: str = "test",
        judge: NamedJudge | None = None,
    ) -> pd.DataFrame:
        """The rows of these methods on the source's first items, rated if a `judge` is given."""
        self.write(methods, [source], items, split)
        folder, by_id = (
            self.folder_of(source),
            {one.request.id: one for one in _examples(source, items, split)},
        )
        rows = pd.DataFrame(product(methods, by_id), columns=["method", "id"]).merge(load_comparison(folder))
        whole = rows[rows.digest == rows.text.map(text_digest)]  # an abridged text cannot be measured
        answers = [
            Answer(by_id[id].request.prompt, text, id) for id, text in zip(whole.id, whole.text, strict=True)
        ]
        with resume_record(folder / _ROUGE, {}, self.command) as (finished, append):
            done = {item["id"] for item in finished}
            for answer in answers:
                if answer.key not in done and (reference := by_id[answer.id].reference):
                    append({"id": answer.key, "rouge_l": round(rouge_l(answer.text, reference), 4)})
        if judge:
            rate_all(judge, answers, folder / _RATINGS, self.command)
        return _with_measures(rows, folder)


def _examples(source: str, items: int, split: str) -> list[Example]:
    check_whole("items", items)
    requests, references = zip(*load_examples(source, split)[:items], strict=True)
    return list(map(Example, named(requests), references))


def _with_measures(rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
    items = read_record(folder / _ROUGE).items if (folder / _ROUGE).exists() else []
    rows["rouge_l"] = (
        (rows.id + "/" + rows.digest).map({item["id"]: item["rouge_l"] for item in items}).astype(float)
    )
    rows["rating"] = read_ratings(folder / _RATINGS, rows.id, rows.digest)
    tokens = rows.generated_tokens + rows.inserted_tokens
    return rows.assign(model=short_name(folder.parent.name), source=folder.name, tokens=tokens)


def load_benchmarks(folder: Path) -> pd.DataFrame:
    """A row for each model, source, method and item under the folder."""
    folders = sorted(
        {path.parent for path in folder.glob("*/*/*.jsonl")}, key=lambda f: (size_of(f.parent.name), f.name)
    )
    return pd.concat([_with_measures(load_comparison(own), own) for own in folders], ignore_index=True)
