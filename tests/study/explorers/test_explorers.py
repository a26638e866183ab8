"""The interactive figures show what their data says, and their script keeps a model's output as text."""

import re
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from ctg_lib import Result, count
from ctg_lib.io.records import read_record
from ctg_lib.linggen.masking import Masking, pareto_rates
from ctg_lib.text.changes import apply_changes, diff
from ctg_study.explorers import picker
from ctg_study.explorers.attention import attention_explorer, token_texts
from ctg_study.explorers.editing import cut_explorer, recorded_cuts
from ctg_study.explorers.figure import Explorer, Slider
from ctg_study.explorers.landing import landing_explorer
from ctg_study.explorers.pareto import pareto_explorer, rate_share, shown_share
from ctg_study.explorers.parts import passage
from ctg_study.shared.recorded import RECORDED
from tools.book.checking import BROWSER

STATIC = RECORDED.parent / "static"
MARKUP = '</script><img src="x"> <!-- & <b>bold</b>'


def text_of(nodes, without=""):
    """The text of a view, without that of one kind of element."""
    return "".join(
        node if isinstance(node, str) else text_of(node.children, without) * (node.tag != without)
        for node in nodes
    )


def cut(source, text, target):
    words = count(text)
    fields = (text, words, str(target), words == target, "landed", None, (), "writer", 0, 0, 0, 0, 0.0)
    return Result(*fields, changes=tuple(diff(source, text)), source=source)


def test_every_setting_needs_a_view():
    with pytest.raises(ValueError, match="4 settings, but there are 3 views"):
        Explorer("", [Slider("", "ab")] * 2, [[]] * 3)


def test_without_the_script_one_view_shows_as_text_and_no_control_does():
    views = [[passage(f"{name} {MARKUP}")] for name in "abcdef"]
    page = Explorer(MARKUP, [Slider("One", "xy", 1), Slider("Two", "xyz", 1)], views).html()
    assert re.findall(r">(\w) &lt;/script&gt;", page) == ["e"]
    assert page.count("</script>") == 1 and "<img" not in page and "<!--" not in page
    assert '"explorer-controls" hidden' in page


def test_the_length_slider_runs_from_short_to_long_and_admits_a_miss():
    source = "The very old roof really leaks."
    short, long = cut_explorer([cut(source, source, 6), cut(source, "The old roof leaks.", 3)]).views
    assert "keeps 4 of the 6 words, and so misses the target of 3" in text_of(short)
    assert text_of(short).endswith(source) and text_of(short, without="del").endswith("The old roof leaks.")
    assert "meets the target" in text_of(long)


def test_the_recorded_cuts_grey_out_exactly_the_words_that_went():
    results = sorted(recorded_cuts(), key=lambda result: int(result.target))
    assert len({result.source for result in results}) == 1 < len(results)
    for result, (_, shown) in zip(results, cut_explorer(results).views, strict=True):
        assert text_of([shown], without="ins") == result.source
        assert text_of([shown], without="del") == result.text == apply_changes(result.source, result.changes)


def test_landing_steps_through_whole_drafts_then_splices_then_the_result():
    texts = ["Cats purr.", "Cats purr. They nap.", "Dogs bark.", "Cats purr a lot. They nap."]
    *candidates, spliced = (SimpleNamespace(text=t, words=count(t), stop_probability=0.5) for t in texts)
    offers = [
        SimpleNamespace(splice=SimpleNamespace(start=10, end=10, text=" Yes."), size=1, price=99),
        SimpleNamespace(splice=SimpleNamespace(start=9, end=10, text=" a lot."), size=2, price=1),
    ]
    figure = landing_explorer(candidates, candidates[1], offers, spliced, 6)
    first, second, base, cheap, dear, result = (text_of(view, without="del") for view in figure.views)
    assert first.endswith("Cats purr. [2 words, P(stop) 0.50] They nap. [4 words, P(stop) 0.50]")
    assert "Dogs bark." in second and "2 too few" in base
    assert cheap.endswith(spliced.text) and "+2" in cheap and "too high" not in cheap
    assert "adds a sentence" in dear and "too high" in dear
    assert result.endswith(spliced.text) and "exactly the target" in result


@pytest.mark.parametrize("b", [0.5, 5, 20])
def test_the_exact_shares_are_those_that_the_library_samples(b):
    rng = np.random.default_rng(0)
    rates, shown = pareto_rates(b, 100_000, rng), Masking(b=b).visible(100_000, 40, rng).sum(axis=1)
    assert rate_share(b, 0.1, 0.3) == pytest.approx(((rates > 0.1) & (rates < 0.3)).mean(), abs=0.01)
    exact = [shown_share(b, number, number) for number in range(41)[1:]]
    assert exact == pytest.approx(np.bincount(shown, minlength=41)[1:] / len(shown), abs=0.01)
    assert sum(exact) == pytest.approx(1)


def test_a_character_that_takes_two_tokens_is_shown_once_and_whole():
    def decode(ids):
        return bytes(ids).decode(errors="replace")

    assert token_texts(decode, list("né !".encode())) == ["n", "é", "", " ", "!"]


def test_attention_is_that_of_the_last_token_of_the_text():
    maps = np.zeros((2, 6, 6))
    maps[:, 4, :5] = [[0.1, 0.2, 0.25, 0.4, 0.05], [1, 0, 0, 0, 0]]
    first, second = attention_explorer(maps, ["Hi", " [1]", " you", " [2]"], [False, True, False, True]).views
    assert "First token10.0%Rest of prompt20.0%Answer's text30.0%Markers40.0%Hi [1] youA " in text_of(first)
    assert "First token100.0%" in text_of(second)


def test_the_front_page_has_every_recorded_text_of_the_picker():
    page = picker.FRAGMENT.read_text("utf-8")
    assert page == picker.fragment(), "run python -m ctg_study.explorers.picker"
    record = read_record(RECORDED / "picker" / "landing.jsonl")
    assert all(item["text"] in page for item in record.items)
    assert record.header["command"] in (RECORDED.parent / "introduction.md").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome")
def test_the_keyboard_reaches_every_view_and_markup_stays_text(tmp_path):
    views = [[passage(f"{row}{column} {MARKUP}")] for row, column in product("ab", "xyz")]
    grid = Explorer("Grid", [Slider("Row", "ab"), Slider("Column", "xyz")], views)
    script = (STATIC / "explorers.js").read_text("utf-8")
    path = tmp_path / "page.html"
    path.write_text(
        f"<!doctype html><script>{script}</script>{pareto_explorer().html()}{grid.html()}", "utf-8"
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(offline=True)
        page.goto(path.as_uri())
        shape, view = page.locator(".explorer-view").all()
        for row, column in product(range(2), range(3)):
            for label, steps in {"Row": row, "Column": column}.items():
                for key in ["Home", *["ArrowRight"] * steps]:
                    page.get_by_role("slider", name=label).press(key)
            assert view.text_content() == f"{'ab'[row]}{'xyz'[column]} {MARKUP}"
        assert page.get_by_role("slider", name="Column").get_attribute("aria-valuetext") == "z"
        assert not page.locator("img").count() and shape.text_content().startswith("At b = 5,")
