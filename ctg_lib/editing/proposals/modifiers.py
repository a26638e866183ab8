"""Deletions of adjectives, adverbs and phrases that only add detail.

"She slowly opened the door" implies "She opened the door", so the adverb can go. That fails under a
negation, and in a rule, an order or a comparison.
"""

from collections.abc import Iterator

from spacy.tokens import Span, Token

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, replacement
from ctg_lib.editing.importance import Importance
from ctg_lib.editing.lexicon import LOGIC, words
from ctg_lib.editing.manuscript import Sentence
from ctg_lib.editing.syntax import (
    child,
    finite_verb,
    is_clause,
    is_in_scope,
    is_name,
    is_number,
    is_past,
    is_person,
    phrase_of,
    text_at,
)

# Adjectives that praise or colour a thing. The parse cannot tell any other from one that defines it, as
# "stale" does in "you can revive a stale loaf".
_DECORATIVE = words(
    """great lovely wonderful beautiful amazing fantastic nice handy useful helpful valuable exciting famed
    delightful impressive remarkable quick brief simple straightforward tiny huge massive enormous actual
    entire particular various existing overall comprehensive careful genuine famous stunning elegant"""
)
# Adverbs that only say how a thing was done. Any other may be part of the claim, as "knowingly" is.
_MANNER = words(
    """carefully quickly quietly slowly gently promptly easily happily gladly suddenly finally politely
    patiently proudly warmly firmly strongly closely steadily gradually neatly eagerly kindly cheerfully"""
)
_PREPOSITIONS = words(
    "in on at during with through across along behind beside near between throughout inside outside"
)
# Verbs that are not complete without the phrase after them.
_NEED_A_PLACE = words(
    """be put place leave set spend have take get lose lay base blame focus make end result depend rely live
    stay sit stand come go look deal work agree start begin provide replace compare associate combine help
    involve include charge share fill point keep hold turn fall find show see observe occur happen"""
)
_TIME_LINKS = words("while as when after before")


def modifiers(sentence: Sentence, importance: Importance) -> Iterator[Edit]:
    """Every deletion of a modifier from a statement."""
    if sentence.root is None or any(token.text == "?" for token in sentence.doc):
        return
    for token in sentence.words:
        span = _adjective(token) or _adverb(token) or _adjunct(token)
        if span and _is_detail(span):
            price = config.MODIFIER + config.MODIFIER_WORD * len(span) * importance.of_part(sentence, span)
            yield replacement(sentence, span.start, span.end, "", price, "modifier")


def _adjective(token: Token) -> Span | None:
    noun, phrase = token.head, phrase_of(token)
    # In "it is great work" the adjective is the point, so only that of an object goes.
    is_particular = noun.dep_ in ("dobj", "pobj") and child(noun, "det", "poss") is not None
    is_apart = text_at(phrase[0], -1).isalpha() and text_at(phrase[-1], 1).isalpha() and phrase[-1] == token
    return (
        phrase
        if token.dep_ == "amod" and token.lower_ in _DECORATIVE and is_particular and is_apart
        else None
    )


def _is_detail(phrase: Span) -> bool:
    """Whether a phrase has no figure, name or word of logic, and nothing around it makes it a condition."""
    verb = next((own for own in phrase.root.ancestors if finite_verb(own)), None)
    if verb is None or not is_clause(verb) or is_in_scope(phrase.root):
        return False
    is_compared = any(
        own.tag_ in ("JJR", "RBR", "JJS", "RBS") or own.lower_ == "than" for own in verb.subtree
    )
    is_a_rule = any(
        own.lower_ in ("must", "should", "need", "needs", "please") for own in (verb, *verb.children)
    )
    return not (
        is_compared
        or is_a_rule
        or any(is_number(own) or is_name(own) or own.lower_ in LOGIC - _TIME_LINKS for own in phrase)
    )


def _adverb(token: Token) -> Span | None:
    phrase = phrase_of(token)
    is_of_manner = token.dep_ == "advmod" and token.lower_ in _MANNER
    is_before_its_verb = (
        token.head.pos_ == "VERB" and token.head.i == phrase.end and token.head.dep_ != "amod"
    )
    return phrase if is_of_manner and is_before_its_verb and text_at(phrase[0], -1).isalpha() else None


def _adjunct(token: Token) -> Span | None:
    """A last phrase that says where, when, how or why something took place."""
    verb, phrase = token.head, phrase_of(token)
    if (
        verb.pos_ != "VERB"
        or verb.i > token.i
        or verb.lemma_ in _NEED_A_PLACE
        or text_at(phrase[-1], 1) not in (".", ",")
    ):
        return None
    # A statement in the present is often a rule, whose phrases say when it holds.
    is_event = is_past(verb) or (verb.tag_ == "VBN" and child(verb, "aux") is not None)
    is_complete = any(own.dep_ in ("dobj", "prep", "prt") and own.i < phrase.start for own in verb.rights)
    if not (is_event and is_complete and text_at(phrase[0], -1).isalnum()):
        return None
    if token.dep_ == "prep":
        thing = child(token, "pobj")
        return (
            phrase if token.lower_ in _PREPOSITIONS and thing is not None and not is_person(thing) else None
        )
    return phrase if token.dep_ == "advcl" and phrase[0].lower_ in ("while", "as") else None
