import json
import random
import subprocess
import sys

import pandas as pd
import pytest

from ctg_lib import InputError, count, train_linggen
from ctg_lib.linggen.corpus import LONGEST
from ctg_study.style.corpora import hub_texts, load_corpus


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CTG_CACHE_DIR", str(tmp_path / "cache"))


def test_a_41st_attribute_trains_reloads_in_a_new_process_and_is_controlled(tiny_folder, tmp_path):
    """The mark that ends a text changes none of the 40, so only the new attribute can carry it."""
    rng = random.Random(0)
    words = ["go", "do", "be", "we", "so", "up", "on", "it"]
    texts = [" ".join(rng.choices(words, k=rng.randint(3, 5))) + rng.choice(".!") for _ in range(400)]
    with pytest.warns(UserWarning, match="never vary"):
        linggen = train_linggen(
            texts, tmp_path, base=tiny_folder, epochs=15, extra={"shouts": lambda doc: "!" in doc.text}
        )
    assert (len(linggen.attributes), linggen.generate(shouts=1).achieved) == (41, {"shouts": 1})
    program = (
        "import sys; from ctg_lib import LingGen; requests = [{'shouts': i % 2} for i in range(20)];"
        "linggen = LingGen.from_pretrained(sys.argv[1]);"
        "results = linggen.generate_each(requests, candidates=1, temperature=0.3);"
        "print(*(int('!' in result.text) for result in results))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", program, tmp_path], capture_output=True, check=True
    ).stdout
    assert sum(int(flag) == place % 2 for place, flag in enumerate(printed.split())) >= 18


@pytest.mark.filterwarnings("ignore:these never vary")
def test_a_column_becomes_an_attribute(tiny_folder, tmp_path):
    table = pd.DataFrame({"text": [f"It is {n}." for n in range(100)], "stars": [1, 5] * 50})
    linggen = train_linggen(table, tmp_path, preset="published", base=tiny_folder, epochs=1)
    result = linggen.generate(stars=5, sentences=1, candidates=2)
    assert (list(result.target), list(result.achieved)) == (["stars", "sentences"], ["sentences"])
    for wrong, cause in [(table.assign(nouns=1), "'nouns' is taken"), (table.assign(stars="many"), "stars")]:
        with pytest.raises(InputError, match=cause):
            train_linggen(wrong, tmp_path / "other", base=tiny_folder)


def test_too_few_texts(tmp_path):
    with pytest.raises(InputError, match="too few"):
        train_linggen(["One text."], tmp_path)


def test_long_documents_are_cut_and_stay_in_one_split(tmp_path):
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
