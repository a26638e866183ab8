"""Changes to a text: finding them, applying them, and showing them in place."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from operator import eq

import regex

from ctg_lib.text.counting import UNSPACED, count
from ctg_lib.text.document import Document
from ctg_lib.text.prose import find_sentences

_PIECE = regex.compile(rf"[{UNSPACED}]|\w+(?:['’]\w+)*|\S|\s+")


@dataclass(frozen=True)
class Change:
    """One change to a text that was rewritten: `new` takes the place of `source[start:end]`.

    Attributes:
        start: The offset in the source, in characters, at which the change begins.
        end: The offset at which it ends. For an insertion, it equals `start`.
        new: The text that is put there. For a deletion, it is empty.
    """

    start: int
    end: int
    new: str


def diff(old: str, new: str) -> list[Change]:
    """The changes, in whole words, that turn one text into another."""
    before, after = _PIECE.findall(old), _PIECE.findall(new)
    offsets, changes = [0, *accumulate(map(len, before))], list[Change]()
    for kind, first, last, start, end in SequenceMatcher(str.isspace, before, after).get_opcodes():
        change = Change(offsets[first], offsets[last], "".join(after[start:end]))
        if kind != "equal" and changes and old[changes[-1].end : change.start] == " ":
            changes[-1] = Change(changes[-1].start, change.end, f"{changes[-1].new} {change.new}")
        elif kind != "equal":
            changes.append(change)
    return changes


def shared_ends[T](old: Sequence[T], new: Sequence[T]) -> tuple[int, int]:
    """How many items two sequences share at their start, and how many of the rest at their end."""

    def shared(first: Sequence[T], second: Sequence[T]) -> int:
        return sum(takewhile(bool, map(eq, first, second)))

    head = shared(old, new)
    return head, shared(old[head:][::-1], new[head:][::-1])


def with_changes(
    source: str,
    changes: Iterable[Change],
    kept: Callable[[str], str],
    deleted: Callable[[str], str],
    inserted: Callable[[str], str],
) -> str:
    """Go through a text and its changes in order, and format each piece with the function for its kind."""
    pieces, done = [], 0
    for change in changes:
        old = source[change.start : change.end]
        pieces += [
            kept(source[done : change.start]),
            old and deleted(old),
            change.new and inserted(change.new),
        ]
        done = change.end
    return "".join([*pieces, kept(source[done:])])


def apply_changes(source: str, changes: Iterable[Change]) -> str:
    """The text that the changes make of the source."""
    return with_changes(source, changes, str, lambda _: "", str)


def compose(source: str, first: Sequence[Change], second: Sequence[Change]) -> list[Change]:
    """The changes to the source that do what `first` and then `second` do. Those that overlap become one."""
    # Each character of the text, with the offset in the source from which it comes, or None if it is new.
    marked: list[tuple[str, int | None]] = [(character, at) for at, character in enumerate(source)]
    for change in (*reversed(first), *reversed(second)):
        marked[change.start : change.end] = [(character, None) for character in change.new]
    changes, done, new = [], 0, ""
    for character, at in (*marked, ("", len(source))):
        if at is None:
            new += character
            continue
        if new or done < at:
            changes.append(Change(done, at, new))
        done, new = at + 1, ""
    return changes


def word_diff(source: str, changes: Iterable[Change]) -> str:
    """The source with its changes marked as git's word diff does: [-deleted-] and {+inserted+}."""
    visible = (own for own in changes if own.new or source[own.start : own.end].strip())
    return with_changes(source, visible, str, "[-{}-]".format, "{{+{}+}}".format).rstrip()


def dropped_sentences(source: str, changes: Sequence[Change]) -> list[str]:
    """The sentences of the source of which no word is left."""
    return list(_covered(source, [(change.start, change.end) for change in changes]))


def added_sentences(source: str, changes: Sequence[Change]) -> list[str]:
    """The sentences of the new text that have no word from the source."""
    spans, shift = [], 0
    for change in changes:
        spans.append((change.start + shift, change.start + shift + len(change.new)))
        shift += len(change.new) - (change.end - change.start)
    return list(_covered(apply_changes(source, changes), spans))


def _covered(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[str]:
    """The sentences whose words all lie inside the spans."""
    document, rest = Document.parse(text), list(text)
    for start, end in spans:
        rest[start:end] = " " * (end - start)
    for block in document.blocks:
        for start, end in find_sentences(document, block) if block.is_prose else ():
            if count(text[start:end]) and not count("".join(rest[start:end])):
                yield " ".join(text[start:end].split())
