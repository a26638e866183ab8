"""Edits that split a sentence in two, which lowers a reading grade more than any word does."""

from collections.abc import Iterator
from dataclasses import replace

from spacy.tokens import Token

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, capitalized, replacement
from ctg_lib.editing.manuscript import Sentence
from ctg_lib.editing.syntax import (
    AUXILIARIES,
    SUBJECT_PRONOUNS,
    SUBJECTS,
    child,
    finite_verb,
    is_clause,
    is_in_scope,
    is_past,
    lowered,
    phrase_of,
    pronoun_for,
    shares_subject,
    text_at,
)

# How a second sentence opens, for each word that joined it to the first.
_OPENINGS = {
    "and": "",
    "but": "But",
    "so": "So",
    "yet": "Yet",
    "although": "But",
    "though": "But",
    "whereas": "But",
    "while": "Meanwhile,",
    "because": "This is because",
}
_SHORTEST = 4  # words on either side


def splits(sentence: Sentence) -> Iterator[Edit]:
    """Every place at which a statement can become two that say the same."""
    doc = sentence.doc
    if sentence.root is None or doc[-1].text not in (".", "!", ":"):
        return
    for token in sentence.words[_SHORTEST : 1 - _SHORTEST]:
        before = token.nbor(-1)
        if text_at(token, -2).endswith("."):  # an abbreviation's stop would be doubled
            continue
        if doc[: token.i].text.count("(") > doc[: token.i].text.count(")"):
            continue
        if before.text in (";", ":") and _are_statements(token):
            yield _split(sentence, before.i, token.i, "")
        elif token.lower_ in _OPENINGS:
            yield from _at_conjunction(sentence, token)
        elif token.lower_ in ("which", "who") and before.text == ",":
            yield from _at_relative(sentence, token)
        elif (
            token.lower_ == "including"
            and before.text == ","
            and token.nbor(-2).tag_ == "NNS"
            and token.right_edge.i >= len(doc) - 2
            and sentence.root.i < token.i
        ):
            yield _split(
                sentence,
                before.i,
                token.i + 1,
                "These included" if is_past(sentence.root) else "These include",
            )
    yield from _at_opening_clause(sentence)
    yield from _at_subject_aside(sentence)


def _split(sentence: Sentence, first: int, last: int, opening: str) -> Edit:
    """Put a full stop for the tokens from `first` up to `last`, and open the new sentence with `opening`."""
    if opening:
        return replacement(sentence, first, last, f". {capitalized(opening)}", config.SPLIT, "split")
    return replacement(
        sentence, first, last + 1, f". {capitalized(sentence.doc[last].text)}", config.SPLIT, "split"
    )


def _are_statements(token: Token) -> bool:
    """Whether there is a whole clause before a token, and one that begins with it."""
    doc = token.doc
    heads = [
        own
        for own in doc
        if is_clause(own)
        and own.dep_ in ("ROOT", "ccomp", "conj", "parataxis")
        and child(own, "mark") is None
    ]
    opens = any(
        own.i > token.i
        and (subject := child(own, *SUBJECTS)) is not None
        and subject.left_edge.i in (token.i, token.i + 2, token.i + 3)
        for own in heads
    )
    return (
        opens
        and any(own.i < token.i for own in heads)
        and token.lower_ not in _OPENINGS
        and sum(own.text == ";" for own in doc) <= 1
    )


def _is_asserted(first: Token, second: Token, has_comma: bool) -> bool:
    """Whether the author states a second clause outright, and not under the first one's "if" or "said"."""
    while first.dep_ == "conj":
        first = first.head
    conditions = ("if", "unless", "whenever", "either", "only", "when" * (not is_past(first)))
    is_conditional = any(own.lower_ in conditions for own in first.doc[: first.i + 2])
    subjects = {own.lower_ if (own := child(verb, *SUBJECTS)) is not None else "" for verb in (first, second)}
    is_own_voice = has_comma and subjects <= {"i", "we"}
    return (
        first.dep_ == "ROOT"
        and is_clause(first)
        and not is_conditional
        and (is_own_voice or child(first, "ccomp") is None)
    )


def _at_conjunction(sentence: Sentence, joint: Token) -> Iterator[Edit]:
    following = joint.nbor()
    verb = next(
        (own for own in (following, *following.ancestors) if own.dep_ in ("conj", "advcl", "ROOT")), following
    )
    has_comma = text_at(joint, -1) == ","
    first, opening = joint.i - has_comma, _OPENINGS[joint.lower_]
    if verb.dep_ == "ROOT":  # before "so", the parser takes the second clause for the main one
        if (
            joint.lower_ == "so"
            and has_comma
            and _are_statements(following)
            and "if" not in sentence.doc[: joint.i].text.lower().split()
        ):
            yield _split(sentence, first, following.i, opening)
        return
    if (
        verb.pos_ not in ("VERB", "AUX")
        or verb.left_edge.i < joint.i
        or verb.head.i > joint.i
        or not _is_asserted(verb.head, verb, has_comma)
    ):
        return
    if is_clause(verb):
        mark = child(verb, "mark")
        is_loose = (
            has_comma
            or (joint.dep_ == "cc" and following.lower_ in SUBJECT_PRONOUNS)
            or (joint.lower_ == "because" and not is_in_scope(verb.head))
        )
        opening = opening.replace(" is ", " was ") if is_past(verb) else opening
        is_last_of_list = verb.head.dep_ == "conj" and text_at(verb.head.left_edge, -1) == ","
        if (
            is_loose
            and not is_last_of_list
            and (mark is None or mark == joint)
            and all(own.text != "," for own in sentence.doc[joint.i : verb.i])
            and following.lower_ not in ("that", "which", "who", "whether", "why", "how", "where")
            and (verb.dep_ == "conj" or verb.right_edge.i >= len(sentence.doc) - 2)
        ):
            yield _split(sentence, first, following.i, opening)
    elif verb.dep_ == "conj" and verb.head.dep_ == "ROOT" and (subject := _subject_again(verb)):
        yield _split(sentence, first, following.i, f"{opening} {subject}".strip())


