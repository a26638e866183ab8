"""Logit biases towards a style's word length and sentence length, so that more forks come close to it.

Only tokens that the model finds plausible are reordered, and a fork is still scored by its true likelihood.
"""

from functools import cache

import numpy as np

from ctg_lib.decoding.backend import Backend
from ctg_lib.landing import config

_USUAL_LETTERS = 4.8


def letter_penalty(wanted: float, letters: int, words: int) -> float:
    """The logit penalty for each extra letter. It rises while words are longer than `wanted` on average."""
    penalty = config.LETTER_PENALTY_BY_GOAL * (_USUAL_LETTERS - wanted)
    penalty += config.LETTER_PENALTY_BY_SURPLUS * (letters - wanted * words)
    return float(np.clip(penalty, -config.MAX_LETTER_PENALTY, config.MAX_LETTER_PENALTY))


def full_stop_bias(words_to_go: float) -> float:
    """The logit bias of a full stop, which turns positive as the sentence nears its wanted length."""
    bias = config.FULL_STOP_BIAS_BY_WORD * (1.5 - words_to_go)
    return float(np.clip(bias, -config.MAX_FULL_STOP_BIAS, config.MAX_FULL_STOP_BIAS))


class StyleLogitsProcessor:
    """Applies both biases to the plausible tokens, and pushes all other tokens below them."""

    def __init__(self, model: Backend) -> None:
        self._model, self._token_features = model, cache(self._features_of)

    def __call__(self, log_probs: np.ndarray, letter_cost: float, stop_bonus: float) -> np.ndarray:
        if not self._model.can_score_text:  # a server has drawn already
            return log_probs
        plausible = np.flatnonzero(log_probs >= log_probs.max() - config.PLAUSIBLE_MARGIN)
        extra_letters, stops = np.array([self._token_features(token) for token in plausible.tolist()]).T
        biased = log_probs - (config.MAX_FULL_STOP_BIAS + config.PLAUSIBLE_MARGIN)
        biased[plausible] = log_probs[plausible] - letter_cost * extra_letters + stop_bonus * stops
        return biased

    def _features_of(self, token: int) -> tuple[float, float]:
        """The letters that a token adds beyond a usual word's, and whether it ends a sentence."""
        if token in self._model.special_tokens:
            return 0, 0
        anchor = self._model.encode("a")  # a token decoded alone can lose its space
        piece = self._model.decode([*anchor, token])[len(self._model.decode(anchor)) :]
        letters = sum(map(str.isalnum, piece))
        return letters - _USUAL_LETTERS * (letters > 0 and piece[0].isspace()), piece[:1] in (".", "!", "?")
