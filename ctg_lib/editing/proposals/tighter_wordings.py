"""Edits that say a phrase in a tighter construction. They lose words, and no fact."""

from collections.abc import Iterator

from spacy.tokens import Token

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, replacement
from ctg_lib.editing.lexicon import words
from ctg_lib.editing.manuscript import Manuscript, Sentence
from ctg_lib.editing.syntax import SUBJECTS, child, is_name, is_person, text_at

# Nouns that read well as owners. "The side of the road" is not "the road's side".
_OWNERS = words(
    """council company city town government school university team committee library hospital project
    study paper model tool country organisation organization department club board book film album"""
)
# Verbs whose relative clause reads well as a participle, with that participle.
_PARTICIPLES = {
    "live": "living", "work": "working", "use": "using", "contain": "containing", "include": "including",
    "receive": "receiving", "require": "requiring", "show": "showing", "attend": "attending",
    "involve": "involving", "offer": "offering", "wait": "waiting", "carry": "carrying",
    "affect": "affecting",
}  # fmt: skip


def tighter_wordings(manuscript: Manuscript, sentence: Sentence) -> Iterator[Edit]:
    """Every relative clause that can become a phrase, and every "of the" that can become a possessive."""
    for token in sentence.words[1:-1]:
        if token.lower_ in ("who", "which", "that") and token.dep_ in SUBJECTS and token.head.dep_ == "relcl":
            yield from _reduced(sentence, token)
        elif token.lower_ == "of":
            yield from _possessive(sentence, token, manuscript.apostrophe)


def _reduced(sentence: Sentence, pronoun: Token) -> Iterator[Edit]:
    """Turn "people who live here" into "people living here", and "Jo, who is a baker" into "Jo, a baker"."""
    verb, is_aside = pronoun.head, text_at(pronoun, -1) == ","
    if (
        verb.i != pronoun.i + 1
        or verb.head.i != pronoun.i - 1 - is_aside
        or child(verb, "conj", "neg") is not None
    ):
        return
    if is_aside and verb.lower_ in ("is", "are") and text_at(verb, 1) in ("a", "an", "the"):
        yield replacement(sentence, pronoun.i, verb.i + 1, "", config.IMPLIED_WORD)
    elif not is_aside and verb.lemma_ in _PARTICIPLES and verb.right_edge != verb:
        yield replacement(sentence, pronoun.i, verb.i + 1, _PARTICIPLES[verb.lemma_], config.REPEATED_WORD)


def _possessive(sentence: Sentence, of: Token, apostrophe: str) -> Iterator[Edit]:
    """Turn "the budget of the town" into "the town's budget"."""
    noun, owner, doc = of.head, child(of, "pobj"), of.doc
    if owner is None or owner.tag_ != "NN" or noun.tag_ not in ("NN", "NNS") or noun.right_edge != owner:
        return
    is_owner = (
        (is_person(owner) or owner.lemma_ in _OWNERS) and owner.i == of.i + 2 and text_at(of, 1) == "the"
    )
    is_plain = (
        noun.left_edge.lower_ == "the"
        and noun.i + 1 == of.i
        and noun.lower_
        not in ("rest", "end", "start", "part", "whole", "half", "front", "back", "side", "middle")
    )
    if is_owner and is_plain and not any(map(is_name, doc[noun.left_edge.i : owner.i + 1])):
        new = f"the {owner.text}{apostrophe}s {doc[noun.left_edge.i + 1 : of.i].text}"
        yield replacement(sentence, noun.left_edge.i, owner.i + 1, new, config.RESTRUCTURING)
