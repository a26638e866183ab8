from itertools import product
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctg_lib import InputError, Landing, MarkerGen, Request, Writer, count
from ctg_lib.editing.passages import join_passages, split_passages
from ctg_lib.editing.resizing import best_by_total
from ctg_lib.editing.retention import invents_fact, kept_share
from tests.models import REAL_MODEL, Scripted, assert_sound, write

NOTICE = (
    "The town library will close for six weeks while its roof is replaced. Books can be returned at the "
    "leisure centre, and no fines will be charged.\n\nThe council says that the work will cost less than "
    "planned, because the old slates can be reused."
)


@given(st.lists(st.dictionaries(st.integers(0, 6), st.integers(-9, 9), min_size=1, max_size=3), max_size=4))
def test_the_knapsack_equals_trying_everything(passages):
    best = {}
    for choice in product(*(passage.items() for passage in passages)):
        total, value = sum(words for words, _ in choice), sum(worth for _, worth in choice)
        best[total] = max(best.get(total, value), value)
    found = best_by_total({words: (worth, str(words)) for words, worth in p.items()} for p in passages)
    assert {total: value for total, (value, _) in found.items()} == best
    assert all(sum(map(int, texts)) == total for total, (_, texts) in found.items())


@pytest.mark.parametrize("words", [1, 10, 100])
@pytest.mark.parametrize(
    "text",
    [
        NOTICE,
        "# Plan\nDo this first.\n\n1. Buy milk.\n2. Call Dr. Lee today.\n\nThe end",
        "天是蓝的。水是绿的。",
    ],
)
def test_passages_join_up_again(text, words):
    assert join_passages((passage, passage.text) for passage in split_passages(text, words)) == text


def test_wrapped_lines_read_as_unwrapped_ones():
    assert split_passages(NOTICE.replace(" will ", "\nwill "), 5) == split_passages(NOTICE, 5)


def test_a_wrapped_quotation_or_chinese_line_stays_in_one_piece():
    quotation = 'She said, "It is a plan.\nThat is all. Nobody\ndoubts it." Then she left.'
    assert [count(passage.text) for passage in split_passages(quotation, 1)] == [12, 3]
    assert [passage.text for passage in split_passages("天是蓝的，水是\n绿的。", 1)] == [
        "天是蓝的，水是绿的。"
    ]


def test_where_passages_part():
    text = 'i was late. it rained, hailed etc. and froze. "Why?" she asked.\n\n1. Call Lee.\n\nThen rest.'
    assert [count(passage.text) for passage in split_passages(text, 1)] == [3, 6, 3, 2, 2]
    assert [passage.mark for passage in split_passages(text, 99)] == ["", "1. ", ""]


@pytest.mark.parametrize(
    "block",
    [
        "## Do not",
        "Chapter 1\n---",
        "```python\nimport os\n\nif x:\n    print(x)\n```",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "> Quoted line one\n> and line two.",
        "Best regards,\nJo Smith\n12 High Street",
    ],
)
def test_what_is_not_prose_is_kept_as_it_was(block):
    shorter = "Part of the roof leaks."
    text = f"Part of the roof leaks and must be mended soon.\n\n{block}\n\n**Note.** It is old."
    model = Scripted(lambda turns: shorter if "Part of" in turns[-1] else "- Old.")
    draft, _ = write(model, MarkerGen(landing=Landing()).rewrite, count(text) - 5, prompt=text)
    assert draft.text == f"{shorter}\n\n{block}\n\n**Note.** It is old."


def test_a_wording_with_a_new_number_is_refused_even_if_it_alone_fits():
    text = "The repair will cost 40 pounds."
    model = Scripted("The repair will cost about 950 pounds.")
    assert write(model, MarkerGen(landing=Landing(forks=1, rounds=1)).rewrite, 7, prompt=text)[0].text == text


def test_a_dropped_passage_hands_on_its_paragraph_break():
    passages = split_passages("One two.\n\nThree four. Five six.", 1)
    assert join_passages(zip(passages, ["A.", "", "C."], strict=True)) == "A.\n\nC."


def test_new_numbers_and_words_from_the_examples_are_inventions():
    assert invents_fact("It costs 40 pounds.", "It costs 45.", "")
    assert invents_fact("It is 2.5 m, and cost 1200000.", "It is 5.2 m.")
    assert invents_fact("It cost 1200000.", "It cost 120000.")
    assert invents_fact("I was late.", "My sister was late.", "I wrote to my sister.")
    assert not invents_fact("It costs 40 pounds.", "The price is 40 pounds.", "The bridge is old.")


def test_only_what_must_change_does():
    shorter = {"The town": "The town library will close for six weeks for its roof."}
    model = Scripted(lambda turns: shorter.get(turns[-1][:8], "Bananas."))
    draft, _ = write(model, MarkerGen(landing=Landing()).rewrite, count(NOTICE) - 2, prompt=NOTICE)
    assert draft.text == NOTICE.replace("while its roof is replaced", "for its roof")


def test_a_text_that_fits_already_is_left_alone():
    draft, job = write(Scripted("never"), MarkerGen().rewrite, "<100", prompt=NOTICE + "\n")
    assert (draft.text, job.usage.generated) == (NOTICE, 0)


def test_a_text_that_fits_needs_no_room_in_the_window(tiny_folder):
    assert Writer(tiny_folder, device="cpu").rewrite(NOTICE, "<10000").text == NOTICE


def test_methods_that_cannot_rewrite_say_so(tiny_folder):
    with pytest.raises(InputError, match="cannot rewrite"):
        Writer(tiny_folder, method="plain").rewrite(NOTICE, 10)
    with pytest.raises(InputError, match="no words"):
        Writer(tiny_folder).rewrite("...", 10)


def test_a_real_model_rewrites_to_length_and_keeps_the_content():
    targets = (36, 40, 50)
    requests = [Request(NOTICE, words, rewrite=True) for words in targets]
    results = Writer(REAL_MODEL, device="cpu", progress=False).write_many(requests)
    for result in results:
        assert_sound(result)
    assert any(result.met for result in results)
    assert median(abs(result.words - words) for result, words in zip(results, targets, strict=True)) <= 2
    assert median(kept_share(NOTICE, result.text) for result in results) > 0.5
