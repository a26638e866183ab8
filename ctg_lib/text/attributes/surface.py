"""The attributes that LFTK defines, over the default counter's words and without LFTK's faults."""

from collections import Counter
from collections.abc import Sequence

from spacy.tokens import Doc

from ctg_lib.text.attributes.grades import ARI, FLESCH_KINCAID
from ctg_lib.text.attributes.lexical import ratio
from ctg_lib.text.attributes.resources import ages_of_acquisition
from ctg_lib.text.dictionary import syllables

WORDS_A_MINUTE = 240


def surface_attributes(doc: Doc, counted: Sequence[str], sentences: int) -> dict[str, float]:
    """Return the surface attributes of a parsed text, given its words and its number of sentences."""
    words, characters, all_syllables = len(counted), sum(map(len, doc)), sum(map(syllables, counted))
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
        "syllables_per_sentence": ratio(all_syllables, sentences),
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
        "readability": ARI.of(sum(len(token) for token in doc if not token.is_punct), words, sentences),
        "reading_time": words / WORDS_A_MINUTE,
        "flesch_kincaid": FLESCH_KINCAID.of(all_syllables, words, sentences),
    }
