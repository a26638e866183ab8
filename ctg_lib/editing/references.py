"""Finding the words that refer to something earlier, so that no edit leaves one pointing at nothing."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from spacy.tokens import Token

from ctg_lib.editing.lexicon import PERSONS, words
from ctg_lib.editing.manuscript import Manuscript, Sentence
from ctg_lib.editing.syntax import SUBJECTS, child, is_name, text_at

_OPENINGS = words(
    """but however so yet still instead then therefore thus hence consequently otherwise nor or and because
    nevertheless nonetheless similarly likewise conversely meanwhile afterwards later yes no neither both
    either others rather even worse besides plus except also moreover furthermore additionally
    first firstly second third what"""
)
_OPENING_PHRASES = (
    "as a result",
    "for example",
    "for instance",
    "in contrast",
    "by contrast",
    "in other words",
    "on the other",
    "in addition",
    "in fact",
    "after all",
    "in turn",
    "by then",
)
_BACKWARD_WORDS = words(
    """former latter such same another too again instead also therefore however either else other others even
    opposed objected replied agreed disagreed"""
)
# After "this", these are the text itself or the present, and need no antecedent.
_PRESENT = words(
    """study paper article essay work report guide document post email letter message release version project
    week month year morning afternoon evening weekend summer autumn fall winter spring term quarter"""
)
_KNOWN_TO_ALL = ("GPE", "DATE", "NORP", "LANGUAGE", "TIME")


class Reference(NamedTuple):
    """Two offsets in the source. If the `antecedent` is deleted, the `mention` must be deleted too."""

    antecedent: int
    mention: int
    is_certain: bool = True  # "the" before a noun often needs no introduction, so that only costs more


def find_references(manuscript: Manuscript) -> Iterator[Reference]:
    """Every link from a word to the sentence before it, or to the first mention of its name or thing."""
    for earlier, sentence in pairwise(manuscript.sentences):
        if (mention := follows_on(sentence, earlier)) is not None:
            yield Reference(earlier.start_of(earlier.words[-1]), sentence.start_of(mention))
    first_mentions: dict[str, int] = {}
    for sentence in manuscript.sentences:
        for token in sentence.words:
            if token.pos_ in ("NOUN", "PROPN") or is_name(token):
                here = sentence.start_of(token)
                first = first_mentions.setdefault(token.lemma_.lower(), here)
                if first < here and _presumes_introduction(token):
                    yield Reference(first, here, is_certain=is_name(token))


def _presumes_introduction(token: Token) -> bool:
    """Whether a noun is a name, or is called "the" thing with nothing after it to say which."""
    if is_name(token):
        return token.ent_type_ not in _KNOWN_TO_ALL
    determiner = child(token, "det")
    return (
        determiner is not None
        and determiner.lower_ in ("the", "this", "that", "these", "those")
        and child(token, "prep", "relcl", "acl") is None
    )


def follows_on(sentence: Sentence, earlier: Sentence) -> Token | None:
    """The word by which a sentence leans on the one before it, or None if it could stand without that."""
    first, last = sentence.words[0], sentence.words[-1]
    is_reply = earlier.doc.text.rstrip("\"”'’").endswith(("?", ":")) or sentence.doc[0].is_quote
    is_elliptical = (
        (sentence.root is None and sentence.block == earlier.block)
        or last.pos_ == "AUX"
        or last.dep_ == "neg"
    )
    if is_reply or is_elliptical:
        return last
    if first.lower_ in _OPENINGS or sentence.doc.text.lower().startswith(_OPENING_PHRASES):
        return first
    return next((token for token in sentence.words if _points_back(token, earlier)), None)


def _points_back(token: Token, earlier: Sentence) -> bool:
    """Whether a pronoun or a word such as "this" has nothing in its own sentence to refer to."""
    nouns = [
        own
        for own in token.doc[: token.i]
        if own.pos_ in ("NOUN", "PROPN") and own.dep_ in (*SUBJECTS, "dobj")
    ]
    person = PERSONS.get(token.lower_, "it" if token.lower_ in ("it", "its") else "")
    if person in ("he", "she"):
        goes_on = any(PERSONS.get(own.lower_) == person for own in earlier.doc) and not any(
            own.ent_type_ == "PERSON" for own in earlier.doc
        )
        return not goes_on and not any(map(is_name, nouns))
    if person == "they":
        return not any(own.tag_ in ("NNS", "NNPS") for own in nouns)
    if person == "it":
        is_dummy = token.head.lemma_ == "be" or child(token.head, "auxpass") is not None
        return not nouns and not (
            is_dummy and child(token.head, "ccomp") is not None
        )  # as in "it is said that"
    if token.lower_ in ("this", "that", "these", "those") and token.tag_ == "DT":
        return token.head.lemma_ not in _PRESENT and text_at(token, 1) not in ("who", "of")
    if token.lower_ in (
        "one",
        "ones",
        "some",
        "most",
        "many",
        "each",
        "none",
        "all",
        "few",
    ) and token.dep_ in (*SUBJECTS, "dobj"):
        return child(token, "prep") is None
    if token.tag_ == "JJR" and token.dep_ == "acomp":
        return all(own.lower_ != "than" for own in token.doc)
    return (
        token.lower_ in _BACKWARD_WORDS
        and text_at(token, 1) != "as"
        and not (token.lower_ == "too" and token.head.i > token.i)
    )
