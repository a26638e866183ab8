"""An edit, which is a priced replacement of a span of the source, and how edits are made and applied."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from ctg_lib.editing.manuscript import Sentence
from ctg_lib.text.changes import Change, apply_changes, diff
from ctg_lib.text.dictionary import article_for

type Kind = Literal[
    "wording", "emphasis", "modifier", "clause", "sentence", "split", "join", "rewording", "explanation"
]

LOSSY = ("modifier", "clause", "sentence")  # the kinds that take content away
_SPACE_BEFORE = regex.compile(r"(?r)\s*")
_SPACE = regex.compile(r"\s*")
_NEXT_WORD = regex.compile(r"\W*\w*")


@dataclass(frozen=True, eq=False)
class Edit:
    """A proposal to put `new` in the place of `source[start:end]`, which begins in `sentence`."""

    sentence: Sentence
    start: int
    end: int
    new: str
    price: float
    kind: Kind

    def reach(self, source: str) -> int:
        """The offset before which no later edit may start.

        A word stays between two edits, so that each finds the capital, comma or article that it expects.
        """
        if self.kind == "sentence":
            return self.end
        if self.new[-1:].isalnum() and self.kind == "wording" and source.startswith(",", self.end):
            return self.end
        following = _NEXT_WORD.match(source, self.end).end()
        return following if self.kind == "join" else max(min(following, self.sentence.end), self.end)

    def in_context(self, source: str) -> tuple[str, str]:
        """Its sentence before and after it. For a join, that includes the first word of the next."""
        start, end = min(self.sentence.start, self.start), max(self.sentence.end, self.reach(source))
        return source[start:end], source[start : self.start] + self.new + source[self.end : end]


def capitalized(text: str) -> str:
    """The text with a capital first letter, unless its first word has one inside, as "iPhone" does."""
    return text if regex.match(r"\w+\p{Lu}", text) else text[:1].upper() + text[1:]


def replacement(
    sentence: Sentence, first: int, last: int, new: str, price: float, kind: Kind = "wording"
) -> Edit:
    """The edit that puts `new` for the tokens from `first` up to `last`, and mends what lies around them.

    With no tokens it inserts before `first`, and with no `new` it deletes. Spaces, a capital at the start of
    the sentence, and "a" or "an" are put right.
    """
    doc = sentence.doc
    following = doc[last].text if last < len(doc) else ""
    is_capital = first < last and doc[first].text[0].isupper() and opens_sentence(sentence, first)
    if first and doc[first - 1].lower_ in ("a", "an") and doc[first - 1].whitespace_:
        article = article_for((new or following or "x").split()[0])
        if article != doc[first - 1].lower_:
            return replacement(sentence, first - 1, last, f"{article} {new}".strip(), price, kind)
    if first == last:
        start = sentence.start_of(doc[first]) if new[0].isalnum() else sentence.end_of(doc[first - 1])
        return Edit(sentence, start, start, new + " " * new[0].isalnum(), price, kind)
    start, end = sentence.start_of(doc[first]), sentence.end_of(doc[last - 1])
    is_spaced = first > 0 and bool(doc[first - 1].whitespace_)
    if new[:1].isalnum():
        new = " " * (first > 0 and not is_spaced and doc[first - 1].text[-1].isalnum()) + new
        return Edit(sentence, start, end, capitalized(new) if is_capital else new, price, kind)
    if not new and following and (is_capital or not (is_spaced or doc[first].is_punct)):
        initial = capitalized(following)[0] if is_capital else following[0]
        is_changed = initial != following[0]
        return Edit(
            sentence, start, sentence.start_of(doc[last]) + is_changed, initial * is_changed, price, kind
        )
    start = sentence.offsets[doc[first].idx - 1] if is_spaced else start
    needs_space = not doc[last - 1].whitespace_ and following[:1].isalnum()  # as after a closed-up dash
    return Edit(sentence, start, end, new + " " * needs_space, price, kind)


def opens_sentence(sentence: Sentence, index: int) -> bool:
    """Whether a token is the first word of its sentence, or the first after a label such as "Methods:"."""
    token = sentence.doc[index]
    return token == sentence.words[0] or (index > 0 and token.nbor(-1).text == ":" and token.is_title)


def changes_of(source: str, edits: Iterable[Edit]) -> list[Change]:
    """The changes that a set of edits makes, in whole words."""
    edits = sorted(edits, key=lambda edit: edit.start)
    changes = list(_dropped(source, [edit for edit in edits if edit.kind == "sentence"]))
    for edit in edits:
        if edit.kind != "sentence":
            end = edit.end + len(regex.match(r"\w*", source, pos=edit.end)[0]) * edit.new[-1:].isalnum()
            found = diff(source[edit.start : end], edit.new + source[edit.end : end])
            changes += [Change(edit.start + own.start, edit.start + own.end, own.new) for own in found]
    return sorted(changes, key=lambda change: change.start)


def edited(source: str, edits: Iterable[Edit]) -> str:
    """The text after the edits."""
    return apply_changes(source, changes_of(source, edits))


def _dropped(source: str, drops: list[Edit]) -> Iterator[Change]:
    """One deletion for each run of dropped sentences. Of the gaps around and in it, the widest stays."""
    runs: list[list[int]] = []
    for drop in drops:
        if runs and not source[runs[-1][1] : drop.start].strip():
            runs[-1][1] = drop.end
        else:
            runs.append([drop.start, drop.end])
    for start, end in runs:
        before, after = _SPACE_BEFORE.match(source, 0, start).start(), _SPACE.match(source, end).end()
        gaps = [
            (before, start),
            *(gap.span() for gap in regex.finditer(r"\n\s*\n", source, pos=start, endpos=end)),
            (end, after),
        ]
        if before == 0 or after == len(source):
            yield Change(start, after, "") if before == 0 else Change(before, end, "")
            continue
        kept = max(gaps, key=lambda gap: source.count("\n", *gap))
        yield from (Change(*span, "") for span in ((before, kept[0]), (kept[1], after)) if span[0] < span[1])
