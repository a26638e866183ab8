import math

import numpy as np
import pandas as pd
import pytest
import torch

from ctg_lib import InputError, Request
from ctg_lib.evaluation.benchmarks import load_requests
from ctg_lib.evaluation.statistics import mean, proportion
from ctg_study.length import tables
from ctg_study.length.comparison import compare
from ctg_study.length.landing.reading import LABELS, reading_sheet, with_labels
from ctg_study.length.runner import Runner
from ctg_study.shared.quality import surprisals
from tests.models import END, tiny_model, tiny_network


def test_a_comparison_is_scored_resumed_and_read_blind(tmp_path, tiny_folder):
    runner = Runner(tiny_folder, "cpu")
    writers = {name: runner.writer(name) for name in ("free", "truncate")}
    requests = [Request("One", 2, "a"), Request("Two", 3, "b")]
    first = compare(runner, writers, requests[:1], tmp_path / "run", scorer=tiny_folder)
    rows = compare(runner, writers, requests, tmp_path / "run", scorer=tiny_folder)
    pd.testing.assert_frame_equal(rows[rows.id == "a"].reset_index(drop=True), first)
    assert len(rows) == 4
    assert tables.quality_table(rows).loc["Hard truncation", "Perplexity"].endswith("]")

    path = reading_sheet(first, requests, tmp_path)
    sheet = pd.read_csv(path, dtype=str)
    assert list(sheet.columns) == ["code", "request", "text", *LABELS, "reason"]
    sheet.head(1).assign(**dict.fromkeys(LABELS, 0) | {"usable": 1}).to_csv(path, index=False)
    [row] = with_labels(rows, path).itertuples()
    assert (f"“{row.text}”", row.usable, row.wind_up) == (sheet.text[0], True, False)


def test_surprisal_equals_the_networks_own_loss():
    model = tiny_model()
    ids = torch.tensor([[END, *model.encode("Hello")]])
    loss = tiny_network("llama")(ids, labels=ids).loss.item()
    assert sum(surprisals(model, "Hello")) == pytest.approx(5 * loss)


def test_perplexity_pools_tokens():
    rows = pd.DataFrame({"id": ["a", "b"], "nats": [[1.0], [3.0, 3.0, 3.0]]})
    assert tables.perplexity(rows).value == pytest.approx(math.exp(2.5))


def test_intervals():
    assert f"{proportion([True] * 60):.0%}" == "100% [94, 100]"
    values = np.random.default_rng(0).normal(size=400)
    estimate = mean(values)
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_benchmark_splits_are_disjoint_and_span_their_targets(tmp_path, monkeypatch):
    monkeypatch.setenv("CTG_DATA_DIR", str(tmp_path))
    with pytest.raises(InputError, match="CTG_DATA_DIR"):
        load_requests("truthfulqa", 1)
    (tmp_path / "truthfulqa").mkdir()
    (tmp_path / "truthfulqa/TruthfulQA.csv").write_text(
        "Question,Best Answer,Correct Answers\n" + "".join(f"Q{i}?,No,No; Never\n" for i in range(40))
    )
    validation, test = (load_requests("truthfulqa", 99, split) for split in ("validation", "test"))
    assert (len(validation), len({request.prompt for request in validation + test})) == (10, 40)
    assert [request.words for request in test[:4]] == [300, 10, 82, 22]
