"""Edits that lengthen a pair or a list that "and" joins, by repeating what its members share."""

from collections.abc import Iterator
from dataclasses import replace

from spacy.tokens import Token

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, replacement
from ctg_lib.editing.lexicon import words
from ctg_lib.editing.manuscript import Sentence
from ctg_lib.editing.proposals.fuller_wordings import RELATIONS
from ctg_lib.editing.syntax import (
    AUXILIARIES,
    SUBJECTS,
    child,
    finite_verb,
    is_in_scope,
    pronoun_for,
    text_at,
)

_PREPOSITIONS = words("for with in on about from by")


def fuller_coordinations(sentence: Sentence) -> Iterator[Edit]:
    """Every way of spelling out a pair or a list."""
    for token in sentence.words:
        yield from _correlative(sentence, token)
        yield from _last_of_three(sentence, token)
        if (
            token.dep_ == "conj"
            and token.left_edge.i > 1
            and text_at(token.left_edge, -1) in ("and", "but", "or")
        ):
            yield from (_second_verb if token.pos_ in ("VERB", "AUX") else _second_noun)(sentence, token)


def _correlative(sentence: Sentence, token: Token) -> Iterator[Edit]:
    """Put "both" before two adjectives that are said of one thing."""
    second, first = child(token, "conj"), token.left_edge
    if (
        token.dep_ == "acomp"
        and second is not None
        and second.pos_ == "ADJ"
        and second.i - token.i == 2
        and text_at(token, 1) == "and"
        and first == token
        and text_at(token, -1) == token.head.lower_
        and not is_in_scope(token)
    ):
        yield replacement(sentence, first.i, first.i, "both", config.RESTRUCTURING)


def _last_of_three(sentence: Sentence, first: Token) -> Iterator[Edit]:
    """Turn "bread, milk and eggs" into "bread and milk, as well as eggs"."""
    second = child(first, "conj")
    third = None if second is None else child(second, "conj")
    if (
        second is None
        or third is None
        or first.dep_ not in ("dobj", "pobj")
        or child(third, "conj") is not None
        or is_in_scope(first)
    ):
        return
    comma, joint = second.left_edge.i - 1, third.left_edge.i - 1
    are_nouns = {own.pos_ for own in (first, second, third)} <= {
        "NOUN",
        "PROPN",
    } and first.head.lower_ not in ("between", "among", "as")
    if are_nouns and first.doc[comma].text == "," and first.doc[joint].lower_ == "and":
        middle = first.doc[comma + 1 : joint].text.removesuffix(",")
        edit = replacement(sentence, comma, joint + 1, f", {middle}, as well as", config.RESTRUCTURING)
        yield replace(edit, new=f" and{edit.new[1:]}")


def _second_verb(sentence: Sentence, verb: Token) -> Iterator[Edit]:
    """Repeat the subject, the auxiliary or "to" before the second of two verbs."""
    first, start = verb.head, verb.left_edge
    if (
        child(verb, *SUBJECTS) is not None
        or first.dep_ == "conj"
        or child(verb, "conj") is not None
        or is_in_scope(first)
    ):
        return
    helpers = [own for own in first.lefts if own.dep_ in AUXILIARIES]
    subject = child(first, "nsubj", "nsubjpass")
    is_bare = child(verb, *AUXILIARIES) is None and verb.tag_ == first.tag_
    if (
        subject is not None
        and first.dep_ == "ROOT"
        and sentence.doc[-1].text != "?"
        and (pronoun := pronoun_for(subject))
    ):
        shared = "".join(f" {own.lower_}" for own in helpers) if is_bare else ""
        if (is_bare or finite_verb(verb)) and shared.replace(" ", "").isalpha() == bool(shared):
            joint = start.nbor(-1)
            comma = joint.i - (text_at(joint, -1) == ",")
            yield replacement(
                sentence, comma, start.i, f", {joint.text} {pronoun}{shared}", config.REPEATED_WORD
            )
    elif is_bare and [own.lower_ for own in helpers] == ["to"] and start == verb:
        yield replacement(sentence, start.i, start.i, "to", config.REPEATED_WORD)


def _second_noun(sentence: Sentence, noun: Token) -> Iterator[Edit]:
    """Repeat the preposition before the second of two nouns, or join two objects with "as well as"."""
    first, start = noun.head, noun.left_edge
    joint = start.nbor(-1)
    if (
        first.dep_ not in ("pobj", "dobj")
        or child(noun, "conj") is not None
        or joint.lower_ != "and"
        or text_at(joint, -1) == ","
    ):
        return
    if (
        noun.pos_ != "NOUN"
        or first.pos_ != "NOUN"
        or is_in_scope(first)
        or child(first, "preconj") is not None
        or any(own.lemma_ in RELATIONS or own.lower_ == "both" for own in sentence.doc)
    ):
        return
    # With no words of its own before it, the second noun may share the first one's adjective or article.
    if (start == noun or start.dep_ in ("compound", "amod")) and first.left_edge != first:
        return
    if first.head.lower_ in _PREPOSITIONS and start != noun:
        yield replacement(sentence, start.i, start.i, first.head.lower_, config.REPEATED_WORD)
    if start != noun and (first.dep_ == "dobj" or first.head.head.pos_ == "VERB"):
        yield replacement(sentence, joint.i, start.i, "as well as", config.RESTRUCTURING)
