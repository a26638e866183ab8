"""What `ctg write --output` writes, with a model whose answers the test chooses."""

import json
import stat
from pathlib import Path

import pytest

from ctg_lib.cli import main
from ctg_lib.decoding import sources
from ctg_lib.evaluation.scoring import score_files
from ctg_lib.io.inputs import read_texts
from ctg_lib.io.records import read_record
from tests.models import Scripted


@pytest.fixture(autouse=True)
def answers(tmp_path, monkeypatch):
    answers = {"Owls": "They hunt.", "Mice": "They hide."}
    model = Scripted(lambda turns: next(text for topic, text in answers.items() if topic in turns[0]))
    monkeypatch.setattr(sources, "load_model", lambda *_: model)
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("prompt,words\nOwls,2\nMice,2\n")
    return answers


def write(output, *options, source="in.csv"):
    return main(["write", "--method", "plain", "--input", source, "--output", output, *options])


def test_neither_an_input_nor_an_edited_sheet_is_replaced():
    Path("link.csv").hardlink_to("in.csv")
    Path("out.xlsx").write_text("edited")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert [write("in.csv", "--overwrite"), write("link.csv", "--overwrite"), write("out.xlsx")] == [2, 2, 2]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("source", ["out.run.jsonl", "link.jsonl", "folder"])
def test_a_sheets_record_is_never_an_input(source):
    Path("out.run.jsonl").write_text(content := '{"prompt": "Owls", "words": 2}\n')
    Path("folder").mkdir()
    for link in ("link.jsonl", "folder/link.jsonl"):
        Path(link).hardlink_to("out.run.jsonl")
    assert write("out.csv", "--overwrite", source=source) == 0
    assert Path("out.run.jsonl").read_text() == content
    assert read_texts("out.csv") == read_texts("out.csv.run.jsonl") == ["They hunt."]


@pytest.mark.parametrize("first", ["out.csv", "out.run.jsonl"])
def test_each_output_keeps_and_resumes_its_own_record(answers, first):
    assert write(first) == 0
    before = Path("out.run.jsonl").read_bytes()
    answers["Owls"] = "They hoot."
    assert write("out.xlsx", "--overwrite") == 0
    answers.clear()  # so that nothing more can be written
    for output, text in {first: "They hunt.", "out.xlsx": "They hoot."}.items():
        if not output.endswith(".jsonl"):
            Path(output).unlink()
        assert write(output) == 0
        assert read_texts(output)[0] == text
    assert Path("out.run.jsonl").read_bytes() == before


@pytest.mark.parametrize("name", ["out.docx", "out.xls", "out.json", "out.txt"])
def test_a_format_that_cannot_hold_the_texts_is_refused(name):
    assert write(name) == 2
    assert list(Path().iterdir()) == [Path("in.csv")]


def test_a_record_under_any_name_resumes():
    assert write("out.jsonl") == 0
    Path("out.jsonl").rename("out.json")
    assert write("out.json") == 0


def test_one_text_goes_to_a_text_file_and_an_empty_one_replaces_nothing(answers):
    command = ["write", "Owls", "--words", "2", "--method", "plain", "--output", "out.md"]
    assert main(command) == 0
    answers["Owls"] = ""
    assert (main(command), main([*command, "--overwrite"])) == (2, 1)
    assert Path("out.md").read_text() == "They hunt.\n"


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_overwriting_keeps_a_files_mode(name):
    Path(name).touch(0o600)
    assert write(name, "--overwrite") == 0
    assert stat.S_IMODE(Path(name).stat().st_mode) == 0o600


def test_a_miss_is_delivered_and_done_with_status_1(answers, capsys):
    answers["Owls"] = "They hunt at night."
    assert main(["write", "Owls", "--words", "2", "--method", "plain"]) == 1
    assert capsys.readouterr().out == "They hunt at night.\n"
    assert write("out.jsonl") == 1
    answers.clear()
    assert write("out.jsonl") == 1


def test_an_empty_text_counts_as_a_failure_until_a_resumed_run_writes_it(answers):
    answers["Owls"] = ""
    assert write("out.jsonl") == 1
    assert score_files(["out.jsonl"])[0]["on_target"]["value"] == 0.5
    before = Path("out.jsonl").read_bytes()
    assert write("out.jsonl") == 1
    assert Path("out.jsonl").read_bytes() == before
    answers.update(Owls="They hoot.", Mice="Never asked.")
    assert write("out.jsonl") == 0
    assert [item["text"] for item in read_record("out.jsonl").items] == ["They hoot.", "They hide."]
    assert score_files(["out.jsonl"])[0]["on_target"]["value"] == 1


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_a_sheet_scores_as_its_record_does(answers, name):
    answers.update(Owls="- A well-fed owl.", Mice="Far too long for its place.", Bats="")
    rows = [{"prompt": "Owls", "words": "4-5", "chars": 17}, {"prompt": "Mice", "chars": 9}]
    Path("in.json").write_text(json.dumps([*rows, {"prompt": "Bats", "words": 3}]))
    assert write(name, "--counter", "ifeval", source="in.json") == 1
    [sheet], [record] = score_files([name]), score_files(["out.run.jsonl"])
    assert sheet | {"file": ""} == record | {"file": ""}
    assert sheet["on_target"]["value"] == 1 / 3
