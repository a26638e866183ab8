"""Where the last token of an answer looks, layer by layer."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ctg_study.explorers.figure import Element, Explorer, Node, Slider, element
from ctg_study.explorers.parts import bar_chart, note, passage, percent

_FAINTEST = 1e-3  # a smaller weight gets no shade
_STRONGEST_SHADE = 0.8  # an opacity at which the text can still be read, in light and in dark mode


def token_texts(decode: Callable[[Sequence[int]], str], ids: Sequence[int]) -> list[str]:
    """The text of each token. Decoded alone, a token could lose its space or be half a character."""
    text = decode(ids)
    ends = np.maximum.accumulate([0, *(len(decode(ids[: index + 1])) for index in range(len(ids)))])
    return [text[start:end] for start, end in pairwise(ends)]


def attention_explorer(maps: np.ndarray, tokens: Sequence[str], is_marker: Sequence[bool]) -> Explorer:
    """A slider over the layers, which shades each token by the attention that the text's last one gives it.

    Args:
        maps: The attention over a prompt and its answer, averaged over heads, as (layers, queries, keys).
        tokens: The text of each token of the answer. They are the last tokens of `maps`.
        is_marker: Whether each of those belongs to a marker. Markers after the last word are left out.
    """
    start = maps.shape[1] - len(tokens)
    kept = max((index + 1 for index, marked in enumerate(is_marker) if not marked), default=0)
    rows = maps[:, start + kept - 1, : start + kept]  # (layers, keys)
    flags = np.array(is_marker[:kept], dtype=bool)
    views = [_view(layer, row, tokens[:kept], flags) for layer, row in enumerate(rows, 1)]
    slider = Slider("Layer", [f"{layer} of {len(rows)}" for layer in range(1, len(rows) + 1)])
    return Explorer("Where the last token of the text looks", [slider], views)


def _view(layer: int, row: np.ndarray, tokens: Sequence[str], is_marker: np.ndarray) -> list[Node]:
    prompt, answer = np.split(row, [len(row) - len(tokens)])
    shares = {
        "First token": prompt[0],
        "Rest of prompt": prompt[1:].sum(),
        "Answer's text": answer[~is_marker].sum(),
        "Markers": answer[is_marker].sum(),
    }
    return [
        bar_chart(f"Its attention in layer {layer}", shares),
        passage(*map(_shaded, tokens, answer, is_marker)),
        note(
            "A stronger shade means more attention, on a logarithmic scale from "
            f"{percent(_FAINTEST)} to 100%. The markers are underlined."
        ),
    ]


def _shaded(token: str, weight: float, is_marker: bool) -> Element:
    opacity = _STRONGEST_SHADE * (1 - np.log(max(weight, _FAINTEST)) / np.log(_FAINTEST))
    return element("u" if is_marker else "span", token, style=f"background:rgba(1,115,178,{opacity:.2f})")
