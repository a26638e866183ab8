"""Deletions of single words that the grammar does not need."""

from collections.abc import Iterator

from spacy.tokens import Token

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, opens_sentence, replacement
from ctg_lib.editing.lexicon import LOGIC, NEGATIONS, words
from ctg_lib.editing.manuscript import Sentence
from ctg_lib.editing.syntax import (
    AUXILIARIES,
    REPORTING_VERBS,
    SUBJECT_PRONOUNS,
    SUBJECTS,
    child,
    finite_verb,
    is_clause,
    is_in_scope,
    is_name,
    text_at,
)

_EMPHATIC = words(
    """very really actually basically truly simply totally completely absolutely definitely certainly
    genuinely honestly literally extremely incredibly utterly entirely obviously essentially deeply
    thoroughly perfectly particularly sincerely greatly indeed quite just currently successfully
    also even already rather pretty highly hugely seriously terribly
    awfully remarkably personally frankly ultimately"""
)
_CONNECTIVES = {
    *words(
        """also additionally furthermore moreover importantly notably interestingly indeed honestly frankly
        basically actually obviously anyway overall specifically crucially ultimately naturally personally"""
    ),
    *("in addition", "of course", "in fact", "to be honest", "in short", "in summary", "in conclusion"),
    *("it turns out", "as it happens", "as i said", "as i mentioned", "believe it or not", "oh"),
    *("needless to say", "as you know", "by the way", "after all", "in any case"),
}


def optional_words(sentence: Sentence) -> Iterator[Edit]:
    """Every deletion of an implied, a repeated or an emphatic word."""
    yield from _connective(sentence)
    for token in sentence.words:
        if (
            token.i + 1 == len(sentence.doc)
            or is_name(token)
            or "-" in (text_at(token, -1), text_at(token, 1))
        ):
            continue
        if length := _implied(token):
            yield replacement(sentence, token.i, token.i + length, "", config.IMPLIED_WORD)
        elif token.dep_ in SUBJECTS:
            yield from _repeated_subject(sentence, token)
        elif (
            token.lower_ == "do"
            and token.dep_ == "aux"
            and token.head == token.nbor()
            and token.tag_ == "VBP"
            and text_at(token, -1) in SUBJECT_PRONOUNS
        ):
            yield replacement(sentence, token.i, token.i + 1, "", config.EMPHASIS, "emphasis")
        elif _is_repeated(token) or (
            token.dep_ == "preconj" and token.lower_ in ("either", "both") and not is_in_scope(token)
        ):
            yield replacement(sentence, token.i, token.i + 1, "", config.REPEATED_WORD)
        elif token.lower_ in _EMPHATIC and _is_free_modifier(token) and _is_only_emphatic(token):
            yield replacement(sentence, token.i, token.i + 1, "", config.EMPHASIS, "emphasis")


def _implied(token: Token) -> int:
    """How many words from here the grammar implies: "that" before a clause, or "which is" before a phrase."""
    verb, following = token.head, token.nbor()
    if token.lower_ not in ("that", "which", "who", "whom") or not text_at(token, -1).isalpha():
        return 0
    opens_subject = following.lower_ in SUBJECT_PRONOUNS or following.lower_ in (
        "the",
        "there",
        "my",
        "our",
        "your",
    )
    if token.dep_ == "mark" and verb.dep_ == "ccomp":
        governor = verb.head
        is_reported = governor.lemma_ in REPORTING_VERBS or governor.lower_ in (
            "sure",
            "glad",
            "sorry",
            "afraid",
        )
        is_next = token.i - governor.i == 1 or (token.i - governor.i == 2 and token.nbor(-1).pos_ == "PRON")
        is_alone = sum(own.dep_ == "mark" and own.lower_ == "that" for own in token.doc) == 1
        subject = child(verb, *SUBJECTS)
        return int(
            is_reported and is_next and is_alone and subject is not None and subject.left_edge == following
        )
    if verb.dep_ != "relcl" or verb.head.i != token.i - 1 or child(verb, "conj") is not None:
        return 0
    if token.dep_ == "dobj":
        return int(opens_subject)
    is_be = following.lower_ in ("is", "are", "was", "were") and following.dep_ in AUXILIARIES
    has_more = verb.right_edge != verb and verb.tag_ in ("VBN", "VBG") and verb.i == token.i + 2
    is_place = (
        following == verb
        and verb.lemma_ == "be"
        and verb.tag_ != "VB"
        and verb.i + 1 < len(verb.doc)
        and verb.nbor().dep_ == "prep"
    )
    return 2 * (token.dep_ in SUBJECTS and ((is_be and has_more) or is_place))


