"""The plain instruction that tells the chat model roughly what is wanted, so that the head has less to do."""

from collections.abc import Mapping

import numpy as np

# An attribute, the range of values in which a sentence is added, and that sentence.
_HINTS = (
    ("words_per_sentence", -np.inf, 10, "Keep sentences very short."),
    ("readability", -np.inf, 5.5, "Use simple words for a young child."),
    ("readability", 5.5, 8.5, "Use simple words."),
    ("readability", 15, np.inf, "Write for an expert."),
    ("numerals", 1.8, np.inf, "Include numbers."),
    ("proper_nouns", 5, np.inf, "Include names."),
    ("money_entities", 0.5, np.inf, "Include a price."),
)
_RIDGE = 0.02  # many attributes are nearly collinear


def with_instruction(prompt: str, values: Mapping[str, float]) -> str:
    """The user's turn of the chat: the prompt, and then the length and the style that `values` describe."""
    words, sentences = (max(round(values[name]), 1) for name in ("total_words", "sentences"))
    length = (
        f"one sentence of {words} words" if sentences == 1 else f"{sentences} sentences, {words} words in all"
    )
    hints = (hint for name, low, high, hint in _HINTS if low <= values[name] < high)
    return " ".join([prompt, f"Write {length}.", *hints])


def impute(z_scores: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    """Fill each NaN with its expected z-score given the others, as if the attributes were jointly normal.

    A request for four clauses thus gets an instruction for a text that is long enough to hold them.
    """
    is_set = ~np.isnan(z_scores)
    among_set = correlation[np.ix_(is_set, is_set)] + _RIDGE * np.eye(is_set.sum())
    expected = correlation[:, is_set] @ np.linalg.solve(among_set, z_scores[is_set])
    return np.where(is_set, z_scores, expected)
