import random

import pandas as pd
import pytest

from tests.models import byte_tokenizer, tiny_network


@pytest.fixture(scope="session")
def bases(tmp_path_factory):
    """Tiny random bases. The tokenizer has no start token, and OPT's two widths differ."""
    folders = {}
    for family in ("gpt2", "opt", "llama"):
        folders[family] = str(tmp_path_factory.mktemp(family))
        tiny_network(family).save_pretrained(folders[family])
        byte_tokenizer().save_pretrained(folders[family])
    return folders


@pytest.fixture(scope="session")
def toy_corpus():
    """Strings of "a" and "b", with an attribute of ours and one that a user added as a column."""
    rng = random.Random(0)
    sizes = [(rng.randint(1, 8), rng.choice("ab")) for _ in range(400)]
    rows = [
        {"text": " ".join(letter * n), "total_words": n, "uses_b": int(letter == "b")} for n, letter in sizes
    ]
    return pd.DataFrame(rows[:360]), pd.DataFrame(rows[360:])
