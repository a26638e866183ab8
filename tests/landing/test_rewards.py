import math

import numpy as np
import pytest

from ctg_lib.decoding.scheduler import run
from ctg_lib.landing import entailment
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.rewards import (
    Copying,
    Coverage,
    Echo,
    Form,
    Phrases,
    Repetition,
    Source,
    copying,
    source,
)
from ctg_lib.landing.rewards.length import trails_off
from tests.models import job_for

NOTICE = (
    "The lido reopens on 4 May. Adults pay £6, and children swim free. Rita Moss runs it.\n\nWrite a post."
)
SUMMARY = Copying(is_summary=True)


def candidate(job, text):
    opening = job.begin(job.prompt)
    return Candidate(text, np.zeros(len(text)), 1.0, opening, opening)


def score(reward, job, text):
    return reward.complete(job, candidate(job, text))


@pytest.mark.parametrize(
    ("text", "is_cut"),
    [
        ("It rained.", False),
        ("Thank you.\n\nBest wishes,\nAnn Lee", False),
        ("We open today! #bread #Leeds", False),
        ("Thank you.\n\nBest wishes,", True),
        ("It rained. Then the", True),
        ("The reasons are these:", True),
    ],
)
def test_a_signature_or_hashtags_end_a_text_and_half_a_sentence_does_not(text, is_cut):
    assert trails_off(text) is is_cut


@pytest.mark.parametrize(
    ("prompt", "before", "stale", "fresh"),
    [
        (
            "Why?",
            "Cats purr when they are content.",
            " Cats purr when they are content.",
            " Kittens begin early.",
        ),
        ("为什么会下雨？", "水汽遇冷变成小水滴。", "水汽遇冷变成小水滴。", "云里的水滴太重就会落下。"),
    ],
)
def test_a_repeated_sentence_loses_and_a_fresh_one_does_not(prompt, before, stale, fresh):
    job = job_for(prompt, 30)
    assert score(Repetition(), job, before + stale) < -1 < score(Repetition(), job, before + fresh)


@pytest.mark.parametrize(
    ("text", "is_aside"),
    [
        ("I am an AI language model.", True),
        ("Thank you.\n\nBest regards,\nAssistant", True),
        ("This email has 40 words.", True),
        ("Here is the email that you asked for:\n\nHello.", True),
        ("We never mention the prices to anybody.", True),
        ("The first part of the small intestine is the duodenum.", False),
    ],
)
def test_talk_about_the_task_loses(text, is_aside):
    job = job_for("Write an email.", 40, system="Be warm, and never mention the prices to anybody.")
    assert (score(Echo(), job, text) < 0) is is_aside


def test_a_name_from_the_chat_templates_own_system_prompt_loses(real_model):
    job = job_for("Explain compound interest.", 40)
    job.model = real_model
    assert Echo().prefix(job, "It is 5%, as calculated at Hugging Face.") < Echo().prefix(job, "It is 5%.")


def test_each_name_and_number_of_the_prompt_that_is_left_out_loses():
    job = job_for("Post that the fair in Leeds costs £4, on 9 May.", 20)
    texts = ["Leeds has a fair on 9 May, for £4.", "Leeds has a fair on 9 May.", "Come to the fair."]
    assert [score(Coverage(), job, text) for text in texts] == [0, -1, -4]


@pytest.mark.parametrize(("prompt", "bias"), [("Thank him. From Ann.", -math.inf), ("Thank him.", 0)])
def test_a_placeholder_is_banned_only_if_there_is_a_name_to_use(prompt, bias):
    job = job_for(prompt, 20)
    assert Coverage().bias(job, job.begin(prompt).write("Thanks.\n"), ["[", "Ann"]) == [bias, 0]


def test_the_number_of_items_is_the_models_answer_and_binds_the_draft():
    job, three = job_for("Five tips, please.", 40, answer="5"), "1. Sleep.\n2. Eat.\n3. Walk."
    [form] = run(job.model.predict, [Form().informed_by(job, [candidate(job, three)])])
    assert not form.may_end(job, three)
    assert score(form, job, three) < score(form, job, f"{three}\n4. Read.\n5. Rest.") == 0