def _repeated_subject(sentence: Sentence, token: Token) -> Iterator[Edit]:
    """In "I came, and I saw", the second "I" and the comma can go."""
    verb, first = token.head, token.head.head
    earlier = child(first, *SUBJECTS)
    if (
        verb.dep_ != "conj"
        or first.dep_ != "ROOT"
        or text_at(token, -1) not in ("and", "but")
        or earlier is None
    ):
        return
    between = token.doc[first.i + 1 : token.i - 1]
    is_simple = (
        not any(is_clause(own) or own.dep_ == "cc" for own in between)
        and child(first, "neg", "aux", "xcomp") is None
    )
    if (
        all(own.text != "," for own in token.doc[: token.i - 2])  # or it may be the last of a list of clauses
        and earlier.lower_ == token.lower_ in SUBJECT_PRONOUNS
        and is_simple
        and token.whitespace_
        and finite_verb(verb)
    ):
        start = token.i - 1 - (text_at(token, -2) == ",")
        yield replacement(sentence, start, token.i + 1, text_at(token, -1), config.REPEATED_WORD)


def _is_repeated(token: Token) -> bool:
    """Whether a word after "and" repeats one from the first half, as in "to read and to write"."""
    if text_at(token, -1) not in ("and", "or") or text_at(token, -2) == ",":
        return False
    if token.pos_ == "ADP":
        return token.dep_ == "conj" and token.head.lower_ == token.lower_ and token.i - token.head.i <= 5
    if token.pos_ == "AUX":
        verb = token.head if token.dep_ in AUXILIARIES else token
        twin = next((own for own in verb.head.lefts if own.dep_ in AUXILIARIES), verb.head)
        is_alike = (
            twin.lower_ == token.lower_
            and twin.dep_ in (token.dep_, "ROOT")
            and child(verb, *SUBJECTS, "neg") is None
        )
        return verb.dep_ == "conj" and is_alike and not is_in_scope(verb.head) and token.i - verb.head.i <= 7
    first = token.head.head
    is_parallel = token.head.dep_ == "conj" and token.head.i - first.i <= 7
    has_twin = any(own.lower_ == token.lower_ and own.dep_ == token.dep_ for own in first.lefts)
    return token.lower_ in ("to", "the", "my", "our", "your", "their") and is_parallel and has_twin


def _is_free_modifier(token: Token) -> bool:
    """Whether a word modifies the one after it, has no dependents, and is outside any negation."""
    is_bare = token.dep_ in ("advmod", "amod") and not any(token.children) and token.head.i > token.i
    is_asked = any(own.text == "?" for own in token.doc)
    stands_alone = text_at(token, 1).isalpha() and text_at(token, -1) not in (
        "so",
        "too",
        "how",
        "as",
        "more",
        "most",
    )
    is_denied = any(own.lower_ in NEGATIONS for own in token.doc[max(token.i - 8, 0) : token.i + 2])
    return (
        is_bare
        and stands_alone
        and not is_asked
        and not is_denied
        and text_at(token, -1) not in ("would", "'d", "’d")
    )


def _is_only_emphatic(token: Token) -> bool:
    """Whether nothing but force is lost. "Very few" is not "few", and "just before" is not "before"."""
    head = token.head
    if token.lower_ in ("actually", "obviously", "already"):
        return True
    if text_at(token, 1) in LOGIC or text_at(token, 1) in (
        "much",
        "little",
        "well",
        "first",
        "last",
        "own",
        "enough",
    ):
        return False
    if token.lower_ == "also" and head.lower_ in ("known", "called"):
        return False
    if token.lower_ == "even":
        return head.tag_ in ("JJR", "RBR")
    if token.lower_ == "just":
        return head.pos_ == "VERB" and head.tag_ in ("VB", "VBP")
    if token.lower_ in ("very", "extremely", "quite", "rather", "pretty", "highly", "terribly", "awfully"):
        return head.pos_ in ("ADJ", "ADV") and head.i == token.i + 1 and text_at(head, 1) != "-"
    return head.pos_ in ("VERB", "AUX", "ADJ", "ADV")


def _connective(sentence: Sentence) -> Iterator[Edit]:
    """A phrase such as "of course", with its commas, which adds nothing to the claim around it."""
    doc = sentence.doc
    for token in sentence.words:
        is_opening = opens_sentence(sentence, token.i) or text_at(token, -1) == ";"
        end = next((own.i for own in doc[token.i : token.i + 5] if own.text in ",.!"), token.i)
        price = config.CONNECTIVE * max(end - token.i, 1)
        if is_opening and token.lower_ == "and":
            yield replacement(sentence, token.i, token.i + 1, "", config.CONNECTIVE, "emphasis")
        elif doc[token.i : end].text.lower() not in _CONNECTIVES:
            continue
        elif is_opening and doc[end].text == "," and end + 1 < len(doc):
            yield replacement(sentence, token.i, end + 1, "", price, "emphasis")
        elif token.i > 1 and text_at(token, -1) == "," and end + 1 == len(doc):
            yield replacement(sentence, token.i - 1, end, "", price, "emphasis")
        elif (
            token.i > 1
            and text_at(token, -1) == ","
            and token.nbor(-2).pos_ in ("AUX", "PART", "CCONJ", "PRON")
        ):
            yield replacement(sentence, token.i - 1, end + 1, "", price, "emphasis")
