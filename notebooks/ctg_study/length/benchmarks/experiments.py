"""Methods on benchmarks. Records lie under model/source/, with ROUGE and ratings in measures/ there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd

from ctg_lib.baselines.implicit import Implicit
from ctg_lib.decoding.method import Method
from ctg_lib.errors import check_whole
from ctg_lib.evaluation.benchmarks import Example, counter_of, folder_name, load_examples
from ctg_lib.io.records import Item, text_digest
from ctg_lib.methods import find_method
from ctg_lib.runs import named
from ctg_study.length.comparison import load_comparison
from ctg_study.length.judging.judges import Answer, NamedJudge, rate_all, read_ratings
from ctg_study.length.runner import Group, Runner
from ctg_study.shared.model_names import model_folder, short_name, size_of
from ctg_study.shared.quality import rouge_l
from ctg_study.shared.records import fill_record, read_items

_ROUGE, _RATINGS = "measures/rouge.jsonl", "measures/ratings.jsonl"


@dataclass(frozen=True)
class LengthBenchmark:
    """Runs one model's methods on benchmarks, into a folder of records. Every run resumes."""

    runner: Runner
    folder: Path

    def folder_of(self, source: str) -> Path:
        """The folder of this model's records for a source."""
        return self.folder / model_folder(self.runner.source().settings["model"]) / folder_name(source)

    def write(
        self, methods: Mapping[str, str | Method], sources: Sequence[str], items: int, split: str
    ) -> None:
        """Write each method's texts for the first items of each source.

        Implicit goes last, so that it can read its budget from MarkerGen's record.
        """
        requests = {source: [one.request for one in _examples(source, items, split)] for source in sources}

        def groups(some: Mapping[str, Method]) -> Iterator[Group]:
            for source, asked in requests.items():
                writers = {name: self.runner.writer(one, counter_of(source)) for name, one in some.items()}
                yield writers, asked, self.folder_of(source)

        found = {name: find_method(method) for name, method in methods.items()}
        implicit = {name: method for name, method in found.items() if isinstance(method, Implicit)}
        written = self.runner.write(groups({name: found[name] for name in found if name not in implicit}))
        costs = {
            (request.prompt, request.target): item["generated_tokens"] + item["inserted_tokens"]
            for asked, records in zip(requests.values(), written, strict=True)
            for request, item in zip(asked, records.get("markergen", ()), strict=False)
        }
        self.runner.write(groups({name: replace(method, costs=costs) for name, method in implicit.items()}))

    def run(
        self,
        methods: Mapping[str, str | Method],
        source: str,
        items: int,
        split: str = "test",
        judge: NamedJudge | None = None,
    ) -> pd.DataFrame:
        """Write, measure and load the methods' texts for a source's first items, rated by any `judge`."""
        self.write(methods, [source], items, split)
        folder, command = self.folder_of(source), self.runner.command
        by_id = {one.request.id: one for one in _examples(source, items, split)}
        rows = pd.DataFrame(product(methods, by_id), columns=["method", "id"]).merge(load_comparison(folder))
        whole = rows[rows.digest == rows.text.map(text_digest)]  # an abridged text cannot be measured
        answers = [Answer(by_id[row.id].request.prompt, row.text, row.id) for row in whole.itertuples()]

        def rouge(answer: Answer) -> Item:
            return {"rouge_l": round(rouge_l(answer.text, by_id[answer.id].reference), 4)}

        tasks = [({"id": one.key}, one) for one in dict.fromkeys(answers) if by_id[one.id].reference]
        fill_record(folder / _ROUGE, {}, command, tasks, partial(map, rouge))
        if judge:
            rate_all(judge, answers, folder / _RATINGS, command)
        return _with_measures(rows, folder)


def _examples(source: str, items: int, split: str) -> list[Example]:
    check_whole("items", items)
    requests, references = zip(*load_examples(source, split)[:items], strict=True)
    return list(map(Example, named(requests), references))


def _with_measures(rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
    rouge = {item["id"]: item["rouge_l"] for item in read_items(folder / _ROUGE)}
    return rows.assign(
        rouge_l=(rows.id + "/" + rows.digest).map(rouge).astype(float),
        rating=read_ratings(folder / _RATINGS, rows.id, rows.digest),
        model=short_name(folder.parent.name),
        source=folder.name,
        tokens=rows.generated_tokens + rows.inserted_tokens,
    )


def load_benchmarks(folder: Path) -> pd.DataFrame:
    """Load every record under a folder, with a row for each model, source, method and item."""
    folders = sorted(
        {path.parent for path in folder.glob("*/*/*.jsonl")}, key=lambda f: (size_of(f.parent.name), f.name)
    )
    return pd.concat([_with_measures(load_comparison(own), own) for own in folders], ignore_index=True)
