import json

import lftk
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctg_lib import InputError, count, measure
from ctg_lib.cli import main
from ctg_lib.text.attributes import resources
from ctg_lib.text.dictionary import syllables

TEXTS = [
    "Dogs bark, cats purr.",
    "The first French ship reached Canada in 1534, and two more followed because the wind held.",
    "She read the Clean Air Act twice. Nobody else in Texas or Ohio had bothered!",
]
SAME_AS_LFTK = {
    "stop_words": "t_stopword",
    "sentences": "t_sent",
    "characters": "t_char",
    "characters_per_sentence": "a_char_ps",
    "age_of_acquisition": "t_bry",
    "norp_entities": "t_n_ent_norp",
    "gpe_entities": "t_n_ent_gpe",
    "law_entities": "t_n_ent_law",
    "ordinal_entities": "t_n_ent_ordinal",
    "coordinating_conjunctions": "n_cconj",
    "subordinating_conjunctions": "n_sconj",
    "nouns": "n_noun",
    "proper_nouns": "n_propn",
    "numerals": "n_num",
    # These two drop punctuation, so LFTK's words are ours in a text with no contraction or compound.
    "readability": "auto",
    "reading_time": "rt_average",
}


def one(text):
    return measure(text).iloc[0]


@pytest.mark.parametrize(("name", "key"), SAME_AS_LFTK.items())
def test_parity_with_lftk(name, key):
    # A new extractor for each value, since LFTK's depend on what it was asked before.
    theirs = [lftk.Extractor(resources.parser()(text)).extract([key])[key] for text in TEXTS]
    assert any(theirs)
    assert list(measure(TEXTS)[name]) == pytest.approx(theirs, abs=1e-3)


def test_lftk_faults_are_corrected():
    assert list(measure(["The ticket cost $40.", "Prices rose by 12%."]).money_entities) == [1, 0]
    assert list(measure(["The the the the", "We see the table."]).syllables_per_sentence) == [4, 5]
    assert one("It's a well-known fact.").words_per_sentence == 4
    assert one("Dogs bark.").unique_word_ratio == 1


@pytest.mark.parametrize(
    ("word", "beats"),
    [
        ("make", 1),
        ("table", 2),
        ("whale.", 1),
        ("mother-in-law", 4),
        ("7", 1),
        ("Wasn’t", 2),
        ("idea", 3),
        ("blorvane", 2),
    ],
)
def test_syllables(word, beats):
    assert syllables(word) == beats


def test_endings_that_are_not_spoken_are_no_syllables():
    assert one("He raked leaves and fixed gates.").syllables_per_sentence == 6


def test_flesch_kincaid_is_a_column_beside_the_forty_on_request():
    text = "The river flooded. We waited."  # 5 words, 8 syllables, 2 sentences
    frame = measure(text, flesch_kincaid=True)
    assert list(frame) == [*measure(text), "flesch_kincaid"]
    assert frame.flesch_kincaid[0] == pytest.approx(0.39 * 5 / 2 + 11.8 * 8 / 5 - 15.59)
    assert measure(text, {"flesch_kincaid": lambda doc: 7}).flesch_kincaid[0] == 7


@pytest.mark.parametrize(
    "text",
    [
        "Read [the rules](https://example.org/members/documents/club-rules-2024.html) before you vote.",
        "---\nstatus: unpublished\n---\n> Read the **rules** be-\nfore you vote.[^1] <!-- reconsider -->",
    ],
)
def test_markup_changes_no_attribute(text):
    pd.testing.assert_series_equal(one(text), one("Read the rules before you vote."))


def test_code_tables_and_addresses_count_as_words_but_not_towards_the_grade():
    plain = one("See link for more.")
    values = one("See https://example.org/very/long/address for more.\n\n    pip install it\n\na | b\n--|--")
    assert (values.total_words, values.readability, values.sentences) == (9, plain.readability, 1)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("What to pack\n- A warm coat\n- Two maps\n• Some bread", 4),
        ("Silva et al. (2021) weighed the eggs.[1] Few had hatched.[2]", 2),
        ('"It is late. Go home. Sleep well," she said.', 3),
    ],
)
def test_sentences_are_the_splitters_also_for_a_users_attribute(text, sentences):
    values = measure(text, {"parsed": lambda doc: len(list(doc.sents))}).iloc[0]
    assert values.sentences == values.parsed == sentences


def test_lexical_denominators():
    values = one("Big dogs chase big cats.")
    assert (values.unique_word_ratio, values.unique_adjective_ratio) == (0.8, 0.2)
    values = one("The otter has 12 friends and is devouring a dog's dinner.")
    assert (values.lexical_words, values.sophisticated_words, values.verb_sophistication) == (5, 2, 1)


@pytest.mark.parametrize(
    ("text", "counts"),
    [  # model-labelled: the seven counts, in the order of measure's columns
        ("I stayed home because it rained, and she left.", [3, 1, 2, 1, 3, 0, 0]),
        ("She opened the door and smiled.", [1, 0, 1, 0, 1, 1, 0]),
        ("The man who called wants to leave.", [2, 1, 1, 1, 3, 0, 1]),
        ("It rained; we left.", [2, 0, 2, 0, 2, 0, 0]),
        ("He said that the old bridge had fallen.", [2, 1, 1, 1, 2, 0, 2]),
    ],
)
def test_syntax(text, counts):
    assert list(one(text)["clauses":"complex_nominals"]) == counts


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["1. ", "\n", "a-b", "a\x1db", "It's ", "[x](y)", "…", "我", "."])
        | st.text(max_size=6),
        max_size=8,
    )
)
def test_forty_finite_values_and_one_word_count(pieces):
    values = one("".join(pieces))
    assert len(values) == 40
    assert np.isfinite(values).all()
    assert values.total_words == count("".join(pieces))


def test_empty_input():
    assert not one("").any()
    assert measure([]).shape == (0, 40)


def test_order_batching_and_line_breaks_change_nothing():
    alone = pd.concat(map(measure, TEXTS), ignore_index=True)
    wrapped = [text.replace(" the ", "\r\nthe  ") for text in TEXTS]
    pd.testing.assert_frame_equal(measure(wrapped[::-1])[::-1].reset_index(drop=True), alone)


def test_a_users_attribute():
    assert list(measure(TEXTS, {"commas": lambda doc: doc.text.count(",")}).commas) == [1, 1, 0]
    for extra in ({"nouns": len}, {"bad": lambda doc: float("nan")}):
        with pytest.raises(InputError):
            measure(TEXTS, extra)


@pytest.mark.parametrize("text", [None, "a" * 300_000], ids=["missing", "oversized"])
def test_bad_texts_are_named(text):
    with pytest.raises(InputError, match="text 2"):
        measure(["Fine.", text])


def test_a_missing_parser_gives_its_install_command(monkeypatch):
    monkeypatch.setattr(resources, "PARSER", "en_missing")
    with pytest.raises(InputError, match="python -m spacy download en_missing"):
        resources.parser.__wrapped__()


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", "\ufeffGo.\r\n\r\nStop it.\r\n"), ("a.csv", "Text\nGo.\nStop it.")]
)
def test_the_measure_command(tmp_path, capsys, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert main(["measure", str(tmp_path / name), "--json"]) == 0
    items = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(item["text"], item["total_words"]) for item in items] == [("Go.", 1), ("Stop it.", 2)]
    assert main(["measure", str(tmp_path / name)]) == 0
    assert [line.split(",")[0] for line in capsys.readouterr().out.splitlines()] == ["total_words", "1", "2"]
