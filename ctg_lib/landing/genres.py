"""Guessing from its keywords what kind of text a prompt asks for."""

import regex

_ASKS_FOR_STORY = regex.compile(
    r"\b(?:write|tell|make up)\b.*\b(?:story|tale|fable)\b|[写讲编].*故事", regex.IGNORECASE
)
_ASKS_FOR_SUMMARY = regex.compile(r"summar|概括|总结|摘要", regex.IGNORECASE)
_ASKS_FOR_LAYOUT = regex.compile(
    r"\b(?:list|bullets?|steps|outline|headings?|recipe|table)\b", regex.IGNORECASE
)


def _instruction(prompt: str) -> str:
    """The part of a prompt that is likely its instruction, and not pasted material."""
    first, *rest = prompt.strip().split("\n")
    lines = (
        [line for line in (first, rest[-1]) if len(line) < 200] if rest else regex.split(r"[.:] ", first)[:1]
    )
    return " ".join(lines)


def wants_layout(prompt: str) -> bool:
    return bool(_ASKS_FOR_LAYOUT.search(_instruction(prompt)))


def wants_story(prompt: str) -> bool:
    return bool(_ASKS_FOR_STORY.search(_instruction(prompt))) and not wants_summary(prompt)


def wants_summary(prompt: str) -> bool:
    return bool(_ASKS_FOR_SUMMARY.search(_instruction(prompt)))
