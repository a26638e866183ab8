"""A finished text, and how it is shown."""

import html
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, item: Mapping[str, Any]) -> "Result":
        values = {field.name: item[field.name] for field in fields(cls) if field.name in item}
        values["markers"] = tuple(Marker(*marker) for marker in item["markers"])
        values["stages"] = tuple(Stage(**stage) for stage in item.get("stages", ()))
        return cls(**values)

    @property
    def marked_text(self) -> str:
        """The text as the model read it."""
        return self._with_markers(str, lambda marker: marker.label)

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        def highlight(marker: Marker) -> str:
            look = "#f6c9b4;text-decoration:line-through" if marker.imitated else "#bfe0f5"
            title = "imitated by the model" if marker.imitated else "inserted by the counter"
            return f'<mark style="{_MARK_STYLE}{look}" title="{title}">{html.escape(marker.label)}</mark>'

        verdict = "met" if self.met else "missed"
        ran_out = ", stopped at the token limit" * (self.ending == "limit")
        caption = html.escape(f"{self.words} words, target {self.target}: {verdict}{ran_out}")
        # The classes keep MathJax from reading the text between two dollar signs as a formula.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="border-left:3px solid #0173b2;'
            'padding:.2em .8em;margin:.5em 0"><div style="white-space:pre-wrap">'
            f"{self._with_markers(html.escape, highlight)}</div><small><b>{caption}</b></small></div>"
        )

    def _with_markers(self, show_text: Callable[[str], str], show_marker: Callable[[Marker], str]) -> str:
        pieces, done = [], 0
        for marker in self.markers:
            pieces += [show_text(self.text[done : marker.offset]), " ", show_marker(marker)]
            done = marker.offset
        return "".join([*pieces, show_text(self.text[done:])])
