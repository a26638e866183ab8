"""Logit biases towards a style's word length and sentence length, so that more forks come close to it.

Only tokens that the model finds plausible are reordered, and a fork is still scored by its true likelihood.
"""

from functools import cache

import numpy as np

from ctg_lib.decoding.backend import Backend

_PLAUSIBLE = 4.0  # nats below the likeliest token
_USUAL_LETTERS = 4.8
_BY_GOAL, _BY_SURPLUS, _STEEPEST = 0.3, 0.02, 0.5  # nats a letter
_BY_WORD, _STRONGEST = 1.2, 3.0  # nats on a full stop


def letter_penalty(wanted: float, letters: int, words: int) -> float:
    """The logit penalty for each extra letter. It rises while words are longer than `wanted` on average."""
    penalty = _BY_GOAL * (_USUAL_LETTERS - wanted) + _BY_SURPLUS * (letters - wanted * words)
    return float(np.clip(penalty, -_STEEPEST, _STEEPEST))


def full_stop_bias(words_to_go: float) -> float:
    """The logit bias of a full stop, which turns positive as the sentence nears its wanted length."""
    return float(np.clip(_BY_WORD * (1.5 - words_to_go), -_STRONGEST, _STRONGEST))


class StyleLogitsProcessor:
    """Applies both biases to the plausible tokens, and pushes all other tokens below them."""

    def __init__(self, model: Backend) -> None:
        self._model, self._token_features = model, cache(self._features_of)

    def __call__(self, log_probs: np.ndarray, letter_cost: float, stop_bonus: float) -> np.ndarray:
        if not self._model.can_score_text:  # a server has drawn already
            return log_probs
        plausible = np.flatnonzero(log_probs >= log_probs.max() - _PLAUSIBLE)
        extra_letters, stops = np.array([self._token_features(token) for token in plausible.tolist()]).T
        biased = log_probs - (_STRONGEST + _PLAUSIBLE)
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
