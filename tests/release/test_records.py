"""Run records from the last release open whole and resume."""

import json
import shlex
from pathlib import Path

import pytest

from ctg_lib import Result
from ctg_lib.cli import main
from ctg_lib.io.records import read_record
from tests.models import Scripted

pytestmark = pytest.mark.parametrize("name", ["landing.jsonl", "markergen.jsonl", "mine.jsonl"])


def test_a_record_opens_with_every_field(name):
    header, *lines = map(json.loads, Path(name).read_bytes().splitlines())
    record = read_record(name)
    assert (record.header, [item["id"] for item in record.items]) == (header, ["sea", "pear"])
    for item, line in zip(record.items, lines, strict=True):
        opened = json.loads(json.dumps(Result.from_dict(item).to_dict()))
        stored = {key: value for key, value in line.items() if key not in ("id", "request")}
        assert {key: opened[key] for key in stored} == stored


def test_its_command_adds_a_new_prompt_and_keeps_the_finished_lines(name, monkeypatch):
    # Only the new prompt meets the model, and the random base would take landing many rounds.
    monkeypatch.setattr("ctg_lib.decoding.sources.load_model", lambda *_: Scripted("Hello to you."))
    before = Path(name).read_bytes()
    with Path("prompts.csv").open("a") as prompts:
        prompts.write("hello,Say hello.,3,,\n")
    main(shlex.split(read_record(name).header["command"])[1:])
    assert Path(name).read_bytes().startswith(before)
    assert [item["id"] for item in read_record(name).items] == ["sea", "pear", "hello"]
