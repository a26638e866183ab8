"""The texts on which editing is measured, and the four things that are asked of them."""

from collections.abc import Callable, Mapping
from itertools import groupby, zip_longest
from pathlib import Path

from ctg_lib.errors import check_choice
from ctg_lib.evaluation.benchmarks import SPLITS, load_examples
from ctg_lib.io.inputs import each_text, is_folder, read_text
from ctg_lib.request import Request
from ctg_lib.text.attributes.extractor import attributes_of
from ctg_lib.text.counting import count

# As many articles as of each other kind. The test split's first eight were read while we mended the rules.
_NEWS_TEXTS = {"validation": slice(11), "test": slice(8, 16)}
_NEWS_WORDS = range(100, 451)
GRADES_DOWN = 3


def load_texts(data: str) -> dict[str, str]:
    """Load texts by their ids.

    Args:
        data: "validation" or "test" for our model-written texts. With "+news" after it, CNN/DailyMail
            articles are added, which needs `ctg data fetch`. Anything else is a user's folder, table or text.
    """
    split, _, news = data.partition("+")
    if split not in SPLITS:
        if not is_folder(data) and Path(data).suffix.lower() in (".txt", ".md", ".docx"):
            return {Path(data).name: read_text(data).strip()}
        return {row.get("id") or str(number): row["text"] for number, row in enumerate(each_text(data), 1)}
    texts = load_texts(str(Path(__file__).with_name("texts") / split))
    if news:
        articles = {
            own.id or "": own.prompt.rpartition("\n\n")[0] for own, _ in load_examples("cnn_dailymail", split)
        }
        fitting = [(id, text) for id, text in articles.items() if count(text) in _NEWS_WORDS]
        texts |= fitting[_NEWS_TEXTS[split]]
    kinds = [list(own) for _, own in groupby(texts, key=kind_of)]
    return {
        id: texts[id] for turn in zip_longest(*kinds) for id in turn if id
    }  # so that any first few are mixed


def kind_of(id: str) -> str:
    """The kind of one of our texts, such as "essay"."""
    return "news" if id.startswith("cnn_dailymail/") else id.partition("-")[0]


def _resized(share: Callable[[int], float]) -> Callable[[Mapping[str, str]], list[Request]]:
    return lambda texts: [
        Request(text, max(round(count(text) * share(rank)), 1), id, rewrite=True)
        for rank, (id, text) in enumerate(texts.items())
    ]


def _levelled(texts: Mapping[str, str]) -> list[Request]:
    """Requests that bring the harder half of each kind of text down by three grades."""
    grades, requests = {id: attributes_of(text)["readability"] for id, text in texts.items()}, []
    for _, kind in groupby(sorted(texts, key=kind_of), key=kind_of):
        ids = sorted(kind, key=lambda id: -grades[id])
        for id in ids[: (len(ids) + 1) // 2]:
            requests.append(
                Request(
                    texts[id], id=id, rewrite=True, style={"readability": round(grades[id] - GRADES_DOWN, 1)}
                )
            )
    return requests


TASKS = {
    "trim": _resized(lambda rank: 0.95 - rank % 6 / 100),
    "cut": _resized(lambda _: 0.75),
    "lengthen": _resized(lambda _: 1.1),
    "level": _levelled,
}


def requests_for(task: str, texts: Mapping[str, str]) -> list[Request]:
    """The requests of one task, for these texts."""
    check_choice("task", task, TASKS)
    return TASKS[task](texts)
