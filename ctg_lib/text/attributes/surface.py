"""The attributes that LFTK defines, over the default counter's words and without LFTK's faults."""

import re
from collections import Counter
from collections.abc import Sequence

from spacy.tokens import Doc

from ctg_lib.text.attributes.lexical import ratio
from ctg_lib.text.attributes.resources import ages_of_acquisition

WORDS_A_MINUTE = 240
_VOWELS = re.compile(r"[aeiouy]+")
_SILENT_E = re.compile(r"(?<![aeiouy])(?<![^aeiouy]l)e\b")  # "make", but not "see" or "table"


def syllables(word: str) -> int:
    """Groups of vowels, less a silent final e, and at least one for each part of a compound."""
    parts = [part for part in word.lower().split("-") if any(map(str.isalnum, part))]
    return sum(max(len(_VOWELS.findall(_SILENT_E.sub("", part))), 1) for part in parts)


def readability(letters: float, words: float, sentences: float) -> float:
    """The Automated Readability Index, about a US school grade."""
    return 4.71 * letters / words + 0.5 * ratio(words, sentences) - 21.43 if words else 0.0


def surface_attributes(doc: Doc, counted: Sequence[str]) -> dict[str, float]:
    words, characters = len(counted), sum(map(len, doc))
    sentences = sum(any(map(str.isalnum, sentence.text)) for sentence in doc.sents)
    parts_of_speech = Counter(token.pos_ for token in doc)
    entities = Counter(entity.label_ for entity in doc.ents)
    ages = ages_of_acquisition()
    return {
        "stop_words": sum(token.is_stop for token in doc),
        "sentences": sentences,
        "characters": characters,
        "words_per_sentence": ratio(words, sentences),
        "characters_per_sentence": ratio(characters, sentences),
        "characters_per_word": ratio(characters, words),
        "syllables_per_sentence": ratio(sum(map(syllables, counted)), sentences),
        "age_of_acquisition": sum((ages.get(token.lemma_, 0.0) for token in doc), 0.0),
        "norp_entities": entities["NORP"],
        "gpe_entities": entities["GPE"],
        "law_entities": entities["LAW"],
        "money_entities": entities["MONEY"],
        "ordinal_entities": entities["ORDINAL"],
        "coordinating_conjunctions": parts_of_speech["CCONJ"],
        "subordinating_conjunctions": parts_of_speech["SCONJ"],
        "nouns": parts_of_speech["NOUN"],
        "proper_nouns": parts_of_speech["PROPN"],
        "numerals": parts_of_speech["NUM"],
        "readability": readability(sum(len(token) for token in doc if not token.is_punct), words, sentences),
        "reading_time": words / WORDS_A_MINUTE,
    }
