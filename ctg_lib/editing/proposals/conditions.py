"""The conditions under which a line of a phrase table applies. Each is asked of the matched tokens."""

from collections.abc import Callable

from spacy.tokens import Span, Token

from ctg_lib.editing.lexicon import words
from ctg_lib.editing.syntax import (
    AUXILIARIES,
    SUBJECTS,
    child,
    is_clause,
    is_first_word,
    is_in_scope,
    text_at,
)

_CLAUSE_ENDS = ("", ".", ",", ";", ":", "!", "?")
_CHANGES = words("increase decrease rise fall grow drop take go run hand get come")  # "rose by more than 5"


def _has_label(span: Span, index: int, label: str) -> bool:
    """Whether the token at that index is that word, or has that part of speech (VERB) or tag (VBD)."""
    return 0 <= index < len(span.doc) and label in (
        span.doc[index].lower_,
        span.doc[index].pos_,
        span.doc[index].tag_,
    )


def _following(span: Span) -> Token:
    return span.doc[min(span.end, len(span.doc) - 1)]


def _is_statement(span: Span) -> bool:
    """Whether a verb follows its subject, unlike in a question, and is not half of "not only"."""
    verb = span[0].head if span[0].dep_ in AUXILIARIES else span[0]
    subject = child(verb, *SUBJECTS)
    return (subject is None or subject.i < span.start) and text_at(span[-1], 1) not in ("only", "just")


def _is_auxiliary(span: Span, lemma: str) -> bool:
    """Whether a pronoun's verb can be contracted: its clause goes on, and "have" is not possession."""
    verb = span[-1]
    is_subject = span[0].dep_ in SUBJECTS and child(span[0], "conj") is None
    if lemma == "be":
        has_complement = any(own.dep_ in ("attr", "acomp") for own in verb.rights)
        return is_subject and (verb.dep_ in AUXILIARIES or has_complement)
    return (
        is_subject
        and verb.dep_ in AUXILIARIES
        and verb.head.i > verb.i
        and (lemma != "have" or verb.head.tag_ == "VBN" or text_at(verb, 1) == "been")
    )


def _is_main_verb(span: Span) -> bool:
    """Whether the first word is a plain tensed verb, which a modal such as "can" could replace."""
    verb = span[0]
    has_company = any(own.dep_ in ("neg", "advmod", "conj") or own.dep_ in AUXILIARIES for own in verb.lefts)
    is_finite = verb.tag_ in ("VBZ", "VBP", "VBD", "MD")
    return (
        is_finite
        and not has_company
        and _is_statement(span)
        and not any(own.text == "?" for own in span.doc)
        and text_at(verb, -1) not in ("all", "what")
        and verb.dep_ != "relcl"
    )


def _is_imperative(span: Span) -> bool:
    root = _following(span).sent.root
    return root.tag_ == "VB" and child(root, *SUBJECTS) is None


CONDITIONS: dict[str, Callable[..., bool]] = {
    "before": lambda span, label: _has_label(span, span.end, label),
    "not-before": lambda span, label: not _has_label(span, span.end, label),
    "without": lambda span, word: all(token.lower_ != word for token in span.doc),
    "past": lambda span: (
        any(token.tag_ == "VBD" for token in span.doc) and all(token.lower_ != "if" for token in span.doc)
    ),
    "after": lambda span, label: _has_label(span, span.start - 1, label),
    "not-after": lambda span, label: not _has_label(span, span.start - 1, label),
    "own": lambda span, label: _has_label(span, span.start, label),
    "own-dep": lambda span, label: span[0].dep_ == label,
    "start": lambda span: is_first_word(span[0]),
    "inside": lambda span: not is_first_word(span[0]),
    "opening": lambda span: is_first_word(span[0]) and text_at(span[-1], 1) == ",",
    "after-comma": lambda span: text_at(span[0], -1) == ",",
    "clause-end": lambda span: text_at(span[-1], 1) in _CLAUSE_ENDS and text_at(span[0], -1).isalpha(),
    "before-adjective": lambda span: (
        _following(span).pos_ == "ADJ" and _following(span).dep_ in ("acomp", "oprd")
    ),
    "before-comparative": lambda span: _following(span).tag_ in ("JJR", "RBR"),
    "before-clause": lambda span: any(own.dep_ == "ccomp" and is_clause(own) for own in span[0].rights),
    "before-statement": lambda span: (
        _following(span).lower_ in ("i", "we", "you", "they", "it", "our", "the", "there")
        and _following(span).sent[-1].text == "."
    ),
    "amount": lambda span: (
        text_at(span[0], -1) not in ("no", "not", "much", "far")
        and text_at(span[-1], 1) != "one"
        and text_at(span[-1], 2) != "-"
        and span[0].head.i >= span.end
        and (span.start == 0 or span[0].nbor(-1).lemma_ not in _CHANGES)
    ),
    "bare": lambda span: (
        span[0].dep_ == "amod"
        and span[0].head.left_edge == span[0]
        and text_at(span[0], -1) not in ("how", "too", "so", "as")
    ),
    "joins-nouns": lambda span: (
        span[-1].dep_ == "cc"
        and span[-1].head.dep_ in ("dobj", "pobj")
        and "and" not in (token.lower_ for token in span[-1].head.subtree)
        and text_at(span[0], -1) != ","
    ),
    "after-be": lambda span: (
        text_at(span[0], -1) in ("is", "are", "was", "were", "am")
        and text_at(span[-1], 1) not in ("-", "enough")
        and span[-1].dep_ != "amod"
    ),
    "subject": lambda span: span[0].dep_ in SUBJECTS and span[0].right_edge == span[-1],
    "positive": lambda span: not is_in_scope(span[0]),
    "statement": _is_statement,
    "imperative": _is_imperative,
    "main-verb": _is_main_verb,
    "auxiliary": _is_auxiliary,
    "active": lambda span: span[0].pos_ == "VERB" and span[0].tag_ != "VBN" and span[0].dep_ != "amod",
    "transitive": lambda span: (
        span[0].pos_ == "VERB"
        and child(span[0], "dobj", "ccomp") is not None
        and child(span[0], "auxpass") is None
    ),
    "intransitive": lambda span: (
        span[0].pos_ == "VERB"
        and child(span[0], "dobj", "auxpass") is None
        and child(span[0], "nsubj") is not None
    ),
    "no-infinitive": lambda span: child(span[0], "xcomp", "ccomp") is None and text_at(span[0], 1) != "to",
}