def test_no_form_is_wanted_unless_a_draft_has_one():
    job, text = job_for("Explain the periodic table.", 40, answer="5"), "It orders the elements."
    [form] = run(job.model.predict, [Form().informed_by(job, [candidate(job, text)])])
    assert form.may_end(job, text) and score(form, job, text) == 0


def test_a_letter_needs_its_greeting_and_its_signature():
    job, letter = job_for("Email Ann.", 40), "Dear Ann,\n\nThe keys are here.\n\nLove,\nBen"
    [form] = run(job.model.predict, [Form().informed_by(job, [candidate(job, letter)])])
    assert score(form, job, letter) == 0
    for faulty in ("Dear Ann,\n\nThe keys are here.", f"{letter}\n\nThis email has what you asked.", "Come."):
        assert score(form, job, faulty) < 0


def test_the_token_that_completes_a_banned_phrase_is_banned_and_a_required_one_is_favoured():
    job = job_for("Go.", 20, include=("green tea",), exclude=("very good",))
    biases = Phrases().bias(job, job.begin("Go.").write("It is very"), [" good", " green", " hot"])
    assert biases[0] == -math.inf and biases[1] > biases[2] == 0


@pytest.mark.parametrize("text", ["Adults pay £8.", "It is run by Rita Stone."])
def test_a_name_or_number_that_the_source_lacks_is_refused(monkeypatch, text):
    monkeypatch.setattr(entailment, "entailment", lambda pairs: [1.0] * len(pairs))
    job = job_for(NOTICE, 20, has_source=True)
    assert Source().is_met(job, candidate(job, "Adults pay £6."))
    assert not Source().is_met(job, candidate(job, text))
    source._support_for.cache_clear()


@pytest.mark.slow
def test_a_sentence_that_the_source_does_not_support_is_refused():
    job = job_for(NOTICE, 20, has_source=True)
    assert Source().is_met(job, candidate(job, "Children can swim at the lido for free."))
    assert not Source().is_met(job, candidate(job, "Children have to pay more than adults do."))


def test_a_sentence_that_joins_two_of_the_sources_scores_below_two_that_keep_them_apart():
    job = job_for(NOTICE, 20, has_source=True)
    assert score(SUMMARY, job, "The lido reopens. Children swim free.") == 0
    assert score(SUMMARY, job, "The lido reopens free.") < score(SUMMARY, job, "The lido reopens soon.") < 0


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("Adults pay £6, and children swim", [1, -1, 0]),
        ("Adults pay £6, and children swim free.", [0, 0, 0]),  # the model chooses what to say next
        ("Thank you very much for asking whether children swim", [0, 0, 0]),  # a reply, in its own words
    ],
)
def test_only_a_sentence_that_restates_the_source_is_drawn_to_its_words(text, signs):
    job = job_for(NOTICE, 20, has_source=True)
    biases = SUMMARY.bias(job, job.begin(job.prompt).write(text), [" free", " lido", " in"])
    assert list(np.sign(biases)) == signs


@pytest.mark.parametrize(("kind", "is_summary"), [("Summary", True), ("Reply", False)])
def test_copying_acts_only_if_the_model_takes_the_request_for_a_summary(monkeypatch, kind, is_summary):
    def ask(*_):
        yield from ()
        return kind

    monkeypatch.setattr(copying, "ask", ask)
    job = job_for(NOTICE, 20, has_source=True)
    [reward] = run(job.model.predict, [Copying().informed_by(job, [])])
    assert (score(reward, job, "The lido reopens free.") < 0) is is_summary
    assert any(reward.bias(job, job.begin(NOTICE).write("The lido"), [" reopens"])) is is_summary


def test_only_a_prompt_that_is_mostly_pasted_material_is_a_source():
    article = "The council met on Monday. " * 30
    assert Source().applies_to(job_for(f"Summarise this.\n\n{article}", 30))
    assert not Source().applies_to(job_for("Write a story about a fox.", 30))
