"""Edits that spell out what a sentence leaves implied. They add words, and no fact."""

from collections.abc import Iterator

from spacy.tokens import Token

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, replacement
from ctg_lib.editing.lexicon import words
from ctg_lib.editing.manuscript import Sentence
from ctg_lib.editing.syntax import (
    AUXILIARIES,
    REPORTING_VERBS,
    SUBJECT_PRONOUNS,
    SUBJECTS,
    THINGS,
    child,
    is_clause,
    is_name,
    is_past,
    lowered,
    phrase_of,
    text_at,
)

_FULL_FORMS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will"}
_STEMS = {"wo": "will", "sha": "shall"}
_VERBS_OF_ASKING = words(
    "randomise randomize assign allocate ask invite hire use allow design write set take pay sign promise"
)
# Nouns that name a property of the noun before them, as in "the file name".
_PROPERTIES = words("name size length cost price date rate level quality owner status location format")
_DAYS = words("monday tuesday wednesday thursday friday saturday sunday")


def fuller_wordings(sentence: Sentence) -> Iterator[Edit]:
    """Every way of spelling out a contraction, an implied word or a compressed phrase."""
    for token in sentence.words[1:]:
        yield from _uncontracted(sentence, token)
    for token in sentence.words:
        yield from _implied(sentence, token)
        yield from _possessive(sentence, token)
        yield from _unpacked(sentence, token)


def _uncontracted(sentence: Sentence, token: Token) -> Iterator[Edit]:
    short, before = token.lower_.replace("’", "'"), token.nbor(-1)
    verb = token.head if token.dep_ in (*AUXILIARIES, "neg") else token
    if before.whitespace_ or before.lower_ in ("ca", "ai") or token.pos_ not in ("AUX", "VERB", "PART"):
        return
    full = _FULL_FORMS.get(short)
    is_perfect = token.dep_ == "aux" and (verb.tag_ == "VBN" or text_at(token, 1) in ("been", "got"))
    if short == "'s" and before.lower_ in (*SUBJECT_PRONOUNS, "that", "there", "here") and verb.tag_ != "VBN":
        full = "has" if is_perfect else "is"
    elif short == "'d" and verb.tag_ in ("VB", "VBN") and text_at(token, 1) != "better":
        full = "had" if verb.tag_ == "VBN" and text_at(token, 1) not in ("be", "have") else "would"
    subject = child(verb, *SUBJECTS)
    is_inverted = subject is not None and subject.i > token.i and short == "n't"  # as in "isn't it?"
    if full and not is_inverted and text_at(token, 1) not in SUBJECT_PRONOUNS:
        yield replacement(
            sentence,
            before.i,
            token.i + 1,
            f"{_STEMS.get(before.lower_, before.text)} {full}",
            config.CONTRACTION,
        )


def _implied(sentence: Sentence, token: Token) -> Iterator[Edit]:
    """Put back "that" before a clause, or "in order" before a purpose."""
    head, first = token.head, token.left_edge
    subject = child(token, *SUBJECTS)
    opens_with_subject = (
        is_clause(token) and subject is not None and subject.left_edge == first and first.tag_[0] != "W"
    )
    if opens_with_subject and first.lower_ != "that" and first.i - head.i == 1:
        is_reported = token.dep_ == "ccomp" and (
            head.lemma_ in REPORTING_VERBS or head.lower_ in ("sure", "glad")
        )
        if is_reported or (
            token.dep_ == "relcl"
            and first.lower_ in SUBJECT_PRONOUNS
            and head.lower_ not in ("time", "way", "day", "moment")
        ):
            yield replacement(sentence, first.i, first.i, "that", config.IMPLIED_WORD)
    if is_purpose(token):
        yield replacement(sentence, first.i, first.i + 1, "in order to", config.RESTRUCTURING)


def is_purpose(verb: Token) -> bool:
    """Whether a verb after "to" says why something is done."""
    first, head = verb.left_edge, verb.head
    is_infinitive = (
        verb.dep_ == "advcl" and verb.tag_ == "VB" and first.lower_ == "to" and first.i - head.i > 1
    )
    is_asked_for = any(own.lemma_ in _VERBS_OF_ASKING for own in verb.ancestors) or text_at(first, -1) in (
        "order",
        "as",
        "enough",
        "only",
    )
    return is_infinitive and head.pos_ == "VERB" and not is_asked_for


def _unpacked(sentence: Sentence, token: Token) -> Iterator[Edit]:
    """Give a preposition to a bare day, as in "left Monday", or to a compound, as in "the file name"."""
    noun, before = token.head, text_at(token, -1)
    if (
        token.lower_ in _DAYS
        and token.dep_ == "npadvmod"
        and is_past(noun)
        and token.left_edge == token
        and before.isalpha()
    ):
        yield replacement(sentence, token.i, token.i, "on", config.IMPLIED_WORD)
    if noun.right_edge != noun or noun.pos_ != "NOUN" or is_name(noun) or text_at(noun, 1) in ("of", "-"):
        return
    if token.lower_ in _DAYS and token.dep_ == "poss" and noun.left_edge == token:
        new = f"the {token.doc[token.i + 2 : noun.i + 1].text} on {token.text}"
        yield replacement(sentence, token.i, noun.i + 1, new, config.RESTRUCTURING)
    elif (
        token.dep_ == "compound"
        and token.tag_ == "NN"
        and before == "the"
        and noun.lemma_ in _PROPERTIES
        and noun.i == token.i + 1
        and not is_name(token)
    ):
        yield replacement(
            sentence, token.i, noun.i + 1, f"{noun.text} of the {token.text}", 2 * config.RESTRUCTURING
        )


def _possessive(sentence: Sentence, token: Token) -> Iterator[Edit]:
    """Turn "the town's budget" into "the budget of the town"."""
    noun, owner = token.head, phrase_of(token)
    if (
        token.dep_ != "poss"
        or owner[0].lower_ != "the"
        or owner[-1].tag_ != "POS"
        or token.tag_ != "NN"
        or token.lemma_ not in THINGS
        or text_at(owner[-1], 1) == "own"
    ):
        return
    if (
        noun.right_edge == noun
        and noun.pos_ == "NOUN"
        and not any(map(is_name, token.doc[owner.start : noun.i + 1]))
        and text_at(noun, 1) not in ("of", "-")
    ):
        new = f"the {token.doc[owner.end : noun.i + 1].text} of {lowered(owner[:-1])}"
        yield replacement(sentence, owner.start, noun.i + 1, new, config.RESTRUCTURING)
