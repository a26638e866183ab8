"""The check, in code, that a model's rewording still makes the claim of its sentence."""

from collections import Counter
from difflib import SequenceMatcher

import regex
from spacy.tokens import Doc, Token
from wordfreq import zipf_frequency

from ctg_lib.editing.lexicon import LOGIC, PERSONS
from ctg_lib.editing.syntax import REPORTING_VERBS, is_content, is_in_scope, is_name, is_number

_COMMON = 3.6  # on the Zipf scale; a rarer noun is a term, for which no other word can stand
_NEAR_A_NUMBER = 3  # tokens
_NEGATIVE_PREFIX = regex.compile(r"^(?:un|in|im|il|ir|dis|non|anti)-?|less$|ful$")
_SPELLINGS = {"n't": "not", "n’t": "not", "ca": "can", "wo": "will", "'ll": "will", "’ll": "will"}


def _fixed_as(token: Token) -> str:
    """What a token is if a rewording must keep it, in a form that ignores contraction and case. Else ""."""
    word = _SPELLINGS.get(token.lower_, token.lower_)
    if (
        is_number(token)
        or is_name(token)
        or word in LOGIC
        or word == "and"
        or token.tag_ in ("JJR", "JJS", "RBR", "RBS")
        or word == "?"
    ):
        return word
    if token.lemma_ in REPORTING_VERBS or word == "according":  # who says so
        return token.lemma_
    if token.tag_ == "TO" and token.head.dep_ == "advcl":  # an aim is not a fact
        return word
    if word in PERSONS:
        return PERSONS[word]
    if not is_content(token):
        return (
            word if token.dep_ in ("agent", "auxpass") and token.head.tag_ == "VBN" and word == "by" else ""
        )
    near = token.doc[max(token.i - _NEAR_A_NUMBER, 0) : token.i + _NEAR_A_NUMBER + 1]
    is_term = token.pos_ == "NOUN" and zipf_frequency(word, "en") < _COMMON
    is_fixed = (
        is_term or token.ent_type_ in ("DATE", "TIME") or any(map(is_number, near)) or is_in_scope(token)
    )
    return word if is_fixed else ""


def _content(doc: Doc) -> Counter[str]:
    return Counter(token.lemma_.lower() for token in doc if is_content(token))


def changed_words(old: Doc, new: Doc) -> tuple[list[str], list[str]]:
    """The content words that a rewording loses, and those that it brings in."""
    before, after = _content(old), _content(new)
    return list(before - after), list(after - before)


def keeps_claim(old: Doc, new: Doc) -> bool:
    """Whether a rewording has the same numbers, names, persons and logic, and in the same order.

    The content words that the two share must keep their order too, so nothing passes from one to another.
    And no place may have more of them than before, since each could be a new fact.
    """
    shared = {word for word, uses in _content(old).items() if uses == 1 == _content(new)[word]}

    def skeleton(doc: Doc) -> list[str]:
        parts = (
            token.lemma_.lower() if is_content(token) and token.lemma_.lower() in shared else _fixed_as(token)
            for token in doc
        )
        return [*filter(None, parts)]

    def fixed(doc: Doc) -> list[str]:
        return [*filter(None, map(_fixed_as, doc))]

    lost, gained = ({_NEGATIVE_PREFIX.sub("", word) for word in own} for own in changed_words(old, new))
    lemmas = ([token.lemma_.lower() for token in doc if is_content(token)] for doc in (old, new))
    places = SequenceMatcher(None, next(lemmas), next(lemmas), autojunk=False).get_opcodes()
    adds_content = any(end - start > last - first for _, first, last, start, end in places)
    return (
        not adds_content and fixed(old) == fixed(new) and skeleton(old) == skeleton(new) and not lost & gained
    )
