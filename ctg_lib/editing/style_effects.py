"""How far a text is from its style, and how much each edit moves it.

A limit on characters beside one on words is treated as one more attribute.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ctg_lib.decoding.job import Job
from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit
from ctg_lib.text.attributes.extractor import attributes_of, measure_each
from ctg_lib.text.attributes.names import RATIOS
from ctg_lib.text.attributes.style import tolerance
from ctg_lib.text.counting import count_characters

_CHARACTERS_IN_A_TOLERANCE = 10


class Effect(NamedTuple):
    """What an edit does to each attribute, in tolerances.

    Attributes:
        on_text: The change in the whole text's drift.
        on_sentence: The change in how far its own sentence is from the target, on either side.
    """

    on_text: np.ndarray
    on_sentence: np.ndarray

    def price(self, rates: np.ndarray) -> float:
        """Its price at these rates. The second term keeps a hard sentence from hiding behind an easy one."""
        return float(rates @ self.on_text + config.EVENNESS * abs(rates) @ self.on_sentence)


def _has_two_lengths(job: Job) -> bool:
    return job.chars is not None and not job.target.accepts_any


def drift_of(job: Job, text: str) -> np.ndarray:
    """By how many tolerances a whole text is over each of the job's targets."""
    drift = [
        (attributes_of(text)[name] - value) / tolerance(name, value) for name, value in job.style.items()
    ]
    if job.chars and _has_two_lengths(job):
        characters = count_characters(text)
        miss = job.chars.miss(characters)
        drift.append(np.sign(characters - job.chars.aim) * (bool(miss) + miss / _CHARACTERS_IN_A_TOLERANCE))
    return np.array(drift, dtype=float)


def effects_of(job: Job, source: str, edits: Sequence[Edit]) -> list[Effect]:
    """Measure each edit's sentence before and after it."""
    pairs = [edit.in_context(source) for edit in edits]
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    measured = dict(zip(texts, measure_each(texts), strict=True)) if job.style else {}
    is_ratio = np.array([name in RATIOS for name in job.style] + [False] * _has_two_lengths(job))
    effects = []
    for pair in pairs:
        before, after = (_share_of_drift(job, text, measured.get(text, {})) for text in pair)
        effects.append(Effect(after - before, is_ratio * (abs(after) - abs(before))))
    return effects


def _share_of_drift(job: Job, text: str, values: Mapping[str, float]) -> np.ndarray:
    """A sentence's part in the whole text's drift, up to a constant. A ratio weighs by its share of words."""
    drift = [
        (values["total_words"] / job.target.aim * (values[name] - value) if name in RATIOS else values[name])
        / tolerance(name, value)
        for name, value in job.style.items()
    ]
    return np.array(
        drift + [count_characters(text) / _CHARACTERS_IN_A_TOLERANCE] * _has_two_lengths(job), dtype=float
    )
