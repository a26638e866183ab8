import pandas as pd
import pytest

from ctg_lib import count, measure
from ctg_lib.linggen import corpus


def test_passages_are_whole_sentences_of_prose():
    paragraph = 'Dr. Lee said, "Go. Now." We went. Call 555-123-4567 today. '
    paragraph += "See www.example.org now. Then it rained hard. And"
    assert list(corpus.passages(paragraph)) == ['Dr. Lee said, "Go. Now." We went.', "Then it rained hard."]
    assert not list(corpus.passages("She lives at 12 Long Acre Road in town."))


def test_a_long_paragraph_is_divided_without_loss():
    paragraph = " ".join(f"Sentence number {n} has exactly seven words." for n in range(25))
    passages = list(corpus.passages(paragraph))
    assert [count(passage) for passage in passages] == [70, 70, 35]
    assert " ".join(passages) == paragraph


def test_splits_are_seeded_by_document_and_free_of_repeats():
    texts = [("s", f"d{n // 3}", f"Text {n}.") for n in range(900)]
    rows = corpus.split_texts([*texts, ("other", "d", "TEXT 1!")])
    assert len(rows) == 900
    assert rows.groupby(rows.text.str[5:-1].astype(int) // 3).split.nunique().max() == 1
    assert (rows.split == "train").mean() == pytest.approx(0.9, abs=0.04)
    assert set(rows.split) == {"train", "validation", "test"}
    pd.testing.assert_frame_equal(rows, corpus.split_texts(texts[::-1]))
    assert set(rows[rows.split == "test"].id) != set(
        corpus.split_texts(texts, seed=1).query("split == 'test'").id
    )


def test_attributes_are_measured_once(tmp_path, monkeypatch):
    monkeypatch.setenv("CTG_CACHE_DIR", str(tmp_path))
    texts = ["One small text.", "And another one here."]
    pd.testing.assert_frame_equal(corpus.measure_cached(texts), measure(texts))
    monkeypatch.setattr(corpus, "measure", lambda _: pytest.fail("measured again"))
    assert list(corpus.measure_cached(texts).total_words) == [3, 4]
