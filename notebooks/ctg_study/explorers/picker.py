"""The front page's picker of length and grade.

That page is not a notebook, so it includes the figure from a file. After a new recorded run, write the file
again with `python -m ctg_study.explorers.picker`.
"""

import sys
from collections.abc import Sequence
from itertools import product

from ctg_lib.evaluation.benchmarks import load_requests
from ctg_lib.io.records import read_record
from ctg_lib.result import Result
from ctg_study.explorers.figure import Explorer, Node, Slider
from ctg_study.explorers.parts import note, passage
from ctg_study.shared.recorded import RECORDED

FRAGMENT = RECORDED.parent / "figures" / "picker.html"


def picker(prompt: str, results: Sequence[Result]) -> Explorer:
    """Two sliders over the answers to one prompt. Every length must have been asked for at every grade."""
    asked = {(int(result.target), result.style["readability"]): result for result in results}
    lengths, grades = (sorted(set(values)) for values in zip(*asked, strict=True))
    sliders = [
        Slider("Length", [f"{length} words" for length in lengths], len(lengths) // 2),
        Slider("Reading level", [f"grade {grade:g}" for grade in grades], len(grades) // 2),
    ]
    return Explorer(prompt, sliders, [_view(asked[setting]) for setting in product(lengths, grades)])


def _view(result: Result) -> list[Node]:
    return [
        passage(result.text),
        note(
            f"We asked for {result.target} words at grade {result.style['readability']:g}. "
            f"The text has {result.words} words, and its grade is {result.achieved['readability']:.1f}."
        ),
    ]


def fragment() -> str:
    """The HTML of the picker over the recorded run."""
    folder = RECORDED / "picker"
    [prompt] = {request.prompt for request in load_requests(str(folder / "requests.csv"), sys.maxsize)}
    results = [Result.from_dict(item) for item in read_record(folder / "landing.jsonl").items]
    return picker(prompt, results).html() + "\n"


if __name__ == "__main__":
    FRAGMENT.write_text(fragment(), encoding="utf-8", newline="\n")
