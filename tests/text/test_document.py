import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ctg_lib import count
from ctg_lib.text.counting import COUNTERS, RunningCount, count_characters
from ctg_lib.text.document import Document
from ctg_lib.text.prose import prose_sentences


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("---\nauthor: Ana Ruiz\ntags:\n  - bread\n---\nThe dough rose overnight.", 4),
        ('+++\r\ntitle = "Rye bread"\r\n+++\r\nIt rose.', 2),
        ("---\nNote: this is a story.\n\nIt has two parts.\n\n---\nThe end.", 11),
        ("The bus was late. <!-- ask which bus -->", 4),
        ("Start.\n\n<!-- one\n\n- two\n\nthree -->\n\nStop.", 2),
        ("red<br>green<br/>blue", 3),
        ('<p class="big lead">An un<b>even</b> road</p>', 3),
        ('Read [our rules](rules.html "Rules of the club") today.', 4),
        ("Read [our rules][club] today.\n\n[club]: https://example.org/rules 'The rules'", 4),
        ("![A map of the bay](bay.png) Look north.", 2),
        ("Owls hunt [^night] alone.[2]\n\n[^night]: Mostly.", 4),
        ("Fish &amp; chips&nbsp;today", 3),
        ("The govern-\nment de-\r\n  layed it.", 4),
        ("A self-\nmade pre-\nand post-war star", 6),
        ("Go to https://example.org/a/b now.", 4),
        ("Write `<br>` there.\n\n```html\n<!-- two words -->\n```", 5),
        ("tea | price\n--- | ---\ngreen | 4", 4),
    ],
)
def test_only_what_a_reader_sees_is_counted(text, words):
    assert count(text) == words


@pytest.mark.parametrize(
    "text",
    [
        "Terms apply* to 2*3 boxes and snake_case_names.",
        "If x < y and a <b or c> d, stop.",
        "Dear <your name>, a List<String> is fine.",
        "An arrow <!-- that never closes is text.",
        "See cell[i][j] and [sic] (twice).",
        "    The first line of this paragraph is indented,\nand the second is not.",
        "\tA tab begins this paragraph about a friend(s) list.",
    ],
)
def test_plain_text_with_a_stray_mark_stays_plain(text):
    assert prose_sentences(Document.parse(text)) == [" ".join(text.split())]


def test_tildes_between_scenes_hide_no_prose():
    text = "She left.\n\n~~~\n\nHe stayed.\n\n~~~ Later ~~~\n\nThey met."
    assert {block.kind for block in Document.parse(text).blocks} == {"paragraph"}


def test_each_block_has_its_kind_and_its_place():
    blocks = {
        "front_matter": "---\nday: 3\n---",
        "heading": "# Log",
        "paragraph": "We ran\nthis.",
        "code": "    make all\n    echo It built.",
        "table": "a | b\n--|--\n1 | 2",
        "rule": "***",
        "quote": "> Slow.",
    }
    text = "\n\n".join(blocks.values()) + "\n"
    assert [(kind, text[start:end]) for kind, start, end in Document.parse(text).blocks] == [*blocks.items()]


INLINE = [
    "plain",
    "*soft*",
    "**very loud**",
    "_low_",
    "`a b`",
    "[x y](u 't u')",
    "[**x**](<a b>)",
    r"\*",
    "&lt;",
]


@given(st.lists(st.sampled_from(INLINE), min_size=1, max_size=6).map(" ".join))
def test_inline_markup_shows_what_markdown_it_renders(text):
    tokens = MarkdownIt().parseInline(text)[0].children
    assert Document.parse(text).visible() == "".join(token.content for token in tokens)


SYNTAX = [
    "\n",
    "\n\n",
    "\r\n",
    "    ",
    "1. ",
    "\n- ",
    "\n2. ",
    "> ",
    "```",
    "~~~",
    "---\n",
    "k: v\n",
    "a|b",
    "--|--",
]
SYNTAX += [
    "<!--",
    "-->",
    "<div>",
    "<pre>",
    "<br>",
    "](x)",
    "![",
    "[^1]",
    "[1]",
    ": ",
    "&amp;",
    "com-\n",
    "Go. ",
]
PIECES = st.sampled_from([*"a1.-—'[]()#`*\\我 \r🎉", *SYNTAX]) | st.text(max_size=3)


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=25), st.sampled_from(list(COUNTERS)))
@example([*"---\na: b\n\nc: d\n---\nOne.\n\n---\ne: f\n---\nTwo."], "writer")
@example([*"A.\n\n<!-- b\n\nc\n\n-->\n\n```\n\n<b>\n\n```\n- d-\n-e\n- f-\n  g"], "writer")
def test_the_running_count_equals_the_whole_at_every_prefix(pieces, counter):
    running_count, text = RunningCount(counter), ""
    for piece in pieces:
        running_count, text = running_count.add(piece), text + piece
        assert running_count.words == count(text, counter)


@given(st.lists(PIECES, max_size=25).map("".join))
def test_only_white_space_lies_outside_the_blocks(text):
    document = Document.parse(text)
    assert len(document.masked) == len(text)
    assert "".join("".join(text[start:end] for _, start, end in document.blocks).split()) == "".join(
        text.split()
    )


@pytest.mark.parametrize("part", ["A short paragraph.\n\n", "- A list item\n"])
def test_a_running_count_parses_only_the_end_of_a_long_text(part, monkeypatch):
    running_count, parse, sizes = RunningCount().add(part * 500), Document.parse, []
    monkeypatch.setattr(Document, "parse", lambda text: sizes.append(len(text)) or parse(text))
    assert [running_count.add(fork).words for fork in ("One", "One two")] == [1501, 1502]
    assert max(sizes) < 2 * len(part)


def test_a_long_run_without_spaces_takes_a_few_copies_of_memory():
    text = "ab" * 100_000
    tracemalloc.start()
    words, (_, peak) = count(text), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (words, peak < 10 * len(text)) == (1, True)


@pytest.mark.parametrize(
    ("text", "characters"),
    [("👩‍👩‍👧‍👦", 1), ("🇵🇹 👍🏽", 3), ("ole\u0301", 3), ("a b\r\nc", 5), ("é\r\n", 2), ("", 0)],
)
def test_a_character_is_what_a_reader_sees_as_one(text, characters):
    assert count_characters(text) == characters


def test_counting_imports_no_heavy_library():
    code = "import sys, ctg_lib; ctg_lib.count('a'); print({'spacy', 'torch', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
