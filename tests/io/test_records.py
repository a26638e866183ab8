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
