from itertools import product
from types import SimpleNamespace

import pytest

from ctg_lib import InputError, Request, Writer, count, measure
from ctg_lib.decoding.job import Job
from ctg_lib.editing import restyling
from ctg_lib.editing.passages import Passage
from ctg_lib.text.targets import Target
from tests.models import REAL_MODEL, assert_sound, tiny_model


def test_the_beam_finds_the_wordings_whose_drifts_cancel():
    paraphrases = [
        ["Cats sleep all day.", "Cats sleep. They nap.", "Cats sleep."],
        ["Dogs run. Dogs bark.", "Dogs run and bark loudly all day.", "Dogs run and bark."],
    ]
    parts = [
        SimpleNamespace(passage=Passage(" " * place, own[0]), scores=dict.fromkeys(own, 0.0), share=4)
        for place, own in enumerate(paraphrases)
    ]
    for words, sentences in ((8, 2), (8, 3), (8, 4), (9, 2), (6, 3)):
        job = Job(tiny_model(), "Go.", Target.parse(words), "writer", None, style={"sentences": sentences})
        text = restyling._choose(job, parts).text
        assert (count(text), text.count(".")) == (words, sentences)
        assert text in map(" ".join, product(*paraphrases))


@pytest.mark.slow
def test_a_real_model_raises_a_texts_grade_and_keeps_its_topic():
    text = "The sun heats the sea. Some water goes up. It gets cold and forms clouds. Then it falls as rain."
    requests = [Request(text, rewrite=True, style={"readability": 7})] * 3
    results = Writer(REAL_MODEL, device="cpu", progress=False).write_many(requests)
    for result in results:
        assert_sound(result)
    gap = abs(measure(text).readability[0] - 7)
    assert min(abs(result.achieved["readability"] - 7) for result in results) < gap / 2
    assert any("sun" in result.text.lower() and "rain" in result.text.lower() for result in results)


def test_a_text_that_fits_is_left_alone_and_other_methods_refuse(tiny_folder):
    text = "One two three. Four five six."
    assert Writer(tiny_folder, progress=False).rewrite(text, style={"sentences": 2}, chars=280).text == text
    with pytest.raises(InputError, match="only landing"):
        Writer(tiny_folder, method="markergen").rewrite(text, style={"sentences": 1})
