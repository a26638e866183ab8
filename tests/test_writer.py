import pytest

from ctg_lib import InputError, Markers, Request, Result, Writer, count
from ctg_lib.decoding.local_model import LocalModel
from tests.models import Scripted


def scripted_writer(monkeypatch, script, **options):
    monkeypatch.setattr("ctg_lib.decoding.sources.load_model", lambda *_: Scripted(script))
    return Writer(**options)


def test_seeds_batches_and_streams_agree(babbler):
    writer = Writer(progress=False)
    requests = [("Why is the sky blue?", 45), Request("Describe a pear.", 10, id="pear")]
    sky, pear = writer.write_many(requests, seed=3)
    assert (count(sky.text), sky.met, count(pear.text), pear.met) == (45, True, 10, True)
    assert "".join(writer.stream("Why is the sky blue?", 45, seed=3)) == sky.text
    assert writer.write("Describe a pear.", 10, seed=pear.seed).text == pear.text
    assert writer.write("Describe a pear.", 10, seed=4).text != pear.text


def test_a_stream_holds_back_half_characters_and_imitations(monkeypatch):
    pieces = list(scripted_writer(monkeypatch, "ok 🦜 [9 words] yes", method="markers").stream("Go.", 2))
    assert "".join(pieces) == "ok 🦜 yes"
    assert len(pieces) > 3


def test_the_model_is_not_trusted_to_count(monkeypatch):
    result = scripted_writer(monkeypatch, "a b c d e f g [20 words]", method="markers").write("Go.", 20)
    assert (result.words, result.met) == (7, False)


def test_display_highlights_markers_and_escapes_text(monkeypatch):
    result = scripted_writer(monkeypatch, "<b>one two", method=Markers(schedule=1)).write("Go.", 2)
    assert result.marked_text == "<b>one [1 word] two [2 words]"
    assert "&lt;b&gt;one <mark" in result._repr_html_()
    assert Result.from_dict(result.to_dict()) == result


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (("Hi", 0), "whole"),
        ((" ", 5), "empty"),
        ("Hi", "pair"),
        (("Hi", 5000), "item 2.*context window"),
        (("a" * 3000, 5), "window"),
    ],
)
def test_every_request_is_checked_before_any_generation(tiny_folder, monkeypatch, bad, message):
    monkeypatch.setattr(LocalModel, "predict", lambda *_: pytest.fail("generated"))
    with pytest.raises(InputError, match=message):
        Writer(tiny_folder).write_many([("Fine", 5), bad])


@pytest.mark.parametrize(
    "options",
    [{"method": "landin"}, {"method": Markers}, {"dtype": "int4"}, {"batch_size": 0}, {"progress": "false"}],
)
def test_settings_are_checked(options):
    with pytest.raises(InputError):
        Writer(**options)
