"""Splits that turn the last phrase of a sentence into a sentence that begins with "This" or "It".

They read less smoothly than a split at a conjunction, so they cost more.
"""

from collections.abc import Iterator

from spacy.tokens import Token

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, replacement
from ctg_lib.editing.manuscript import Sentence
from ctg_lib.editing.proposals.fuller_wordings import is_purpose
from ctg_lib.editing.syntax import (
    SUBJECTS,
    child,
    finite_verb,
    is_clause,
    is_in_scope,
    is_past,
    is_person,
    text_at,
)

_SHORTEST = 5  # words on either side


def afterthoughts(sentence: Sentence) -> Iterator[Edit]:
    """Every last clause of purpose or of description that can stand as a statement."""
    doc = sentence.doc
    for verb in doc if sentence.root is not None and doc[-1].text == "." else ():
        first = verb.left_edge
        is_last = verb.right_edge.i >= len(doc) - 2 and _SHORTEST <= first.i < len(doc) - _SHORTEST
        if (
            not is_last
            or verb.pos_ not in ("VERB", "AUX")
            or verb.head.i > first.i
            or not _is_stated(verb.head)
        ):
            continue
        start, this_is = (
            first.i - (text_at(first, -1) == ","),
            f". This {'was' if is_past(verb.sent.root) else 'is'}",
        )
        if doc[first.i : first.i + 3].text == "in order to":
            yield replacement(sentence, start, first.i + 2, this_is, config.AFTERTHOUGHT, "split")
        elif is_purpose(verb):
            yield replacement(sentence, start, first.i + 1, f"{this_is} to", config.AFTERTHOUGHT, "split")
        elif verb.dep_ == "relcl" and (subject := _subject_for(verb)):
            yield replacement(sentence, first.i, first.i + 1, f". {subject}", config.AFTERTHOUGHT, "split")


def _is_stated(head: Token) -> bool:
    """Whether a word belongs to the main statement, and not to something denied, supposed or reported."""
    path = [head, *head.ancestors]
    is_direct = all(own.dep_ in ("ROOT", "conj", "dobj", "attr", "prep", "pobj") for own in path)
    has_modal = any(own.tag_ == "MD" and own.lower_ != "will" for verb in path for own in verb.lefts)
    return is_direct and not has_modal and is_clause(path[-1]) and not is_in_scope(head)


def _subject_for(verb: Token) -> str:
    """What stands for the "that" in "a tool that sorts files", or "" if the clause picks the thing out."""
    noun, pronoun = verb.head, verb.left_edge
    is_next = pronoun.i == noun.i + 1 and pronoun.dep_ in SUBJECTS and pronoun.nbor() == finite_verb(verb)
    article = child(noun, "det")
    if (
        not is_next
        or article is None
        or article.lower_ not in ("a", "an")
        or noun.head.lemma_ in ("need", "want", "seek", "for")
    ):
        return ""
    return f"This {noun.text}" if is_person(noun) or pronoun.lower_ == "who" else "It"
