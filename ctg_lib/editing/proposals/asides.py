"""Deletions of asides and of last clauses, which leave the rest of their sentence true and whole."""

from collections.abc import Iterator

import regex
from spacy.tokens import Doc, Span, Token

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, replacement
from ctg_lib.editing.importance import Importance
from ctg_lib.editing.lexicon import CONTRASTS, NEGATIONS, words
from ctg_lib.editing.manuscript import Sentence
from ctg_lib.editing.syntax import SUBJECTS, child, is_clause, is_in_scope, phrase_of, text_at

_QUALIFIERS = (
    NEGATIONS
    | CONTRASTS - {"while", "still"}
    | words("if unless except only until may might perhaps possibly according")
)
_DASHES = ("—", "–", "--", "-")
_EXAMPLES = regex.compile(r"such as|including|especially|particularly|for example|for instance|like")
_ABBREVIATION = regex.compile(r"\(\p{Lu}[\p{Lu}\d-]+s?\)")
_LOOSE_LINKS = ("so", "because", "since", "as")
_SHORTEST_REST = 5  # words


def asides(sentence: Sentence, importance: Importance) -> Iterator[Edit]:
    """Every deletion of an aside or a last clause. One that qualifies the rest of its sentence stays."""
    if sentence.root is None:
        return
    doc = sentence.doc
    for first, last in dict.fromkeys(
        [
            *_bracketed(doc),
            *_between_commas(doc),
            *_last_clauses(sentence.root),
            *_opening_participle(sentence.root),
        ]
    ):
        span = doc[first:last]
        size = sum(not token.is_punct for token in span)
        is_whole = span.text.count("(") == span.text.count(")") and (
            span[0].text == ";" or not first <= sentence.root.i < last
        )
        if (
            size
            and is_whole
            and len(sentence.words) - size >= _SHORTEST_REST
            and not any(token.lower_ in _QUALIFIERS for token in span)
        ):
            price = (
                config.CLAUSE_WORD
                * size
                * (1 + size / len(sentence.words))
                * importance.of_part(sentence, span)
            )
            yield replacement(sentence, first, last, "", price, "clause")


def _end_of(doc: Doc) -> int:
    """The index of the full stop."""
    return len(doc) - (doc[-1].text in (".", "!"))


def _bracketed(doc: Doc) -> Iterator[tuple[int, int]]:
    """Brackets, unless they define an abbreviation, and what dashes set off."""
    opening = None
    # Of two groups of figures, as in "(n = 40) and (n = 41)", neither may go alone.
    for token in doc if sum(token.text == "(" for token in doc) == 1 else ():
        if token.text == "(" and token.i and token.nbor(-1).whitespace_:
            opening = token.i
        elif token.text == ")" and opening and not _ABBREVIATION.fullmatch(doc[opening : token.i + 1].text):
            yield opening, token.i + 1
            opening = None
    dashes = [
        token.i
        for token in doc[1:]
        if token.text in _DASHES
        and (token.text in ("—", "--") or (token.whitespace_ and token.nbor(-1).whitespace_))
    ]
    if len(dashes) == 2:
        yield dashes[0], dashes[1] + 1


def _between_commas(doc: Doc) -> Iterator[tuple[int, int]]:
    """Relative clauses, appositions and examples that commas set off."""
    for token in doc:
        phrase = phrase_of(token)
        last = phrase.end - (phrase[-1].text == ",")
        if phrase.start == 0 or doc[phrase.start - 1].text != "," or not _is_aside(token, phrase):
            continue
        if last == _end_of(doc):
            yield phrase.start - 1, last
        elif last < len(doc) - 1 and doc[last].text == ",":
            # Between a subject and its verb both commas go. Before another clause, one is still needed.
            is_in_subject = any(own.dep_ in SUBJECTS and own.head.i > last for own in token.ancestors)
            if is_in_subject or doc[last + 1].lower_ in ("and", "but", "so"):
                yield phrase.start - 1, last + is_in_subject


def _is_aside(token: Token, phrase: Span) -> bool:
    if token.head.i > token.i or (token.head.ent_type_ == "PERSON" and token.head.left_edge != token.head):
        return False  # after a full name, an aside says who the person is
    if token.dep_ in ("relcl", "advcl") and phrase[0].lower_ in ("which", "who", "whose", "where"):
        return True
    if token.dep_ == "advcl":
        return token.tag_ == "VBG" and token == phrase[0]
    if token.dep_ == "appos":
        return (
            phrase[0].lower_ in ("a", "an")
            and not any(own.dep_ in ("conj", "cc") for own in token.subtree)
            and child(token.head, "conj") is None
        )
    return token.dep_ == "prep" and bool(_EXAMPLES.match(phrase.text))


def _opening_participle(root: Token) -> Iterator[tuple[int, int]]:
    """A first phrase such as "Drawing on old letters,"."""
    first = root.doc[0]
    if (
        first.tag_ == "VBG"
        and first.dep_ == "advcl"
        and first.head == root
        and first.lower_ != "assuming"
        and text_at(first.right_edge, 1) == ","
    ):
        yield 0, first.right_edge.i + 2


def _last_clauses(root: Token) -> Iterator[tuple[int, int]]:
    """The second of two statements that "and", "so" or a semicolon joins, or a reason at the end."""
    doc, end = root.doc, _end_of(root.doc)
    if (
        not is_clause(root)
        or doc[-1].text not in (".", "!")
        or any(token.lower_ in ("both", "either", "only") for token in doc)
    ):
        return
    semicolons = [token.i for token in doc if token.text == ";"]
    if len(semicolons) == 1 and any(map(is_clause, doc[: semicolons[0]])):
        yield semicolons[0], end
    for verb in doc:
        if verb.pos_ not in ("VERB", "AUX") or verb.head.i >= verb.i or verb.right_edge.i < end - 1:
            continue
        first = verb.left_edge
        joint = first if first.lower_ in _LOOSE_LINKS else first.nbor(-1)
        has_comma = text_at(joint, -1) == ","
        if joint.lower_ in _LOOSE_LINKS:
            is_loose = has_comma and verb.head == root and is_clause(verb)
        else:
            is_pair = (
                verb.dep_ == "conj" and verb.head.dep_ in ("ROOT", "relcl") and not is_in_scope(verb.head)
            )
            is_loose = (
                joint.lower_ == "and"
                and is_pair
                and sum(own.dep_ == "conj" for own in verb.head.children) == 1
                and child(verb, "conj") is None
            )
        if is_loose and (has_comma or text_at(joint, -1).isalnum()):
            yield joint.i - has_comma, end
