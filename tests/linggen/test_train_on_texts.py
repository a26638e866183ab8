import random
import subprocess
import sys

import pandas as pd
import pytest

from ctg_lib import InputError, train_linggen


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CTG_CACHE_DIR", str(tmp_path / "cache"))


@pytest.mark.slow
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
        "import sys; from ctg_lib import LingGen; requests = [{'shouts': i % 2} for i in range(40)];"
        "linggen = LingGen.from_pretrained(sys.argv[1]);"
        "results = linggen.generate_each(requests, candidates=1, temperature=0.3);"
        "print(*(int('!' in result.text) for result in results))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", program, tmp_path], capture_output=True, check=True
    ).stdout
    assert sum(int(flag) == place % 2 for place, flag in enumerate(printed.split())) >= 30  # chance gives 20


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
