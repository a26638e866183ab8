"""`ctg write --rewrite`, on one text and on many."""

import csv
import json
from pathlib import Path

import pytest

from ctg_lib import Result
from ctg_lib.cli import main

TEXT = "We came in order to see the <b fair. Flags hung from lamp posts. You must not park here.\n"
SHORTER = "We came to see the <b fair. You must not park here."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, editor):
    editor()
    monkeypatch.chdir(tmp_path)
    Path("texts/old").mkdir(parents=True)
    for name in ("note.txt", "texts/a.md", "texts/old/b.txt"):
        Path(name).write_text(TEXT)


def rewrite(*arguments):
    return main(["write", "--words", "12", "--rewrite", *arguments])


def test_a_dropped_sentence_is_named_whatever_the_output(capsys):
    for options in ([], ["--json"], ["--diff"], ["--output", "a.txt"], ["--output", "a.jsonl"]):
        assert rewrite("note.txt", *options) == 0
        assert capsys.readouterr().err == "ctg: dropped: Flags hung from lamp posts.\n"


def test_the_changes_in_json_turn_the_file_into_the_text(capsys):
    rewrite("note.txt", "--json")
    item, text = json.loads(capsys.readouterr().out), TEXT
    for change in reversed(item["changes"]):
        text = text[: change["start"]] + change["new"] + text[change["end"] :]
    assert text == item["text"] == SHORTER
    assert json.loads(json.dumps(Result.from_dict(item).to_dict())) == item and "source" not in item


def test_the_diff_and_the_notebook_show_the_changes_in_place(capsys, editor):
    rewrite("note.txt", "--diff")
    assert (
        capsys.readouterr().out
        == "We came [-in order -]to see the <b fair. [-Flags hung from lamp posts. -]" + TEXT[-24:]
    )
    view = editor().rewrite(TEXT, 12)._repr_html_()
    assert ">Flags hung from lamp posts. </del>" in view and "&lt;b fair" in view


def test_a_kept_phrase_can_make_the_target_unreachable(capsys):
    assert rewrite("note.txt", "--keep", "lamp posts", "--keep", "park") == 1
    assert "has 17 words, target 12: missed" in capsys.readouterr().err


def test_a_folder_is_rewritten_into_another_and_never_over_itself(capsys):
    assert rewrite("texts", "--output", "out/") == 0
    assert [Path("out", name).read_text() for name in ("a.md", "old/b.txt")] == [f"{SHORTER}\n"] * 2
    assert "dropped in old/b.txt: Flags" in capsys.readouterr().err
    Path("out/a.md").write_text("Mine.")
    assert [rewrite("texts", "--output", "out/"), rewrite("texts", "--output", "texts/", "--overwrite")] == [
        2,
        2,
    ]
    assert (Path("out/a.md").read_text(), Path("texts/a.md").read_text()) == ("Mine.", TEXT)


def test_each_row_of_a_table_may_have_its_own_options():
    Path("texts.csv").write_text(f"Essay,words,keep\n{TEXT.strip()},,\n{TEXT.strip()},14,in order to\n")
    assert rewrite("texts.csv", "--column", "Essay", "--output", "out.csv") == 0
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [
            SHORTER,
            SHORTER.replace("to see", "in order to see"),
        ]


def test_a_record_does_not_resume_with_other_options(capsys):
    assert [rewrite("texts", "--output", "run.jsonl", *more) for more in ([], [], ["--edits", "delete"])] == [
        0,
        0,
        2,
    ]
    assert "was written for another" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["write", "Hi", "--words", "5", "--keep", "Hi"], "give one with --rewrite"),
        (["write", "--rewrite", "texts", "--words", "5", "--keep", "moon"], "in none of the texts"),
        (["write", "--rewrite", "note.txt", "--words", "5", "--output", "out/"], "only a folder"),
        (
            ["write", "--rewrite", "note.txt", "--words", "5", "--output", "a.docx", "--method", "revise"],
            "only the default",
        ),
    ],
)
def test_bad_options_get_one_line(capsys, arguments, message):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err
