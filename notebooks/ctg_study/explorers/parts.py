"""The parts that the figures' views are made of: notes, texts with their changes, and bar charts.

Styles that carry meaning are inline, so that a view can be read in Jupyter, which lacks the book's CSS.
"""

from collections.abc import Iterable, Mapping

from ctg_lib.text.changes import Change
from ctg_study.explorers.figure import Element, Node, element

_BAR_ROW = "display:grid;grid-template-columns:7.5em 1fr 4em;gap:.5em;align-items:center"
_SMALLEST_ROUNDED = 0.001


def note(text: str) -> Element:
    """A sentence or two that says what the view shows."""
    return element("p", text, class_="explorer-note")


def passage(*pieces: Node) -> Element:
    """A text that keeps its line breaks."""
    return element("div", *pieces, class_="explorer-text", style="white-space:pre-wrap")


def changed_passage(source: str, changes: Iterable[Change]) -> Element:
    """The source with its deleted words struck through, and its new words underlined."""
    pieces: list[Node] = []
    done = 0
    for change in changes:
        pieces.append(source[done : change.start])
        marked = {"del": source[change.start : change.end], "ins": change.new}
        pieces += [element(tag, text) for tag, text in marked.items() if text]
        done = change.end
    return passage(*pieces, source[done:])


def percent(share: float) -> str:
    """A share as a percentage with one decimal, which does not round a small one to zero."""
    return "<0.1%" if 0 < share < _SMALLEST_ROUNDED else f"{share:.1%}"


def bar_chart(title: str, shares: Mapping[str, float]) -> Element:
    """A labelled bar for each share, on a scale from 0 to 100%."""
    rows = []
    for label, share in shares.items():
        bar = element("div", style=f"width:{share:.1%};height:.9em;background:var(--explorer-bar,#0173b2)")
        cells = (
            element("span", label),
            element("div", bar, class_="explorer-track"),
            element("span", percent(share)),
        )
        rows.append(element("div", *cells, class_="explorer-bar", style=_BAR_ROW))
    return element("div", element("p", element("b", title)), *rows, class_="explorer-chart")
