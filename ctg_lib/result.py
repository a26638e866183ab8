"""A finished text, and how it is shown."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

_MARK_STYLE = "border-radius:3px;padding:0 2px;color:#111;white-space:nowrap;background:"


class Marker(NamedTuple):
    """What the model read after `offset` characters of the text. It wrote an `imitated` one itself."""

    offset: int
    label: str
    imitated: bool = False


@dataclass(frozen=True)
class Stage:
    """One step of a method that takes several, such as a plan or a rewrite, with its cost."""

    name: str
    text: str
    words: int
    prompt_tokens: int
    generated_tokens: int
    inserted_tokens: int


@dataclass(frozen=True)
class Result:
    """`ending` is "landed", "model" (it stopped itself), "cut" (truncation) or "limit" (out of tokens)."""

    text: str
    words: int
    target: str
    met: bool
    ending: str
    stop_probability: float | None
    markers: tuple[Marker, ...]
    counter: str
    seed: int
    prompt_tokens: int
    generated_tokens: int
    inserted_tokens: int
    seconds: float
    stages: tuple[Stage, ...] = ()
    chars: str = ""  # the target in characters, if there was one
    style: dict[str, float] = field(default_factory=dict, hash=False)
    achieved: dict[str, float] = field(default_factory=dict, hash=False)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, item: Mapping[str, Any]) -> "Result":
        values = {own.name: item[own.name] for own in fields(cls) if own.name in item}
        values["markers"] = tuple(Marker(*marker) for marker in item["markers"])
        values["stages"] = tuple(Stage(**stage) for stage in item.get("stages", ()))
        return cls(**values)

    @property
    def marked_text(self) -> str:
        """The text as the model read it."""
        return _with_markers(self.text, self.markers, str, lambda marker: marker.label)

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        styles = (f"; {name} {self.achieved[name]:.3g}, target {goal:g}" for name, goal in self.style.items())
        return as_html(self.text, self.markers, self.verdict + "".join(styles))

    @property
    def verdict(self) -> str:
        """The length beside its target."""
        words = f"{self.words} words" + f", target {self.target}" * (self.target != ">0")
        chars = f", {len(self.text)} characters, target {self.chars}" * bool(self.chars)
        ran_out = ", stopped at the token limit" * (self.ending == "limit")
        return f"{words}{chars}: {'met' if self.met else 'missed'}{ran_out}"


def as_html(text: str, markers: Sequence[Marker], caption: str) -> str:
    """Whatever the text holds stays text. The classes keep MathJax from reading dollar signs."""

    def highlight(marker: Marker) -> str:
        look = "#f6c9b4;text-decoration:line-through" if marker.imitated else "#bfe0f5"
        title = "imitated by the model" if marker.imitated else "inserted by the counter"
        return f'<mark style="{_MARK_STYLE}{look}" title="{title}">{html.escape(marker.label)}</mark>'

    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="border-left:3px solid #0173b2;'
        'padding:.2em .8em;margin:.5em 0"><div style="white-space:pre-wrap">'
        f"{_with_markers(text, markers, html.escape, highlight)}</div>"
        f"<small><b>{html.escape(caption)}</b></small></div>"
    )


def _with_markers(
    text: str,
    markers: Sequence[Marker],
    show_text: Callable[[str], str],
    show_marker: Callable[[Marker], str],
) -> str:
    pieces, done = [], 0
    for marker in markers:
        pieces += [show_text(text[done : marker.offset]), " ", show_marker(marker)]
        done = marker.offset
    return "".join([*pieces, show_text(text[done:])])
