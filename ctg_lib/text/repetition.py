"""Finding the n-grams that a text repeats, from itself or from another text."""

from collections.abc import Iterable

import regex

from ctg_lib.text.counting import UNSPACED

_TERM = regex.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])[\w'’])+")


def terms(text: str) -> list[str]:
    """The words of a text, without case or punctuation."""
    return _TERM.findall(text.casefold())


def ngrams(text: str, n: int) -> list[tuple[str, ...]]:
    """Runs of `n` words, without case or punctuation."""
    words = terms(text)
    return [tuple(words[i : i + n]) for i in range(len(words) - n + 1)]


def repeated_share(text: str, n: int = 4, after: str = "") -> float:
    """The share of the text's n-grams that came earlier, in it or in the text that it comes `after`."""
    grams = ngrams(text, n)
    return 1 - len(set(grams) - set(ngrams(after, n))) / len(grams) if grams else 0.0


def without_quotations(text: str, source: str, n: int) -> str:
    """The text, with "[…]" for each run of `n` words or more that the source has too."""
    theirs, terms = set(ngrams(source, n)), list(_TERM.finditer(text))
    quoted: list[list[int]] = []  # the first and last term of each
    for first in range(len(terms) - n + 1):
        if tuple(term[0].casefold() for term in terms[first : first + n]) in theirs:
            if quoted and first <= quoted[-1][1] + 1:
                quoted[-1][1] = first + n - 1
            else:
                quoted.append([first, first + n - 1])
    for first, last in reversed(quoted):
        text = f"{text[: terms[first].start()]}[…]{text[terms[last].end() :]}"
    # The words on the two sides of a gap may now make a run.
    return without_quotations(text, source, n) if quoted else text


def new_ngrams(texts: Iterable[str], n: int) -> list[tuple[int, int]]:
    """For each text, how many distinct n-grams it adds to the earlier texts', and how many it has in all."""
    seen: set[tuple[str, ...]] = set()
    counts = []
    for text in texts:
        grams = ngrams(text, n)
        counts.append((len(set(grams) - seen), len(grams)))
        seen.update(grams)
    return counts


def stems(text: str) -> set[str]:
    """The numbers, and the first five letters of the words of four or more: roughly, what a text is about."""
    return {term[:5] for term in terms(text) if len(term) > 3 or term.isdigit()}
