"""A finished text, and how it is shown."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

from ctg_lib.text.changes import Change, with_changes, word_diff
from ctg_lib.text.counting import count_characters

_MARK_STYLE = "border-radius:3px;padding:0 2px;color:#111;white-space:nowrap;background:"
_CHANGE_STYLE = "border-radius:3px;color:#111;background:"


class Marker(NamedTuple):
    """A length marker that the model read, such as "[20 words]". It is never part of the text.

    Attributes:
        offset: How many characters of the text come before it.
        label: The marker as the model read it.
        imitated: Whether the model wrote it, rather than the counter.
    """

    offset: int
    label: str
    imitated: bool = False


@dataclass(frozen=True)
class Stage:
    """One step of a method that takes several, such as a plan or a rewrite.

    Attributes:
        name: What the step was: "plan", "draft", "analysis", "answer", "rewrite" or "revision".
        text: What it produced.
        words: The number of words in `text`.
        prompt_tokens: The tokens of prompts that the step read.
        generated_tokens: The tokens that it sampled.
        inserted_tokens: The tokens that it fed to the model, such as markers.
    """

    name: str
    text: str
    words: int
    prompt_tokens: int
    generated_tokens: int
    inserted_tokens: int


@dataclass(frozen=True)
class Result:
    """A finished text, with how it was made. In a notebook it shows with its markers or changes marked.

    Attributes:
        text: The text, without any markers.
        words: The number of words in `text`.
        target: The length that was asked for, such as "60" or "100-150". It is ">0" if only characters
            were limited.
        met: Whether the text has the length that was asked for, in words and in characters, and has
            every required phrase and no banned one. The style plays no part in it.
        ending: How the text ended: "landed" (landing chose the ending), "model" (the model stopped),
            "cut" (it was truncated), "limit" (it ran out of tokens, which is never `met`) or "refused"
            (a server declined, and the text is empty).
        stop_probability: The probability that the model gave to stopping there, or None if it is not known.
        markers: Each `Marker` that the model read, in order.
        counter: The name of the counter that counted `words`.
        seed: This item's own seed. Give it to `Writer.write` to get the same text again.
        prompt_tokens: The tokens of prompts that the model read.
        generated_tokens: The tokens that were sampled, those of discarded forks included.
        inserted_tokens: The tokens that were fed to the model in mid-answer, such as markers.
        seconds: The method's own time, plus its share of the forward passes that it took part in.
        stages: Each `Stage` of a method that takes several steps.
        chars: The target in characters, or "" if there was none.
        style: The attribute values that were asked for.
        achieved: The measured value of each attribute in `style`.
        changes: For a rewrite, each `Change` that turns the source into `text`, in order.
        source: For a rewrite, the text that was given. `to_dict` leaves it out, as it does a prompt.
        phrase_faults: A few words, such as "lacks 'tea'", for each phrase that is wrongly absent or present.
        alternatives: The further texts, each a `Result`, if several were asked for. Their tokens and time
            are counted in the first.
    """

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
    changes: tuple[Change, ...] = ()
    source: str = field(default="", repr=False, compare=False)
    phrase_faults: tuple[str, ...] = ()
    alternatives: tuple["Result", ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The fields as a dictionary that can be written as JSON."""
        item = asdict(self) | {"alternatives": [other.to_dict() for other in self.alternatives]}
        unused = [name for name in ("phrase_faults", "alternatives") if not item[name]]
        return {name: value for name, value in item.items() if name not in ("source", *unused)}

    @classmethod
    def from_dict(cls, item: Mapping[str, Any]) -> "Result":
        """Make a result again from its fields.

        Args:
            item: What `to_dict` gave, or a line of a run record. Other keys are ignored.
        """
        values = {own.name: item[own.name] for own in fields(cls) if own.name in item}
        values["markers"] = tuple(Marker(*marker) for marker in item["markers"])
        values["stages"] = tuple(Stage(**stage) for stage in item.get("stages", ()))
        values["changes"] = tuple(Change(**change) for change in item.get("changes", ()))
        values["phrase_faults"] = tuple(item.get("phrase_faults", ()))
        values["alternatives"] = tuple(map(cls.from_dict, item.get("alternatives", ())))
        return cls(**values)

    @property
    def marked_text(self) -> str:
        """The text with its markers put back, as the model read it."""
        return _with_markers(self.text, self.markers, str, lambda marker: marker.label)

    @property
    def diff(self) -> str:
        """The source of a rewrite with its changes in place, as [-deleted-] and {+inserted+}."""
        return word_diff(self.source, self.changes) if self.source else self.text

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        styles = (f"; {name} {self.achieved[name]:.3g}, target {goal:g}" for name, goal in self.style.items())
        caption = self.verdict + "".join(styles)
        if not self.source:
            return as_html(self.text, self.markers, caption) + "".join(
                o._repr_html_() for o in self.alternatives
            )
        deleted = f'<del style="{_CHANGE_STYLE}#f6c9b4">{{}}</del>'.format
        inserted = f'<ins style="{_CHANGE_STYLE}#bfe0f5">{{}}</ins>'.format
        shown = with_changes(
            self.source,
            self.changes,
            html.escape,
            lambda old: deleted(html.escape(old)),
            lambda new: inserted(html.escape(new)),
        )
        return _framed(shown, caption)

    @property
    def verdict(self) -> str:
        """One line that sets the length beside its target, such as "60 words, target 60: met"."""
        unit = "word" if self.words == 1 else "words"
        words = f"{self.words} {unit}" + f", target {self.target}" * (self.target != ">0")
        chars = f", {count_characters(self.text)} characters, target {self.chars}" * bool(self.chars)
        ran_out = ", stopped at the token limit" * (self.ending == "limit")
        faults = "".join(f", {fault}" for fault in self.phrase_faults)
        return f"{words}{chars}{faults}: {'met' if self.met else 'missed'}{ran_out}"


def as_html(text: str, markers: Sequence[Marker], caption: str) -> str:
    """A text as HTML, with its markers highlighted. It is escaped, and hidden from MathJax."""

    def highlight(marker: Marker) -> str:
        look = "#f6c9b4;text-decoration:line-through" if marker.imitated else "#bfe0f5"
        title = "imitated by the model" if marker.imitated else "inserted by the counter"
        return f'<mark style="{_MARK_STYLE}{look}" title="{title}">{html.escape(marker.label)}</mark>'

    return _framed(_with_markers(text, markers, html.escape, highlight), caption)


def _framed(body: str, caption: str) -> str:
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="border-left:3px solid #0173b2;'
        'padding:.2em .8em;margin:.5em 0"><div style="white-space:pre-wrap">'
        f"{body}</div>"
        f"<small><b>{html.escape(caption)}</b></small></div>"
    )


def _with_markers(
    text: str,
    markers: Sequence[Marker],
    show_text: Callable[[str], str],
    show_marker: Callable[[Marker], str],
) -> str:
    """Interleave a text with its markers, and format each with the given function."""
    pieces, done = [], 0
    for marker in markers:
        pieces += [show_text(text[done : marker.offset]), " ", show_marker(marker)]
        done = marker.offset
    return "".join([*pieces, show_text(text[done:])])
