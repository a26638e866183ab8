"""How the shape b of P-masking changes the masking rates, and the number of attributes that are shown."""

from collections.abc import Sequence
from itertools import pairwise

from ctg_study.explorers.figure import Explorer, Node, Slider, element
from ctg_study.explorers.parts import bar_chart, note

_ATTRIBUTES = 40
_SHAPES = (0.5, 1, 2, 3, 4, 5, 7, 10, 15, 20)
_PAPERS_SHAPE = 5
_SHOWN = ((40, 40), (31, 39), (21, 30), (11, 20), (6, 10), (2, 5), (1, 1))


def rate_share(b: float, low: float, high: float) -> float:
    """The exact share of samples whose masking rate lies between `low` and `high`."""
    return ((1 + low) ** -b - (1 + high) ** -b) / (1 - 2.0**-b)


def shown_share(b: float, fewest: int, most: int) -> float:
    """The exact share of samples that show from `fewest` to `most` attributes. Rate x hides floor(40x)."""
    return rate_share(b, 1 - most / _ATTRIBUTES, 1 - (fewest - 1) / _ATTRIBUTES)


def pareto_explorer() -> Explorer:
    """A slider over the shape b, which starts at the paper's value."""
    slider = Slider("Shape", [f"b = {b:g}" for b in _SHAPES], _SHAPES.index(_PAPERS_SHAPE))
    return Explorer("The share of training samples with each mask", [slider], list(map(_view, _SHAPES)))


def _view(b: float) -> Sequence[Node]:
    rates = {
        f"{low} to {high}%": rate_share(b, low / 100, high / 100) for low, high in pairwise(range(0, 101, 10))
    }
    shown = {
        f"{fewest} to {most}" if fewest < most else str(most): shown_share(b, fewest, most)
        for fewest, most in _SHOWN
    }
    mean = sum(number * shown_share(b, number, number) for number in range(1, _ATTRIBUTES + 1))
    charts = bar_chart("Masking rate", rates), bar_chart("Attributes shown", shown)
    return [
        note(
            f"At b = {b:g}, a sample shows {mean:.1f} of the {_ATTRIBUTES} attributes on average, "
            f"and one sample in {1 / shown_share(b, 1, 5):,.0f} shows five or fewer."
        ),
        element("div", *charts, class_="explorer-charts"),
    ]
