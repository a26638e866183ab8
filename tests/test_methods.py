"""A run record notices any change to its method."""

import json
import subprocess
import sys

import pytest

from ctg_lib import InputError, Request, Writer
from ctg_lib.io.function_digest import function_digest
from ctg_lib.landing import config
from ctg_lib.runs import run_requests
from tests.models import Scripted

SOURCE = """
WORD = "la"
calls = []

def repeat(times, gap=" "):
    return gap.join(WORD for _ in range(times))

def write(job):
    calls.append(job.prompt in {"a", "b", "c"})
    return repeat(job.target.aim) + "."
"""


def function_from(source):
    exec(source, namespace := {"__name__": "mine"})
    return namespace["write"]


@pytest.fixture
def run(monkeypatch, tmp_path):
    monkeypatch.setattr("ctg_lib.decoding.sources.load_model", lambda *_: Scripted("Rain is wet."))
    path = tmp_path / "run.jsonl"
    return lambda method: run_requests(Writer(method=method, progress=False), [Request("Go.", 3)], path)


@pytest.mark.parametrize(
    ("old", "new"), [('"la"', '"di"'), ('gap=" "', 'gap="-"'), ("(times))", "(times + 1))"), ('"."', '"!"')]
)
def test_a_changed_function_does_not_resume(run, old, new):
    run(function_from(SOURCE))
    with pytest.raises(InputError, match="method_digest"):
        run(function_from(SOURCE.replace(old, new)))


def test_comments_and_other_code_do_not_stop_a_function_from_resuming(run):
    function = function_from(SOURCE)
    moved = function_from(f"# Mine.\nPROMPT = 'Hi'\n{SOURCE}")
    assert [run(own)[0]["text"] for own in (function, function, moved)] == ["la la la."] * 3
    assert (len(function.__globals__["calls"]), len(moved.__globals__["calls"])) == (1, 0)


def test_the_digest_is_the_same_in_another_process():
    script = (
        f"from ctg_lib.io.function_digest import *\n__name__ = 'mine'\n{SOURCE}print(function_digest(write))"
    )
    other = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert other.stdout.strip() == function_digest(function_from(SOURCE))


@pytest.mark.parametrize("method", ["landing", "two-stage-landing"])
def test_a_changed_weight_of_landing_does_not_resume(run, monkeypatch, tmp_path, method):
    run(method)
    header = json.loads((tmp_path / "run.jsonl").read_text().partition("\n")[0])
    assert header["settings"]["method_config"]["landing"]["splice_loss"] == config.SPLICE_LOSS
    monkeypatch.setattr(config, "SPLICE_LOSS", 9)
    with pytest.raises(InputError, match="splice_loss"):
        run(method)
