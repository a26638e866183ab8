import pytest

from ctg_lib import InputError, MarkerGen, Markers, Result, Writer, count
from ctg_lib.markergen.planning import planned_words, without_shares
from ctg_lib.markergen.prompts import CHINESE, ENGLISH, templates_for
from tests.models import Scripted, write

PLAN = "1. Start (2 words)\n2. End (2 words)"


def staged(draft, rewrite):
    def reply(turns):
        kinds = {"Plan an answer": PLAN, "Say briefly": "Cut some words.", "Answer again": rewrite}
        return next((answer for cue, answer in kinds.items() if cue in turns[-1]), draft)

    return Scripted(reply)


def test_three_stages_count_only_the_rewrite_and_account_for_every_token():
    draft, job = write(staged("a b c d e f.", "a b c d."), MarkerGen(), 4)
    assert draft.text == "a b c d."
    assert [marker.label for marker in draft.markers] == ["[2 words]", "[3 words]", "[4 words]"]
    assert [(stage.name, stage.words) for stage in job.stages[1:]] == [
        ("draft", 6),
        ("analysis", 3),
        ("rewrite", 4),
    ]
    assert [stage.inserted_tokens > 0 for stage in job.stages] == [False, False, False, True]
    for kind in ("prompt", "generated", "inserted"):
        assert sum(getattr(stage, f"{kind}_tokens") for stage in job.stages) == getattr(job.usage, kind)


def test_the_rewrite_is_asked_for_with_the_task_and_not_the_whole_article():
    model = staged("a b c d e f.", "a b c d.")
    write(model, MarkerGen(), 4, prompt="A long article.\n\nSum it up.")
    chat = model.decode([prefix.token for prefix in model.last_read.lineage()])
    assert (chat.count("A long article."), chat.count("Sum it up.")) == (1, 2)
    assert chat.rindex("A counter") < chat.rindex("Sum it up.") < chat.rindex("Answer again")


def test_a_draft_that_complies_is_not_rewritten():
    draft, job = write(staged("a b c d e f.", "never"), MarkerGen(), "5-7")
    assert (draft.words, [stage.name for stage in job.stages]) == (6, ["plan", "draft"])


@pytest.mark.parametrize(("rewrite", "kept"), [("a b c.", "a b c."), ("a.", "a b c d e f.")])
def test_after_its_attempts_the_closest_text_is_returned(rewrite, kept):
    draft, job = write(staged("a b c d e f.", rewrite), MarkerGen(attempts=3), 4)
    assert draft.text == kept
    assert [stage.name for stage in job.stages].count("rewrite") == 3


def test_two_stages_write_the_plan_under_markers_and_leave_its_shares_out():
    model = staged("a b (2 words) c d.", "never")
    draft, job = write(model, MarkerGen(stages=2, markers=Markers(4)), 4)
    assert (draft.text, [stage.name for stage in job.stages]) == ("a b c d.", ["plan", "answer"])
    assert "Start (2 words); End (2 words)" in model.decode([p.token for p in model.last_read.lineage()])


def test_a_chinese_request_gets_chinese_prompts_and_markers():
    asked = []
    model = Scripted(lambda turns: asked.append(turns[-1]) or "天是蓝的[9字]啊。")
    draft, _ = write(model, MarkerGen(attempts=1), 4, prompt="天为什么是蓝的？")
    assert draft.text == "天是蓝的啊。"
    assert draft.markers[0].label == "[2字]"
    assert len(asked) == 4
    assert not any(character.isascii() and character.isalpha() for character in "".join(asked))
    assert [templates_for(text) for text in ("What does 水 mean?", "空はなぜ青い？")] == [ENGLISH, ENGLISH]


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (PLAN, 4),
        (f"{PLAN}\n\nTotal: 4 words", 4),
        (f"{PLAN}\n3. **Total word count:** 4 words", 4),
        (f"Here is a 4-word plan:\n{PLAN}\nThe total is 4 words.", 4),
        ("Start (10 words), then end (30 words)", 40),
        ("1. 开头（20字）\n2. 总结（30字）", 50),
        ("1. Total eclipses (30 words)\n2. Why (10-20 words)", 45),
        ("- All of it: 1,200 words", 1200),
        ("1. 开头（20字）\n2. 结尾（30字）\n总计：50字", 50),
        ("1. The year 1984\n2. Its 3 heroes", None),
    ],
)
def test_planned_words(plan, words):
    assert planned_words(plan) == words
    assert planned_words(without_shares(plan)) is None


@pytest.mark.parametrize("language", [ENGLISH, CHINESE])
def test_the_example_plans_add_up(language):
    assert all(planned_words(plan) == words for _, words, plan in language.plan_examples)


@pytest.mark.parametrize("settings", [{"stages": 1}, {"attempts": 0}, {"markers": 4}, {"landing": True}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        MarkerGen(**settings)


@pytest.mark.parametrize("method", ["markergen-landing", "two-stage-landing"])
def test_both_variants_can_land(monkeypatch, method):
    """The draft is too long, and stays so when the model is asked again. Only our last stage shortens it."""
    text = "Rivers carry salt down to the deep sea."
    model = Scripted(lambda turns: PLAN if "Plan an answer" in turns[-1] else f"{text} It takes ages.")
    monkeypatch.setattr("ctg_lib.decoding.sources.load_model", lambda *_: model)
    result = Writer(method=method, progress=False).write("Why is the sea salty?", count(text))
    assert (result.text, result.met, result.stages[0].name) == (text, True, "plan")
    assert Result.from_dict(result.to_dict()) == result
