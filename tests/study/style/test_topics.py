"""The study of style on a topic: its pairs, its blinded sheet and its recorded reading."""

import pandas as pd
import pytest

from ctg_lib import measure
from ctg_lib.text.attributes.resources import parser
from ctg_study.shared.recorded import RECORDED
from ctg_study.style.experiments import ControlStudy
from ctg_study.style.results import SystemResults
from ctg_study.style.topics.pairs import ANSWERS, in_turns, recorded_pairs, topic_of
from ctg_study.style.topics.reading import read_texts, reading_sheet
from ctg_study.style.topics.systems import LABELS, make_system


def test_no_prompt_of_the_answers_is_in_two_splits():
    pairs = recorded_pairs(ANSWERS)
    assert set(pairs.split) == {"train", "validation", "test"}
    assert pairs.groupby("prompt").split.nunique().max() == 1


@pytest.mark.parametrize(
    ("passage", "topic"), [("The old lighthouse stood by the road.", "the old lighthouse"), ("It is so.", "")]
)
def test_a_passage_is_about_its_rare_noun_phrase(passage, topic):
    assert topic_of(parser()(passage)) == topic


def test_answers_and_passages_take_turns():
    corpus = pd.DataFrame({"split": "test", "source": ["answers"] * 3 + ["c4"] * 2})
    assert list(in_turns(corpus).source) == ["answers", "c4", "answers", "c4", "answers"]


@pytest.mark.filterwarnings("ignore:these never vary")
def test_the_sheet_shows_the_text_that_the_lookup_found_for_a_fixed_request(tmp_path):
    texts = [f"A dog saw {'a cat and ' * n}a bird." for n in range(12)]
    splits = ["train"] * 8 + ["validation"] * 2 + ["test"] * 2
    corpus = measure(texts).assign(
        id=list("abcdefghijkl"), source="own", split=splits, text=texts, prompt="Why?"
    )
    study = ControlStudy(corpus.drop(columns="prompt"), "test", 2, tmp_path, targets={"total_words": 11})
    study.run("nearest", make_system("nearest", corpus, "chat", tmp_path), 1, 0)
    sheet = pd.read_csv(reading_sheet({"lookup": SystemResults(tmp_path, "nearest")}, corpus, tmp_path))
    assert list(sheet.text) == [f"“{texts[2]}”"] * 2


@pytest.mark.parametrize("name", LABELS)
def test_every_text_of_the_comparison_was_read(name):
    folder = RECORDED / "topics"
    first = SystemResults(folder / "test", "landing").references.index
    assert len(read_texts(SystemResults(folder / "test", name, only=first), folder / "labels.csv")) == 100
