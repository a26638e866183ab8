"""The length slider of the chapter on editing."""

from collections.abc import Sequence

import pandas as pd

from ctg_lib.io.records import read_record
from ctg_lib.result import Result
from ctg_lib.text.counting import count
from ctg_study.explorers.figure import Explorer, Node, Slider
from ctg_study.explorers.parts import changed_passage, note
from ctg_study.shared.recorded import RECORDED

CUTS = RECORDED / "picker" / "cuts"


def recorded_cuts() -> list[Result]:
    """The recorded rewrites of one text. A record omits their source, so that comes from the requests."""
    sources = pd.read_csv(CUTS / "requests.csv", index_col="id").text
    items = read_record(CUTS / "landing.jsonl").items
    return [Result.from_dict(item | {"source": sources[item["id"]]}) for item in items]


def cut_explorer(results: Sequence[Result]) -> Explorer:
    """A slider over rewrites of one text to several exact lengths, which greys out the words that are cut."""
    ordered = sorted(results, key=lambda result: int(result.target))
    slider = Slider("Length asked for", [f"{result.target} words" for result in ordered], len(ordered) // 2)
    return Explorer("What the editor cuts at each length", [slider], list(map(_view, ordered)))


def _view(result: Result) -> list[Node]:
    verdict = "which meets the target" if result.met else f"and so misses the target of {result.target}"
    return [
        note(f"The editor keeps {result.words} of the {count(result.source)} words, {verdict}."),
        changed_passage(result.source, result.changes),
    ]
