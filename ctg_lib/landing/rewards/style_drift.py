"""Drift: how far the start of a text is from its style, as the attribute extractor measures it."""

import numpy as np

from ctg_lib.text.attributes.names import RATIOS
from ctg_lib.text.attributes.style import Style, tolerance


def drift(style: Style, text: str, share: float) -> np.ndarray:
    """By how many tolerances each attribute would miss, were the rest of the text on target.

    The text is that `share` of the whole. The drifts of the parts add up to about that of the whole.
    """
    from ctg_lib.text.attributes.extractor import attributes_of  # it loads the parser

    values = attributes_of(text)
    misses = (
        share * (values[name] - target) if name in RATIOS else values[name] - share * target
        for name, target in style.items()
    )
    return np.array([miss / tolerance(*pair) for miss, pair in zip(misses, style.items(), strict=True)])


def drift_penalty(drifts: np.ndarray) -> np.ndarray:
    """The penalty for drift. It grows slowly, so that a target out of reach cannot outweigh fluency."""
    return np.log1p(drifts**2).sum(axis=-1)
