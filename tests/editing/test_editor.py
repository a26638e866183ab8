import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctg_lib import InputError, Landing, MarkerGen, Request, Writer, count, measure
from ctg_lib.text.changes import added_sentences, apply_changes, dropped_sentences
from ctg_study.length.editing.experiment import keeps_markup
from ctg_study.length.editing.tasks import load_texts
from tests.models import REAL_MODEL, Scripted, write

NOTICE = (
    "The town library will close for six weeks in order to replace its roof. It is important to note that no "
    "fines will be charged.\n\nThe council says that the work is really quite simple. "
    "The slates came from Wales."
)
LETTER = """---
title: In order to be very clear
---
# A really long heading in order to test

Dear Dr. Okoro,

I am writing to let you know that the very old boiler broke on 3 May.
The fitter said, "It is really not safe in order
to run." See [the very full report](https://example.org/a) in order to learn more (Hale et al., 2020).

Results: We tried `reset --really all` in order to restart it. The weather was very cold. The cellar is dry.

1. Call the office in order to book a visit.
2. Keep the very small door shut.

```sh
echo in order to
```

Kind regards,
Very Good Homes
"""
FIXED = (
    "Dear Dr. Okoro,",
    '"It is really not safe in order\nto run."',
    "[the very full report](https://example.org/a)",
    "(Hale et al., 2020)",
    "Results: ",
    "\n1. ",
    "\n2. ",
    "very small door",
    "Kind regards,\nVery Good Homes",
)
TEXTS = {id: text for id, text in load_texts("validation").items() if count(text) < 200}
laws = settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])


def test_the_safest_edits_come_first_and_the_rest_stays_byte_for_byte(editor):
    result = editor().rewrite(NOTICE.replace(" will ", "  will\n"), count(NOTICE) - 8)
    shorter = NOTICE.replace("in order to", "to").replace("It is important to note that no", "No")
    assert (result.text, result.met) == (shorter.replace(" will ", "  will\n"), True)


@laws
@given(st.sampled_from(sorted(TEXTS)), st.floats(0.2, 1.2), st.sampled_from(["words", "chars", "grade"]))
def test_the_changes_give_the_text_and_no_number_or_name_is_new(editor, id, share, unit):
    source = TEXTS[id] + "\n"
    targets = {
        "words": {"words": round(share * count(source))},
        "chars": {"chars": round(share * len(source))},
        "grade": {"style": {"readability": round(12 * share)}},
    }
    result = editor().rewrite(source, **targets[unit])
    assert apply_changes(source, result.changes) == result.text
    assert result.words == count(result.text)
    assert {*re.findall(r"\d+|(?<=[a-z] )[A-Z]\w+", result.text)} <= {*re.findall(r"\d+|[A-Z]\w+", source)}
    assert not re.search(r"\w  |\w [,.]|[,;]\.|\n{3}", result.text) or "```" in source
    assert share < 0.51 or keeps_markup(source, result.text)


@laws
@given(st.integers(count(LETTER) // 2 + 1, 2 * count(LETTER)))
def test_what_is_protected_comes_back_at_any_length(editor, words):
    text = editor(lambda _: "It is fine.").rewrite(LETTER, words, keep=["VERY small\ndoor"]).text
    assert keeps_markup(LETTER, text)
    assert [part for part in FIXED if part not in text] == []


@laws
@given(st.sampled_from(sorted(TEXTS)), st.floats(0.3, 1.1))
def test_with_deletions_only_the_words_that_remain_are_the_sources(editor, id, share):
    result = editor(lambda _: 1 / 0).rewrite(TEXTS[id], round(share * count(TEXTS[id])), edits="delete")
    source, text = (iter(re.findall(r"[\w'’]+", own.lower())) for own in (TEXTS[id], result.text))
    assert all(word in source for word in text)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("A lorry hit the gate.", "It was empty."),
        ("The guests liked the soup.", "But the bread was stale."),
        ("Our neighbour Priya Nair has a van.", "Rain fell all day. Nair drove home."),
        ("Would anyone come?", "Forty people did."),
    ],
)
def test_a_sentence_stays_for_as_long_as_another_refers_to_it(editor, earlier, later):
    text = f"The fair opened on Monday. {earlier} {later}"
    reference = later.rpartition(". ")[2]
    for words in range(5, count(text)):
        result = editor().rewrite(text, words).text
        assert earlier in result or reference not in result
    assert editor().rewrite(text, 5).text == "The fair opened on Monday."


def test_a_dropped_paragraph_takes_one_break_with_it_and_is_named(editor):
    middle = "Stalls line the river path. Flags hang from every lamp post."
    text = f"The fair opens on Monday.\n\n{middle}\n\nYou must not park here."
    result = editor().rewrite(text, 10)
    assert result.text == "The fair opens on Monday.\n\nYou must not park here."
    assert dropped_sentences(text, result.changes) == [
        "Stalls line the river path.",
        "Flags hang from every lamp post.",
    ]


