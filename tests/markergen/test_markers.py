import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctg_lib import InputError, Markers, count
from ctg_lib.baselines.truncation import Truncate
from ctg_lib.markergen.markers import decaying_positions, uniform_positions
from tests.models import Scripted, write


def as_read(model):
    """The answer as the model last saw it."""
    return model.decode([prefix.token for prefix in model.last_read.lineage()]).rpartition("<answer>")[2]


@pytest.mark.parametrize(
    ("n", "positions"),
    [
        (200, [100, 150, 175, 188, 194, 197, 199, 200]),
        (100, [50, 75, 88, 94, 97, 99, 100]),
        (10, [5, 8, 9, 10]),
        (3, [2, 3]),
        (2, [1, 2]),
        (1, [1]),
    ],
)
def test_decaying_schedule(n, positions):
    assert decaying_positions(n) == positions


def test_uniform_schedule():
    assert uniform_positions(10, 4) == [4, 8, 10]
    assert uniform_positions(8, 4) == [4, 8]


@pytest.mark.parametrize("n", [0, -1, 2.5, True])
def test_schedule_refuses_bad_targets(n):
    with pytest.raises(InputError):
        decaying_positions(n)


@pytest.mark.parametrize(
    "options", [{"schedule": 0}, {"schedule": "uniform"}, {"form": "word"}, {"temperature": -1}]
)
def test_options_are_checked(options):
    with pytest.raises(InputError):
        Markers(**options)


@pytest.mark.parametrize(
    ("script", "form", "read"),
    [
        ("Quite unbelievably good.", "words", "Quite [1 word] unbelievably [2 words] good. [3 words]"),
        ("Don't, 3.14!\n\nYes", "number", "Don't, [1] 3.14! [2]\n\nYes [3]"),
        ("ok 🦜 yes no more", "remaining", "ok [2] 🦜 yes [1] no [0] more"),
        ("Do:\n1. Go\n2. Eat", "number", "Do: [1]\n1. Go [2]\n2. Eat [3]"),
        ("rain—cold", "number", "rain— [1]cold [2]"),
    ],
)
def test_markers_follow_whole_words(script, form, read):
    model = Scripted(script)
    draft, _ = write(model, Markers(schedule=1, form=form), 3)
    assert as_read(model) == read
    assert draft.text == script


def test_a_token_of_several_words_gets_the_true_count(real_model):
    model = Scripted("我们的 end", real_model.tokenizer)
    draft, _ = write(model, Markers(schedule=1), 4)
    assert draft.text == "我们的 end"
    assert all(marker.label.startswith(f"[{count(draft.text[: marker.offset])} ") for marker in draft.markers)


WORDS = [
    "a",
    "sister-in-law",
    "She's",
    "$1,250.50",
    "naïve",
    "🦜",
    "我喜欢。",
    "(so)",
    "end.",
    "x—y",
    "[3]",
    '"Hi,"',
]


@given(
    st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", "\n\n"])), min_size=1, max_size=7),
    st.integers(1, 3),
)
def test_markers_leave_the_text_as_it_was(words, interval):
    script = "".join(word + gap for word, gap in words).strip()
    model = Scripted(script)
    draft, _ = write(model, Markers(schedule=interval), 8)
    assert draft.text == script
    assert "\ufffd" not in as_read(model)
    for marker in draft.markers:
        before, after = script[: marker.offset], script[marker.offset :]
        assert marker.label.startswith(f"[{count(before)} word")
        assert count(before) + count(after) == count(script)


@pytest.mark.parametrize(
    ("script", "text"),
    [
        ("One two [20 words] three.", "One two three."),
        ("One two. [about 9 more words]. Three (3 words)", "One two. Three"),
        ("[1 word] One [Word count: 4]two", "One two"),
        ("One.\n\n[2 words] Two.", "One.\n\nTwo."),
        ("One two [12 wor", "One two"),
        ("One two [12 words", "One two"),
        ("天是蓝的 [100字", "天是蓝的"),
        ("天是蓝的（100字", "天是蓝的"),
        ("天是 [2字] 蓝的， [4字] 啊", "天是蓝的，啊"),
        ("The sign 水 [3 words] means water", "The sign 水 means water"),
        ("天是 蓝的（1）", "天是 蓝的（1）"),
        ("One [12 words and then it goes on for a long while", "One and then it goes on for a long while"),
        ("As shown [3], it works [sic", "As shown [3], it works [sic"),
        ("The label [5 words] stays", "The label [5 words] stays"),
    ],
)
def test_imitated_markers_are_removed(script, text):
    draft, _ = write(Scripted(script), Markers(), 100, prompt="What does [5 words] mean?")
    assert (draft.text, draft.words) == (text, count(text))


def test_bare_imitations_are_removed_when_markers_are_bare():
    draft, _ = write(Scripted("One [7] two"), Markers(form="number"), 100)
    assert draft.text == "One two"


@pytest.mark.parametrize(("after_marker", "text"), [(".", "Go. On."), ("x", "Go. x On.")])
def test_the_seam_after_a_marker_is_mended(after_marker, text):
    draft, _ = write(Scripted("Go. On.", after_marker=after_marker), Markers(), 1)
    assert draft.text == text


def test_a_marker_leaves_no_space_in_chinese():
    draft, _ = write(Scripted("两个国家。", after_marker=" "), Markers(1), 4, prompt="几个国家？")
    assert (draft.text, draft.words) == ("两个国家。", 4)


def test_the_model_may_stop_early_and_a_runaway_is_reported():
    early, _ = write(Scripted("Too short."), Markers(), 50)
    runaway, _ = write(Scripted("on " * 200), Markers(), 2)
    assert (early.ending, early.words) == ("model", 2)
    assert runaway.ending == "limit"


def test_truncation_cuts_after_a_whole_word():
    draft, _ = write(Scripted("One two three four."), Truncate(), 3)
    assert (draft.text, draft.ending) == ("One two three", "cut")
