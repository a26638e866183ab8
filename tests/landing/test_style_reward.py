import json
from itertools import product
from types import SimpleNamespace

import pytest

from ctg_lib import InputError, Request, Result, Writer, count, measure
from ctg_lib.cli import main
from ctg_lib.decoding import sources
from ctg_lib.decoding.job import Job
from ctg_lib.editing import restyling
from ctg_lib.editing.passages import Passage
from ctg_lib.text.sentences import is_complete
from ctg_lib.text.targets import Target
from tests.models import REAL_MODEL, Scripted, tiny_model


def test_one_topic_at_two_levels_and_under_a_limit():
    requests = [Request("What is rain?", 30, style={"readability": grade}) for grade in (4, 11)]
    requests.append(Request("What is rain?", chars=120))
    easy, hard, short = Writer(REAL_MODEL, device="cpu", progress=False).write_many(requests)
    grades = measure([easy.text, hard.text]).readability.tolist()
    assert [count(easy.text), count(hard.text)] == [30, 30]
    assert grades == pytest.approx([4, 11], abs=2)
    assert [easy.achieved, hard.achieved] == [{"readability": grade} for grade in grades]
    assert short.met and 40 < len(short.text) <= 120
    assert all(is_complete(result.text) for result in (easy, hard, short))


def test_the_command_takes_a_samples_style_and_length(tmp_path, capsys, monkeypatch):
    chats = []
    monkeypatch.setattr(
        sources, "load_model", lambda *_: Scripted(lambda turns: chats.append(turns) or "Hi.")
    )
    (tmp_path / "sample.txt").write_text("The cat sat on the mat.\nThe dog ran to the gate.\n")
    options = ["--like", str(tmp_path / "sample.txt"), "--set", "Numerals=2", "--method", "plain", "--json"]
    assert main(["write", "Why?", *options]) == 0
    result = Result.from_dict(json.loads(capsys.readouterr().out))
    assert (result.target, result.style["words_per_sentence"], result.achieved["numerals"]) == ("12", 6, 0)
    assert "sentences of about 6 words" in chats[0][0] and "Use 2 numbers." in chats[0][0]


@pytest.mark.parametrize(("chars", "met"), [(8, True), (7, False)])
def test_characters_count_spaces(monkeypatch, chars, met):
    monkeypatch.setattr(sources, "load_model", lambda *_: Scripted("Go on up"))
    assert Writer(method="plain", progress=False).write("Go.", chars=chars).met is met


def test_revising_is_told_the_characters(monkeypatch):
    def script(turns):
        return "Go up." if "17 characters, which is too long" in turns[-1] else "Go on up, and on."

    monkeypatch.setattr(sources, "load_model", lambda *_: Scripted(script))
    assert Writer(method="revise", progress=False).write("Go.", chars=12).text == "Go up."


def test_the_beam_finds_the_wordings_whose_drifts_cancel():
    best_by_length = [
        ["Cats sleep all day.", "Cats sleep. They nap.", "Cats sleep."],
        ["Dogs run. Dogs bark.", "Dogs run and bark loudly all day.", "Dogs run and bark."],
    ]
    parts = [
        SimpleNamespace(passage=Passage(" " * place, own[0]), scores=dict.fromkeys(own, 0.0), share=4)
        for place, own in enumerate(best_by_length)
    ]
    for words, sentences in ((8, 2), (8, 3), (8, 4), (9, 2), (6, 3)):
        job = Job(tiny_model(), "Go.", Target.parse(words), "writer", None, style={"sentences": sentences})
        text = restyling._choose(job, parts).text
        assert (count(text), text.count(".")) == (words, sentences)
        assert text in map(" ".join, product(*best_by_length))


def test_a_text_is_regraded_and_keeps_its_topic():
    text = "The sun heats the sea. Some water goes up. It gets cold and forms clouds. Then it falls as rain."
    result = Writer(REAL_MODEL, device="cpu", progress=False).rewrite(text, style={"readability": 7})
    assert result.met and is_complete(result.text)
    assert abs(result.achieved["readability"] - 7) < abs(measure(text).readability[0] - 7) / 2
    assert "sun" in result.text.lower() and "rain" in result.text.lower()


def test_a_text_that_fits_is_left_alone_and_other_methods_refuse(tiny_folder):
    text = "One two three. Four five six."
    assert Writer(tiny_folder, progress=False).rewrite(text, style={"sentences": 2}, chars=280).text == text
    with pytest.raises(InputError, match="only landing"):
        Writer(tiny_folder, method="markergen").rewrite(text, style={"sentences": 1})
