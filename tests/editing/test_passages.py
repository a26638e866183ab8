import pytest

from ctg_lib import Landing, MarkerGen, count
from ctg_lib.editing.passages import join_passages, split_passages
from tests.models import Scripted, write

LONG, SHORT = "Part of the roof leaks and must be mended soon.", "Part of the roof leaks."


def rewritten(text, fewer=5, answer=SHORT):
    model = Scripted(lambda turns: answer if "Part of" in turns[-1] else "- Old.")
    method = MarkerGen(landing=Landing(forks=1, rounds=1)).rewrite
    return write(model, method, count(text) - fewer, prompt=text)[0].text


@pytest.mark.parametrize(
    "layout",
    [
        "---\r\nsubject: The roof. It leaks.\r\nurgent: true\r\n---\r\n{}",
        "{}\n\n    cd roof\n    echo It is mended now and all is well with it again.",
        "{}\n\nJob | Notes\n--- | ---\nSlates | We must buy forty more of them before the winter comes.",
        "{} <!-- ask\n  the builder. Soon. -->\n\n<!-- A draft.\n\nDo not send. -->",
        "- [ ] {}[^1]\n\n***\n\n[^1]: Seen in May\n\n[plan]: https://example.org/plan",
        "Type `Stop. Go on` there. {}",
        'Read [the plan](a-b.html "The\nplan"), `x  y` and <b>this</b> first. {}',
    ],
)
def test_a_rewrite_puts_back_what_is_not_prose_byte_for_byte(layout):
    assert rewritten(layout.format(LONG)) == layout.format(SHORT)


def test_a_wording_must_repeat_the_links_of_its_sentence():
    text = LONG.replace("roof", "[roof](roof.html)")
    kept = SHORT.replace("roof", "[roof](roof.html)")
    assert rewritten(text, answer=kept) == kept
    assert rewritten(text) == rewritten(text, answer=kept.replace("html", "htm")) == text


def test_code_alone_is_not_reworded():
    text = f"```\n{LONG}\n```"
    assert rewritten(text) == text


def test_front_matter_and_comments_survive_a_summary():
    text = f"---\nday: 3\n---\n{LONG} The gutter is full of old leaves again.\n\n<!-- a note -->"
    assert rewritten(text, fewer=13) == f"---\nday: 3\n---\n{SHORT}\n\n<!-- a note -->"


def test_a_word_hyphenated_at_a_lines_end_is_mended():
    passages = split_passages("The govern-\nment met a red-\nfaced Anglo-\nSaxon schol\u00ad\nar.", 1)
    assert (
        join_passages((p, p.text) for p in passages) == "The government met a red-faced Anglo-Saxon scholar."
    )


def test_a_notes_mark_stays_with_its_sentence():
    passages = split_passages("Owls hunt.[1] Bats fly.[2] Mice hide.[^3]", 99)
    assert [(p.text, p.suffix) for p in passages] == [
        ("Owls hunt.", "[1]"),
        ("Bats fly.", "[2]"),
        ("Mice hide.", "[^3]"),
    ]
