"""On a real Ray of two workers, which the tests start on this machine."""

import os
import signal
from itertools import count, islice
from pathlib import Path

import pandas as pd
import pytest

from ctg_lib import InputError, measure
from ctg_lib.baselines.prompting import Plain
from ctg_lib.io.records import read_record
from ctg_lib.parallel import parallel_map
from ctg_lib.text.attributes import extractor
from ctg_study.length.benchmarks.experiments import LengthBenchmark
from ctg_study.length.runner import Runner

ray = pytest.importorskip("ray")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def two_workers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system, this keeps Ray on loopback
        options = {"num_gpus": 0, "include_dashboard": False, "object_store_memory": 10**8}
        with ray.init("local", num_cpus=2, _node_ip_address="127.0.0.1", **options):
            yield


def test_a_killed_worker_loses_and_doubles_no_item(tiny_folder, tmp_path):
    armed = tmp_path / "armed"

    def fragile(job):
        if job.prompt == "Third." and armed.exists():
            armed.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return (yield from Plain()(job))

    prompts = tmp_path / "prompts.csv"
    prompts.write_text("prompt,words\nFirst.,2\nSecond.,3\nThird.,2\nFourth.,1\nFifth.,2\n")

    def items(workers):
        # One text at a time, since other neighbours in a batch would round differently.
        bench = LengthBenchmark(
            Runner(tiny_folder, "cpu", "float32", batch_size=1, workers=workers), tmp_path / str(workers)
        )
        bench.run({"fragile": fragile}, str(prompts), 5)
        return [
            item | {"seconds": 0}
            for item in read_record(bench.folder_of(str(prompts)) / "fragile.jsonl").items
        ]

    serial = items(1)
    armed.touch()
    assert items(2) == [
        item | {"stop_probability": pytest.approx(item["stop_probability"], rel=1e-3)} for item in serial
    ]
    assert not armed.exists()
    assert len({item["text"] for item in serial}) == 5


def test_attributes_are_the_same_and_in_order(monkeypatch):
    monkeypatch.setattr(extractor, "_BATCH_TEXTS", 2)
    texts, extra = [f"The cat sat{' and sat' * n}." for n in range(7)], {"process": lambda _: os.getpid()}
    apart, together = (measure(texts, extra, workers=workers) for workers in (2, 1))
    assert os.getpid() not in set(apart.process)
    pd.testing.assert_frame_equal(apart.drop(columns="process"), together.drop(columns="process"))


def test_only_a_few_parts_are_taken_ahead():
    parts = count()
    assert list(islice(parallel_map(lambda n: n * n, parts, 2), 4)) == [0, 1, 4, 9]
    assert next(parts) < 20


def test_a_workers_error_reaches_the_user_as_it_was():
    def refuse(_):
        raise InputError("too long")

    with pytest.raises(InputError, match=r"^too long$"):
        list(parallel_map(refuse, [Path()], 2))
