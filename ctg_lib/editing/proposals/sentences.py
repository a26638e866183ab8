"""Deletions of whole sentences."""

from collections.abc import Iterator, Sequence

import regex

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit
from ctg_lib.editing.importance import Importance
from ctg_lib.editing.manuscript import Manuscript, Sentence
from ctg_lib.editing.protection import Protection, is_list_item
from ctg_lib.editing.references import follows_on
from ctg_lib.editing.syntax import is_number

_ORDINALS = ("first", "firstly", "second", "secondly", "third", "thirdly", "fourth", "finally", "lastly")
_NUMBERED = regex.compile(r"\(?\d+[.)]")
_LONGEST_RUN = 8  # sentences


def sentence_deletions(manuscript: Manuscript, importance: Importance, is_summary: bool) -> Iterator[Edit]:
    """A deletion for each sentence that may go, and for it together with those that follow on from it."""
    sentences = manuscript.sentences
    most = Protection.VERBATIM if is_summary else Protection.LAYOUT
    for first, opening in enumerate(sentences):
        price = 0.0
        for index, sentence in enumerate(sentences[first : first + _LONGEST_RUN], start=first):
            is_apart = index > first and bool(
                manuscript.source[sentences[index - 1].end : sentence.start].strip()
            )
            if (
                is_apart
                or sentence is importance.lead
                or manuscript.protection_in(sentence.start, sentence.end) > most
                or _holds_structure(manuscript, index)
            ):
                break
            price += config.SENTENCE + config.SENTENCE_WORD * len(sentence.words) * importance.of(sentence)
            if _can_stand_alone(manuscript, sentences[first : index + 1]):
                yield Edit(opening, opening.start, sentence.end, "", price, "sentence")
            if index + 1 == len(sentences) or not follows_on(sentences[index + 1], sentence):
                break


def _holds_structure(manuscript: Manuscript, index: int) -> bool:
    """Whether a sentence opens a section or a list, introduces what follows, or is one of a series."""
    document, sentence = manuscript.document, manuscript.sentences[index]
    if (
        sentence.doc[-1].text == ":"
        or sentence.words[0].lower_ in _ORDINALS
        or _NUMBERED.match(sentence.doc.text)
    ):
        return True
    if index and manuscript.sentences[index - 1].block == sentence.block:
        return False
    place = document.blocks.index(sentence.block)
    if not is_list_item(document, sentence.block):
        return place > 0 and document.blocks[place - 1].kind == "heading"
    introduction = next(
        (own for own in manuscript.sentences[index::-1] if not is_list_item(document, own.block)), None
    )
    is_counted = introduction is not None and any(map(is_number, introduction.doc))
    has_parts = any(document.source[own.start].isspace() for own in document.blocks[place + 1 : place + 2])
    return is_counted or has_parts or not place or not is_list_item(document, document.blocks[place - 1])


def _can_stand_alone(manuscript: Manuscript, run: Sequence[Sentence]) -> bool:
    """Whether the run can go without taking half of some markup, or the bullet of an item that stays."""
    start, end = run[0].start, run[-1].end
    if manuscript.protection[end] or (start and manuscript.protection[start - 1]):
        return False
    items = {own.block for own in run if is_list_item(manuscript.document, own.block)}
    opened = [item for item in items if not manuscript.source[item.start : max(start, item.start)].strip()]
    return all(item.end <= end for item in opened)
