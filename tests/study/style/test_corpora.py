import json

import pytest

from ctg_lib import InputError, count
from ctg_lib.linggen.corpus import LONGEST
from ctg_study.style.corpora import hub_texts, load_corpus


def test_long_documents_are_cut_and_stay_in_one_split(tmp_path, monkeypatch):
    monkeypatch.setenv("CTG_CACHE_DIR", str(tmp_path / "cache"))
    documents = [" ".join(f"Page {page} has line {line} here." for line in range(20)) for page in range(60)]
    (tmp_path / "texts.txt").write_text("\n".join([*documents, "no capital, no stop"]))
    corpus = load_corpus(str(tmp_path / "texts.txt"))
    assert corpus.total_words.sum() == sum(map(count, documents)) + 4
    assert corpus.total_words.max() <= LONGEST
    assert corpus.groupby(corpus.text.str.split().str[1]).split.nunique().max() == 1


def test_a_hugging_face_data_set_is_read_by_its_columns(tmp_path):
    rows = [{"premise": f"Premise {n}.", "hypothesis": f"Hypothesis {n}." if n else None} for n in range(5)]
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert hub_texts(str(tmp_path), ["premise", "hypothesis"], 2) == [
        "Premise 0.",
        "Premise 1.",
        "Hypothesis 1.",
    ]
    with pytest.raises(InputError, match="choose from premise, hypothesis"):
        hub_texts(str(tmp_path), ["text"], 2)
