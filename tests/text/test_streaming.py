from itertools import count, islice

import pytest

from ctg_lib.io.inputs import each_text
from ctg_lib.text.attributes import extractor
from ctg_lib.text.attributes.resources import parser


def test_an_endless_corpus_is_measured_without_remembering_its_words(monkeypatch):
    monkeypatch.setattr(extractor, "_BATCH_TEXTS", 10)
    numbers = count()
    measured = extractor.measure_each(f"The zork{n} saw a blim{n}." for n in numbers)
    known = []
    for texts in (20, 200):
        assert {values["total_words"] for values in islice(measured, texts)} == {5}
        known.append(len(parser().vocab.strings))
    assert known[0] == known[1]
    assert next(numbers) == 220


def test_a_file_is_read_only_as_far_as_is_needed(tmp_path):
    for name, start in {"a.txt": "One.\n", "a.csv": "text\nOne.\n", "a.jsonl": '{"text": "One."}\n'}.items():
        (tmp_path / name).write_bytes(start.encode() + b"\n" * 100_000 + b"\xff")
        assert next(each_text(tmp_path / name)) == {"text": "One."}


def test_a_users_attribute_may_keep_its_documents():
    kept = []
    list(extractor.measure_each(["The snarfle ran."], {"kept": lambda doc: kept.append(doc) or 0}))
    assert kept[0][1].text == "snarfle"


def test_long_texts_are_read_and_parsed_one_at_a_time(monkeypatch):
    monkeypatch.setattr(extractor, "_BATCH_CHARACTERS", 100)
    texts = iter(["It rained all day. " * 10] * 5)
    next(extractor.measure_each(texts))
    assert len(list(texts)) == 4


@pytest.mark.parametrize("mark", ["*", "[", '"', "🎉"])
def test_the_parser_gets_no_long_run_or_sentence_on_which_it_is_quadratic(mark):
    sizes = {
        "run": lambda doc: max(map(len, doc.text.split())),
        "sentence": lambda doc: max(map(len, doc.sents)),
    }
    [values] = extractor.measure_each([f"Look {mark * 600}"], sizes)
    assert (values["total_words"], values["characters"]) == (1, 604)
    assert values["run"] <= 100
    assert values["sentence"] <= 250
