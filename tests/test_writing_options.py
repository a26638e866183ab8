"""Required and banned phrases, a system prompt, a source and alternatives, from Python and the command."""

import json

import pandas as pd
import pytest

from ctg_lib import InputError, Request, Result, Writer
from ctg_lib.cli import main
from ctg_lib.decoding import sources
from ctg_lib.runs import fingerprint
from ctg_lib.text.phrases import has_phrase
from tests.models import REAL_MODEL, Scripted


@pytest.fixture
def chats(monkeypatch):
    """What a model that always answers "Tea is hot." was asked."""
    asked = []
    model = Scripted(lambda turns: asked.append(turns) or "Tea is hot.")
    monkeypatch.setattr(sources, "load_model", lambda *_: model)
    return asked


@pytest.mark.parametrize(
    ("text", "phrase", "is_there"),
    [
        ("Have FUN.", "fun", True),
        ("So funny.", "fun", False),
        ("Bo’s green\ntea", "Bo's green tea", True),
        ("It is $5.", "$5", True),
        ("我喜欢绿茶。", "绿茶", True),
    ],
)
def test_a_phrase_is_found_as_whole_words_however_it_is_typed(text, phrase, is_there):
    assert has_phrase(text, phrase) is is_there


def test_landing_enforces_the_phrases(babbler):
    banned = ["ba", "do", "ki", "tu"]
    result = Writer(progress=False).write("Go.", 25, include=["dabu kiti"], exclude=banned)
    words = result.text.lower().replace(".", "").split()
    assert result.met and "dabu kiti" in " ".join(words) and not set(banned) & set(words)


@pytest.mark.slow
def test_a_real_model_takes_phrases_and_a_system_prompt():
    options = {"include": ["whiskers"], "exclude": ["the"], "system": "You write for a vet."}
    result = Writer(REAL_MODEL, progress=False).write("Describe a cat.", "15-40", **options)
    assert not result.phrase_faults and has_phrase(result.text, "whiskers")


def test_a_phrase_fault_is_part_of_met_and_survives_a_record(chats):
    result = Writer(method="plain", progress=False).write("Go.", 3, include=["milk"], exclude=["hot"])
    assert result.verdict == "3 words, target 3, lacks 'milk', has 'hot': missed"
    assert Result.from_dict(json.loads(json.dumps(result.to_dict()))) == result


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"include": ["green tea"], "exclude": ["Tea"]}, "'Tea' is banned"),
        ({"include": ["one two three", "four five six"]}, "cannot fit in 5 words"),
        ({"include": ["extraordinary"], "chars": 10}, "cannot fit in 10 characters"),
        ({"include": [" "]}, "none of them empty"),
        ({"alternatives": 0}, "alternatives"),
        ({"alternatives": 1000}, "ask for fewer"),
        ({"system": "Be kind.", "rewrite": True}, "not a rewrite"),
    ],
)
def test_what_cannot_hold_is_refused_in_one_line(options, cause):
    with pytest.raises(InputError, match=cause) as error:
        Request("Go.", 5, **options)
    assert "\n" not in str(error.value)


def test_each_option_makes_a_different_request_to_resume():
    options = [{}, {"include": "a"}, {"exclude": "a"}, {"system": "a"}, {"source": "a"}, {"alternatives": 2}]
    assert len({fingerprint(Request("Go.", 5, **own)) for own in options}) == len(options)


@pytest.mark.parametrize("method", ["plain", "landing"])
def test_the_model_reads_the_system_prompt_and_the_source(chats, tmp_path, method):
    (tmp_path / "notes.txt").write_text("Tea is hot and cheap.", encoding="utf-8-sig")
    options = ["--system", "Be brief.", "--source", str(tmp_path / "notes.txt"), "--method", method]
    assert main(["write", "Sum up.", "--words", "3", *options]) == 0
    assert chats[-1][0] == "Be brief." and "Tea is hot and cheap.\n\nSum up." in chats[-1][1]


def test_alternatives_are_exact_and_differ(babbler):
    first = Writer(progress=False).write("Go.", 12, alternatives=3)
    results = [first, *first.alternatives]
    assert [result.words for result in results] == [12] * 3
    assert len({result.text for result in results}) == 3


def test_a_sheet_has_a_row_for_each_alternative_and_takes_phrases_from_its_columns(babbler, tmp_path):
    table, sheet = tmp_path / "in.csv", tmp_path / "out.csv"
    table.write_text('prompt,words,include,alternatives\nGo.,12,"dabu\nkiti",2\nGo on.,8,,\n')
    assert main(["write", "--input", str(table), "--output", str(sheet)]) == 0
    rows = pd.read_csv(sheet)
    assert rows.prompt.tolist() == ["Go.", "Go.", "Go on."]
    assert all(has_phrase(text, phrase) for text in rows.text[:2] for phrase in ("dabu", "kiti"))


def test_the_command_says_when_it_has_too_few_alternatives(chats, capsys):
    assert main(["write", "Go.", "--words", "3", "--alternatives", "2"]) == 1
    assert "only 1 of the texts" in capsys.readouterr().err


def test_a_run_of_another_model_says_how_to_resume_it(chats, tmp_path, capsys):
    command = ["write", "Go.", "--words", "3", "--output", str(tmp_path / "run.jsonl")]
    assert main([*command, "--model", REAL_MODEL]) == 0
    assert main(command) == 2
    assert f"resume it with --model {REAL_MODEL}" in capsys.readouterr().err
