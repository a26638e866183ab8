"""The shipped models, as a user meets them."""

import json

import numpy as np
import pandas as pd
import pytest

from ctg_lib import InputError, LingGen, count, measure
from ctg_lib.cli import main
from ctg_lib.io.records import read_record
from ctg_lib.linggen.checkpoint import SHIPPED, read_description, weights_digest
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.sentences import is_complete
from ctg_study.shared.recorded import RECORDED


@pytest.fixture(scope="module")
def linggen():
    return LingGen.from_pretrained("feedback")


def test_a_sparse_request_is_met(linggen):
    requests = [{"total_words": 12, "sentences": 1}, {"total_words": 30, "sentences": 2}] * 2
    results = list(linggen.generate_each(requests, candidates=32))
    words = [count(result.text) for result in results]
    assert [result.achieved["total_words"] for result in results] == words
    assert words == pytest.approx([12, 30, 12, 30], abs=4)
    assert any(result.achieved == result.target and is_complete(result.text) for result in results)


@pytest.mark.slow
def test_the_default_model_writes_whole_sentences_on_the_topic_with_the_counts():
    prompts = {"harbo": "Describe a harbour.", "bee": "Why do bees matter?", "bread": "What is bread?"}
    requests = [{"total_words": 14, "sentences": 2}] * len(prompts)
    results = list(LingGen.from_pretrained().generate_each(requests, prompts=list(prompts.values())))
    assert all(is_complete(result.text) and result.ending == "model" for result in results)
    assert sum(topic in result.text.lower() for topic, result in zip(prompts, results, strict=True)) >= 2
    assert [count(result.text) for result in results] == pytest.approx([14] * 3, abs=2)


def test_reading_level_follows_its_target(linggen):
    grades = [linggen.generate(readability=grade).achieved["readability"] for grade in (3, 14)]
    assert grades[1] - grades[0] > 6


def test_the_published_method_follows_length():
    requests = [{"total_words": words} for words in (8, 60) for _ in range(8)]
    results = LingGen.from_pretrained("published").generate_each(requests, candidates=1)
    short, long = np.reshape([count(result.text) for result in results], (2, -1)).mean(axis=1)
    assert 2 * short < long


@pytest.mark.parametrize("name", ["sentences", "reading_time"])
def test_an_absurd_target_gets_a_warning_and_the_nearest_text(linggen, name):
    with pytest.warns(UserWarning, match=f"{name}=-1e\\+300 is outside"):
        result = linggen.generate(**{name: -1e300})
    assert measure(result.text).sentences[0] <= 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"candidates": 0}, "at least 1"), ({"candidates": 10**9}, "at most"), ({"nouns": 10**400}, "a number")],
)
def test_bad_options(linggen, options, cause):
    with pytest.raises(InputError, match=cause):
        linggen.generate(sentences=1, **options)


RECORDS = {"chat": "topics/test/head", "feedback": "linggen/feedback-1", "published": "linggen/published-1"}


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_weights_are_small_and_the_ones_measured(name):
    assert sum(file.stat().st_size for file in SHIPPED[name].iterdir()) <= 15_000_000
    recorded = read_record(RECORDED / f"{RECORDS[name]}.jsonl").header["settings"]
    assert recorded["weights"] == weights_digest(SHIPPED[name])


@pytest.mark.parametrize("name", SHIPPED)
def test_todays_attributes_are_close_to_those_that_the_shipped_weights_learnt(name):
    scaler = Scaler(**read_description(SHIPPED[name])["scaler"])
    items = read_record(RECORDED / f"{RECORDS[name]}.jsonl").items
    items = [item for item in items if len(item["achieved"]) == len(scaler.names)][:50]
    then, now = pd.DataFrame([item["achieved"] for item in items]), measure(item["text"] for item in items)
    assert len(items) == 50
    assert ((now - then)[scaler.names].abs().mean() / scaler.deviation).max() < 0.15  # else train them again


def test_style_prints_the_text_and_puts_targets_and_warnings_beside_it(capsys):
    assert main(["style", "--model", "feedback", "--set", "Total_Words = 9", "--set", "nouns=2.5"]) == 0
    out, err = capsys.readouterr()
    assert count(out) == pytest.approx(9, abs=3)
    assert err.splitlines()[0] == "ctg: warning: nouns=2.5 is impossible for a count"
    assert [float(cell) for cell in err.splitlines()[2].split()[1:]] == [9, count(out)]


def test_style_like_matches_each_text_in_order(tmp_path, capsys):
    texts = ["A dog runs along the beach.", "It rained all day, so we stayed in. Nobody seemed to mind much."]
    (tmp_path / "like.txt").write_text("\r\n\r\n".join(texts), encoding="utf-8-sig")
    assert main(["style", "--model", "feedback", "--like", str(tmp_path / "like.txt"), "--json"]) == 0
    items = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [item["target"] for item in items] == measure(texts).to_dict("records")
    assert [item["achieved"] for item in items] == measure([item["text"] for item in items]).to_dict(
        "records"
    )
    assert [count(item["text"]) for item in items] == pytest.approx([6, 13], abs=3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--set --like is required"),
        (["--set", "sentences"], "a name and a number"),
        (["--set", "sentences=1,5"], "a name and a number"),
        (["--set", "sentences=nan"], "a name and a number"),
        (["--set", "sentence=1"], "did you mean 'sentences'"),
        (["--set", "words=10"], "total_words"),
        (["--set", "nouns=1", "--set", "nouns=2"], "two values"),
        (["--set", "nouns=1", "--like", "-"], "not allowed with"),
        (["--set", "nouns=1", "--model", "nowhere"], "feedback, published or"),
        (["--set", "nouns=1", "--prompt", "Why?"], "without prompts"),
        (["--like", "missing.txt"], "cannot read"),
    ],
)
def test_bad_input_exits_2_with_one_line(capsys, arguments, cause):
    assert main(["style", "--model", "feedback", *arguments]) == 2
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
    assert cause in err
