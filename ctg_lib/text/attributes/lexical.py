"""Lexical richness, after Lu's Lexical Complexity Analyzer, over the default counter's words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from spacy.tokens import Doc, Span, Token

from ctg_lib.text.attributes.resources import common_words

_CONTENT = {"NOUN", "PROPN", "ADJ", "ADV", "VERB"}


class Word(NamedTuple):
    """A counted word, which may be several of spaCy's tokens."""

    lemma: str
    part_of_speech: str
    is_lexical: bool
    is_sophisticated: bool


def ratio(part: float, whole: float) -> float:
    """Divide, giving 0 for a denominator of 0."""
    return part / whole if whole else 0.0


def _is_lexical(token: Token) -> bool:
    return token.pos_ in _CONTENT and token.lemma_ not in ("be", "have")


def _word(span: Span) -> Word:
    """spaCy splits "well-known" and "dog's". The part of speech comes from the piece that heads the rest."""
    pieces = [token for token in span if any(map(str.isalnum, token.text))] or list(span)
    lexical = [token for token in pieces if _is_lexical(token)]
    main = span.root if span.root in lexical else (lexical or pieces)[0]
    is_compound = len(pieces) > 1 and "-" in span.doc[pieces[0].i : pieces[-1].i].text
    lemma = ("-".join(token.lemma_ for token in pieces) if is_compound else main.lemma_).lower()
    is_numeral = main.like_num or lemma[0].isdigit()
    return Word(lemma, main.pos_, bool(lexical), not is_numeral and lemma not in common_words())


def _align(doc: Doc, words: Sequence[str]) -> Iterator[Span]:
    """The tokens of each counted word."""
    text, end = doc.text, 0
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        yield cast(Span, doc.char_span(start, end, alignment_mode="expand"))


def lexical_attributes(doc: Doc, counted: Sequence[str]) -> dict[str, float]:
    """Return the lexical attributes of a parsed text, given its words."""

    def types(words: list[Word], part_of_speech: str | None = None) -> int:
        return len({word.lemma for word in words if part_of_speech in (None, word.part_of_speech)})

    words = [_word(span) for span in _align(doc, counted)]
    lexical = [word for word in words if word.is_lexical]
    sophisticated = [word for word in words if word.is_sophisticated]
    both = [word for word in lexical if word.is_sophisticated]
    verbs = sum(word.part_of_speech == "VERB" for word in lexical)
    return {
        "total_words": len(words),
        "lexical_words": len(lexical),
        "unique_lexical_words": types(lexical),
        "sophisticated_words": len(sophisticated),
        "unique_sophisticated_words": types(sophisticated),
        "sophisticated_lexical_words": len(both),
        "unique_sophisticated_lexical_words": types(both),
        "lexical_sophistication": ratio(types(sophisticated), types(words)),
        "verb_sophistication": ratio(types(both, "VERB"), verbs),
        "unique_word_ratio": ratio(types(words), len(words)),
        "unique_verb_ratio": ratio(types(lexical, "VERB"), verbs),
        "unique_adjective_ratio": ratio(types(lexical, "ADJ"), len(lexical)),
        "unique_adverb_ratio": ratio(types(lexical, "ADV"), len(lexical)),
    }
