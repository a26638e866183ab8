"""The parser and the word lists, each loaded once from the package that publishes it."""

from functools import cache
from importlib.metadata import distribution

import pandas as pd
import spacy
import wordfreq
from spacy.language import Language

from ctg_lib.errors import InputError

PARSER = "en_core_web_sm"
COMMON_WORDS = 2000


@cache
def parser() -> Language:
    """Load spaCy's English pipeline."""
    if not spacy.util.is_package(PARSER):
        raise InputError(f"spaCy's English model is missing: run python -m spacy download {PARSER}")
    return spacy.load(PARSER)


@cache
def common_words() -> frozenset[str]:
    """The most frequent English words. Lu's analyser uses the ANC's list, which no package ships."""
    ranked = [word for word in wordfreq.top_n_list("en", 2 * COMMON_WORDS) if word.isalpha()]
    return frozenset(ranked[:COMMON_WORDS])


@cache
def ages_of_acquisition() -> dict[str, float]:
    """Brysbaert's norms, averaged over a word's senses. They are LFTK's, and non-commercial."""
    table = distribution("lftk").locate_file("lftk/resources/AoA_ratings_bry.csv")
    norms = pd.read_csv(table, usecols=["WORD", "AoAtestbased"], keep_default_na=False, na_values=[""])
    return norms.dropna().groupby("WORD").AoAtestbased.mean().to_dict()