def _subject_again(verb: Token) -> str:
    """The words that give the second of two verbs a subject of its own, or "" if there are none."""
    first = verb.head
    subject = child(first, "nsubj", "nsubjpass")
    if (
        subject is None
        or not shares_subject(verb)
        or child(verb, "conj") is not None
        or (is_in_scope(first) and not (text_at(verb.left_edge, -1) == "but" and finite_verb(verb)))
        or child(first, "xcomp") is not None
    ):
        return ""
    phrase = phrase_of(subject)
    again = pronoun_for(subject) or (
        lowered(phrase)
        if len(phrase) <= 3
        and phrase[0].lower_ not in ("a", "an", "some", "one")
        and subject.pos_ in ("NOUN", "PROPN")
        else ""
    )
    helpers = [own.lower_ for own in first.lefts if own.dep_ in AUXILIARIES]
    if not again or finite_verb(verb):
        return again
    is_parallel = (
        helpers
        and all(map(str.isalpha, helpers))
        and verb.tag_ == first.tag_
        and child(verb, *AUXILIARIES) is None
    )
    return " ".join([again, *helpers]) if is_parallel else ""


def _at_relative(sentence: Sentence, pronoun: Token) -> Iterator[Edit]:
    """A last clause with "which" becomes a sentence with "This", "These" or a name."""
    verb, before = pronoun.head, pronoun.nbor(-2)
    tensed = finite_verb(verb)
    if (
        pronoun.dep_ not in SUBJECTS
        or pronoun.nbor().pos_ not in ("VERB", "AUX", "ADV")
        or tensed is None
        or not (
            verb.right_edge.i >= len(sentence.doc) - 2 or text_at(verb.right_edge, 2) in ("and", "but", "so")
        )
        or sentence.root is None
        or sentence.root.i > pronoun.i
    ):
        return
    is_plural = tensed.tag_ == "VBP" or tensed.lower_ == "were"
    is_singular = tensed.tag_ == "VBZ" or tensed.lower_ == "was" or before.tag_ not in ("NNS", "NNPS")
    if pronoun.lower_ == "which" and (is_plural or is_singular):
        yield _split(
            sentence,
            pronoun.i - 1,
            pronoun.i + 1,
            "These"
            if is_plural
            else "It"
            if before.pos_ == "PROPN" and before.ent_type_ != "DATE"
            else "This",
        )
    elif pronoun.lower_ == "who" and before.tag_ == "NNS":
        yield _split(sentence, pronoun.i - 1, pronoun.i + 1, "They")


def _at_opening_clause(sentence: Sentence) -> Iterator[Edit]:
    """Turn "Although A, B" into "A. But B", and "Because A, B" into "A. So B"."""
    opening, doc = sentence.words[0], sentence.doc
    verb, link = opening.head, {"although": "But", "though": "But", "because": "So"}.get(opening.lower_)
    comma = verb.right_edge.i + 1
    if (
        link
        and verb.head == sentence.root
        and verb.dep_ == "advcl"
        and is_clause(verb)
        and text_at(verb.right_edge, 1) == ","
    ):
        yield replacement(
            sentence,
            opening.i,
            comma + 1,
            f"{doc[opening.i + 1 : comma].text}. {link}",
            config.SPLIT,
            "split",
        )


def _at_subject_aside(sentence: Sentence) -> Iterator[Edit]:
    """Turn "The dam, which is old, leaks" into "The dam is old. The dam leaks"."""
    doc, subject = sentence.doc, child(sentence.doc[:].root, "nsubj", "nsubjpass")
    verb = None if subject is None else child(subject, "relcl")
    if (
        subject is None
        or verb is None
        or subject.left_edge != sentence.words[0]
        or child(subject, "conj") is not None
    ):
        return
    pronoun, comma = verb.left_edge, verb.right_edge.i + (verb.right_edge.text != ",")
    is_definite = subject.pos_ == "PROPN" or subject.left_edge.lower_ in ("the", "our", "my")
    is_set_off = text_at(pronoun, -1) == "," and comma < len(doc) - 1 and doc[comma].text == ","
    if (
        is_definite
        and is_set_off
        and pronoun.lower_ in ("who", "which")
        and pronoun.dep_ in SUBJECTS
        and pronoun.nbor().pos_ in ("VERB", "AUX")
    ):
        again = pronoun_for(subject) or (
            subject.text
            if subject.pos_ == "PROPN" and subject.left_edge.pos_ == "PROPN" and subject.ent_type_ == "PERSON"
            else lowered(doc[subject.left_edge.i : subject.i + 1])
        )
        edit = replacement(
            sentence, pronoun.i - 1, comma + 1, f". {capitalized(again)}", 2 * config.SPLIT, "split"
        )
        yield replace(edit, new=f" {doc[pronoun.i + 1 : comma].text}{edit.new}")
