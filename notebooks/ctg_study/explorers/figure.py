"""An interactive figure: its sliders, its views, and the HTML that holds them.

A view is a tree of elements whose leaves are strings. A string is escaped here, and becomes a text node in
the browser, so nothing that a model wrote is ever read as markup.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import prod
from typing import NamedTuple

type Node = Element | str


class Element(NamedTuple):
    """An HTML element. As JSON it is the list [tag, attributes, children], which the script reads."""

    tag: str
    attributes: dict[str, str]
    children: tuple[Node, ...]


def element(tag: str, *children: Node, **attributes: str) -> Element:
    """Make an element. Write `class_` for the attribute "class"."""
    return Element(tag, {name.rstrip("_"): value for name, value in attributes.items()}, children)


def to_html(node: Node) -> str:
    """The HTML of an element or a string, with every string escaped."""
    if isinstance(node, str):
        return escape(node)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in node.attributes.items())
    return f"<{node.tag}{attributes}>{''.join(map(to_html, node.children))}</{node.tag}>"


class Slider(NamedTuple):
    """A control, with its label, the name of each of its positions, and the position at which it starts."""

    label: str
    positions: Sequence[str]
    start: int = 0


@dataclass(frozen=True, repr=False)
class Explorer:
    """An interactive figure, which a notebook displays.

    Attributes:
        title: What the figure shows. It stands above the controls.
        sliders: The controls.
        views: The elements to show for each setting of the sliders, in the order of `itertools.product`.
    """

    title: str
    sliders: Sequence[Slider]
    views: Sequence[Sequence[Node]]

    def __post_init__(self) -> None:
        if len(self.views) != (settings := prod(len(slider.positions) for slider in self.sliders)):
            raise ValueError(f"the sliders have {settings} settings, but there are {len(self.views)} views")

    def __repr__(self) -> str:
        return f"<Interactive figure: {self.title}>"

    def html(self) -> str:
        """The figure with its starting view. The controls stay hidden until the script has connected them."""
        start = 0
        for slider in self.sliders:
            start = start * len(slider.positions) + slider.start
        data = {"positions": [slider.positions for slider in self.sliders], "views": self.views}
        # With no "<" in it, the data cannot close its own element.
        payload = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
        return (
            '<div class="explorer tex2jax_ignore mathjax_ignore" role="group" '
            f'aria-label="{escape(self.title)}"><p class="explorer-title"><b>{escape(self.title)}</b></p>'
            f'<div class="explorer-controls" hidden>{"".join(map(_slider_html, self.sliders))}</div>'
            f'<div class="explorer-view" aria-live="polite">{"".join(map(to_html, self.views[start]))}</div>'
            f'<script type="application/json">{payload}</script></div>'
        )

    _repr_html_ = html


def _slider_html(slider: Slider) -> str:
    return (
        f'<label><span>{escape(slider.label)}: <b aria-hidden="true"></b></span>'
        f'<input type="range" min="0" max="{len(slider.positions) - 1}" value="{slider.start}" '
        'autocomplete="off"></label>'
    )
