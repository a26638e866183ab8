import os
import subprocess
import sys

import pytest

from ctg_lib import InputError, Request, Writer
from ctg_lib.io.records import read_record, resume_record
from ctg_lib.runs import run_requests

ITEMS = [{"id": str(i), "text": "naïve\u2028🦜\n"} for i in range(3)]


def fill(path, settings=None):
    with resume_record(path, settings or {"seed": 0}, "test") as (finished, append):
        for item in ITEMS[len(finished) :]:
            append(item)


def test_a_record_cut_at_any_byte_resumes_whole(tmp_path):
    path = tmp_path / "run.jsonl"
    fill(path)
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        fill(path)
        assert read_record(path).items == ITEMS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: b"my notes", "not a run record"),
        (lambda record: record.replace(b'"seed": 0', b'"seed": 1'), "run with seed 1, not 0"),
        (lambda record: record.replace(b'"version": 1', b'"version": 2'), "later release"),
        (lambda record: record.replace(b'{"id": "1"', b"{"), "line 3"),
    ],
)
def test_a_refusal_leaves_the_file_alone(tmp_path, change, message):
    path = tmp_path / "run.jsonl"
    fill(path)
    path.write_bytes(before := change(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        fill(path)
    assert path.read_bytes() == before


def test_two_runs_cannot_share_a_record(tmp_path):
    with resume_record(tmp_path / "run.jsonl", {}, ""), pytest.raises(InputError, match="another run"):
        fill(tmp_path / "run.jsonl")


def test_changed_or_repeated_items_are_refused(tmp_path, tiny_folder):
    writer, path = Writer(tiny_folder, method="truncate"), tmp_path / "run.jsonl"
    run_requests(writer, [Request("Hi", 2)], path)
    with pytest.raises(InputError, match="another prompt"):
        run_requests(writer, [Request("Bye", 2)], path)
    with pytest.raises(InputError, match="used twice"):
        run_requests(writer, [Request("Hi", 2, id="a")] * 2, path)


def test_a_record_does_not_change_the_texts(tmp_path, tiny_folder):
    writer, requests = Writer(tiny_folder, method="truncate"), [Request("Hi", 2)] * 2
    recorded = run_requests(writer, requests, tmp_path / "run.jsonl", seed=3)
    assert [item["text"] for item in recorded] == [
        result.text for result in writer.write_many(requests, seed=3)
    ]


def test_the_lock_holds_under_another_name_and_temporary_folder_and_leaves_nothing(tmp_path):
    path, link, other = tmp_path / "run.jsonl", tmp_path / "link.jsonl", tmp_path / "other"
    fill(path)
    link.hardlink_to(path)
    other.mkdir()
    program = (
        "import pathlib, sys; from ctg_lib.io.records import resume_record\n"
        "with resume_record(pathlib.Path(sys.argv[1]), {'seed': 0}, ''): print(flush=True); input()"
    )
    command, environment = [sys.executable, "-c", program, link], os.environ | {"TMPDIR": str(other)}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(InputError, match="another run"):
            fill(path)
        holder.kill()
    fill(path)
    assert set(tmp_path.rglob("*")) == {path, link, other}


def test_opening_a_record_changes_nothing_even_if_it_is_read_only(tmp_path):
    path = tmp_path / "run.jsonl"
    with resume_record(path, {}, ""):
        assert read_record(path).items == []
    assert not path.exists()
    fill(path)
    path.chmod(0o444)
    before = path.stat().st_mtime_ns
    with resume_record(path, {"seed": 0}, "") as (finished, _):
        assert finished == ITEMS
    assert path.stat().st_mtime_ns == before


def test_a_newer_setting_passes_and_a_changed_one_is_named_alone(tmp_path):
    config = {f"weight_{n}": n for n in range(60)} | {"sizes": (1, 2)}
    fill(tmp_path / "old.jsonl", {"seed": 0})
    fill(tmp_path / "old.jsonl", {"seed": 0, "method_config": config})
    for _ in range(2):
        fill(tmp_path / "new.jsonl", {"seed": 0, "method_config": config})
    with pytest.raises(InputError, match=r"run with method_config\.weight_41 41, not 0\.5: use"):
        fill(tmp_path / "new.jsonl", {"seed": 0, "method_config": config | {"weight_41": 0.5}})
    with pytest.raises(InputError, match="run with method_config") as error:
        fill(tmp_path / "new.jsonl", {"seed": 0})
    assert len(str(error.value).replace(str(tmp_path), "")) < 300


def test_an_experiment_keeps_an_empty_text_as_its_result(tmp_path, tiny_folder):
    answers = ["", "Late."]
    writer, path = Writer(tiny_folder, method=lambda job: answers.pop(0)), tmp_path / "run.jsonl"
    for _ in range(2):
        [item] = run_requests(writer, [Request("Hi", 1)], path)
        assert (item["text"], item["met"], answers) == ("", False, ["Late."])
