"""Edits that lengthen a pair or a list that "and" joins, by repeating what its members share."""

from collections.abc import Iterator
from dataclasses import replace

from spacy.tokens import Token

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, replacement
from ctg_lib.editing.manuscript import Sentence
from ctg_lib.editing.syntax import (
    AUXILIARIES,
    SUBJECTS,
    child,
    finite_verb,
    is_in_scope,
    pronoun_for,
    shares_subject,
    text_at,
)


def fuller_coordinations(sentence: Sentence) -> Iterator[Edit]:
    """Every way of spelling out a pair or a list."""
    for token in sentence.words:
        yield from _correlative(sentence, token)
        yield from _last_of_three(sentence, token)
        is_second = token.dep_ == "conj" and text_at(token.left_edge, -1) in ("and", "but", "or")
        if (
            is_second
            and shares_subject(token)
            and token.pos_ in ("VERB", "AUX")
            and text_at(token.left_edge, -2)[:1] not in "-–—"
        ):
            yield from _second_verb(sentence, token)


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
    if (
        are_nouns
        and text_at(third.right_edge, 1) == "."
        and first.doc[comma].text == ","
        and first.doc[joint].lower_ == "and"
    ):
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
        and subject.tag_ != "NNS"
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
