"""Edits from the tables of phrases that mean the same.

A line of a table is `old > new`, where a `new` of "-" deletes. Braces hold alternatives, and the nth of one
pair goes with the nth of any other. After "@" come the names of conditions, which must all hold: those of
`conditions.py`, or "formal" or "informal" for the register of the whole text.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import regex
from spacy.tokens import Span

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, replacement
from ctg_lib.editing.manuscript import Manuscript, Sentence
from ctg_lib.editing.proposals.conditions import CONDITIONS
from ctg_lib.editing.syntax import is_name, text_at
from ctg_lib.text.attributes.resources import parser

_BRACES = regex.compile(r"\{(.*?)\}")


class Rule(NamedTuple):
    """One phrase of a table, what may stand for it, and the conditions."""

    old: str
    new: str
    conditions: tuple[str, ...]


@cache
def read_rules(table: str) -> list[Rule]:
    """The rules of the table of that name, with their alternatives spelt out."""
    rules = []
    for line in (
        (Path(__file__).with_name("tables") / f"{table}.txt").read_text(encoding="utf-8").splitlines()
    ):
        if line and not line.startswith("#"):
            pair, _, conditions = line.partition("@")
            for choice in range(max((own.count(",") + 1 for own in _BRACES.findall(pair)), default=1)):
                old, new = _BRACES.sub(lambda found, n=choice: found[1].split(",")[n], pair).split(" > ")
                rules.append(Rule(old.strip(), new.strip().removeprefix("-"), tuple(conditions.split())))
    return rules


@cache
def _by_first_token(table: str) -> dict[str, list[tuple[list[str], Rule]]]:
    index: dict[str, list[tuple[list[str], Rule]]] = {}
    for rule in read_rules(table):
        tokens = [token.lower_ for token in parser().make_doc(rule.old)]
        index.setdefault(tokens[0], []).append((tokens, rule))
    return index


def _holds(condition: str, span: Span, manuscript: Manuscript) -> bool:
    if condition in ("formal", "informal"):
        return manuscript.is_informal == (condition == "informal")
    name, *arguments = condition.split(":")
    return CONDITIONS[name](span, *arguments)


def phrase_edits(
    manuscript: Manuscript, sentence: Sentence, table: str, price: float = config.PHRASE
) -> Iterator[Edit]:
    """An edit for each place at which a rule of the table applies. Names and compounds are passed over."""
    spelt = [token.lower_.replace("’", "'") for token in sentence.doc]
    for first, word in enumerate(spelt):
        for tokens, rule in _by_first_token(table).get(word, ()):
            span = sentence.doc[first : first + len(tokens)]
            if (
                spelt[span.start : span.end] != tokens
                or any(map(is_name, span))
                or span[-1].dep_ == "compound"
            ):
                continue
            is_whole = not {text_at(span[0], -1), text_at(span[-1], 1)[:1]} & {"-", "/", "'", "’"}
            if (
                is_whole
                and text_at(span[-1], 1) not in ("n't", "n’t")
                and all(_holds(own, span, manuscript) for own in rule.conditions)
            ):
                yield replacement(
                    sentence, span.start, span.end, rule.new.replace("'", manuscript.apostrophe), price
                )


def contractions(manuscript: Manuscript, sentence: Sentence) -> Iterator[Edit]:
    """Contract a verb, but only in a text whose author does so too."""
    if manuscript.is_informal:
        yield from phrase_edits(manuscript, sentence, "contractions", config.CONTRACTION)