def test_a_summary_still_says_what_it_is_about(editor):
    text = TEXTS["markdown-1.md"]
    assert "is a small command-line tool that sorts" in editor().rewrite(text, count(text) // 3).text


def test_lengthening_spells_out_what_was_implied(editor):
    assert editor().rewrite("She said she didn't mind.", 7).text == "She said that she did not mind."


def test_a_target_out_of_reach_gives_the_closest_safe_text(editor):
    result = editor().rewrite("We came in order to see the show.", 2)
    assert (result.text, result.met) == ("We came to see the show.", False)


def test_both_lengths_are_met_together(editor):
    result = editor().rewrite(NOTICE, count(NOTICE) - 2, chars=len(NOTICE) - 10)
    assert result.met and result.words == count(NOTICE) - 2 and len(result.text) <= len(NOTICE) - 10


def test_levelling_splits_the_hard_sentence_and_leaves_the_easy_one(editor):
    easy = "We ate a big pie, and we had a cup of tea."
    hard = "The orchestra performed several unfamiliar symphonies, but the audience remained enthusiastic."
    text = f"{easy} {hard}"
    result = editor().rewrite(text, style={"readability": measure(text).readability[0] - 2.5})
    assert result.text.startswith(easy) and ". But " in result.text


def test_sentences_are_joined_to_raise_the_grade_or_meet_a_count(editor):
    text = "The sun heats the sea. The water rises. But the air is cold. The clouds form."
    assert editor().rewrite(text, style={"sentences": 2}).achieved == {"sentences": 2}


@pytest.mark.parametrize(("entailment", "added"), [(1.0, ["A pathogen is a germ."]), (0.0, [])])
def test_a_hard_term_is_kept_and_explained_if_the_model_agrees_with_itself(editor, entailment, added):
    text = "A pathogen entered the municipal reservoir in winter. Doctors identified the pathogen quickly."
    result = editor(lambda _: "A pathogen is a germ.", entailment).rewrite(
        text, "<40", style={"readability": 4}
    )
    assert added_sentences(text, result.changes) == added
    assert result.text.count("pathogen") == 2 + len(added)


def test_an_instruction_reaches_the_model_and_applies_to_a_text_that_fits(monkeypatch, editor):
    writer = editor()
    model = Scripted(lambda turns: "We bought a boat." if turns[-1].startswith("Be plain.") else "No.")
    monkeypatch.setattr("ctg_lib.decoding.sources.load_model", lambda *_: model)
    assert writer.rewrite("We acquired a boat.", instruction="Be plain.").text == "We bought a boat."


def test_a_text_that_fits_is_left_alone_whatever_its_language(editor):
    for text in (f"    {NOTICE}", "La mer est salée à cause des roches."):
        result = editor(lambda _: 1 / 0).rewrite(text, "<100")
        assert (result.text, result.changes, result.generated_tokens) == (text, (), 0)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("La mer est salée parce que les rivières y apportent des minéraux.", {}, "only an English text"),
        ("Das Meer ist salzig, weil die Flüsse in ihm ihre Salze ablagern.", {}, "only an English text"),
        ("海水是咸的，因为河流带来了盐。", {}, "only an English text"),
        ("The end is near. " * 2600, {}, "10,000 words"),
        ("...", {}, "no words"),
        (NOTICE, {"keep": ["the moon"]}, "is not in the text"),
        (NOTICE, {"keep": [3]}, "list of phrases"),
        (NOTICE, {"edits": "remove"}, "unknown kind of edits"),
        (NOTICE, {"edits": "delete", "instruction": "Be kind."}, "cannot follow an instruction"),
    ],
    ids=range(9),
)
def test_what_cannot_be_done_is_refused_before_a_model_loads(text, options, message):
    with pytest.raises(InputError, match=message):
        Writer("no/such-model").rewrite(text, 3, **options)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("plain", {}, "cannot rewrite"),
        ("markergen", {"keep": "roof"}, "only landing"),
        ("revise", {"chars": 99}, "only landing"),
    ],
)
def test_another_method_says_what_it_cannot_do(method, options, message):
    with pytest.raises(InputError, match=message):
        Writer("no/such-model", method=method).rewrite(NOTICE, 10, **options)


def test_three_stages_edit_their_draft_to_length(editor):
    editor()
    draft, job = write(Scripted("We came in order to see it."), MarkerGen(landing=Landing()), 5)
    assert (draft.text, job.stages[-1].name) == ("We came to see it.", "rewrite")


def test_a_real_model_trims_texts_to_their_lengths():
    texts = [TEXTS[id] for id in ("email-2.txt", "abstract-2.txt", "markdown-1.md")]
    requests = [Request(text, f"<{count(text) - 10}", rewrite=True) for text in texts]
    for text, result in zip(
        texts, Writer(REAL_MODEL, device="cpu", progress=False).write_many(requests), strict=True
    ):
        assert result.met and result.words > 0.8 * count(text) and result.prompt_tokens
        assert apply_changes(text, result.changes) == result.text and keeps_markup(text, result.text)


def test_a_real_model_is_more_surprised_by_a_broken_phrase(real_model):
    from ctg_lib.editing.edits import replacement
    from ctg_lib.editing.fluency import surprises
    from ctg_lib.editing.manuscript import Manuscript

    text = "The children were very pleased with the results of the game."
    [sentence] = Manuscript.parse(text).sentences
    edits = [replacement(sentence, index, index + 1, "", 0) for index in (3, 8)]

    def method(job):
        return job.draft_from_text(str((yield from surprises(job, text, edits))), "model")

    fine, broken = map(float, write(real_model, method, 5)[0].text.strip("[]").split(","))
    assert broken > fine + 3
