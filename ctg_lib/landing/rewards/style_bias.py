"""Logit biases towards a style's word length and sentence length, so that more forks come close."""

import numpy as np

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


def extra_letters(piece: str) -> float:
    """The letters that a token adds, less those of a usual word if it begins one."""
    letters = sum(map(str.isalnum, piece))
    return letters - _USUAL_LETTERS * (letters > 0 and piece[0].isspace())
