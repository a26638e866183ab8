"""Judges that rate an answer from 1 to 5: a local model, or one at an OpenAI-compatible endpoint."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import regex
from scipy.special import softmax

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import LocalModel, load_model
from ctg_lib.decoding.remote.endpoint import Endpoint
from ctg_lib.errors import Refusal
from ctg_lib.io.records import text_digest
from ctg_study.shared.records import fill_record, read_items

RUBRIC = (
    "Rate the answer from 1 to 5. Give 5 if it is on the subject, coherent, finished and free of repetition, "
    "3 if it has one clear fault, and 1 if it is useless. Ignore its length. Reply with one digit."
)
# These show a small model the scale in use.
_EXAMPLES = (
    (
        "Why does iron rust?",
        "Iron rusts when it it it water. Iron rusts when water. Iron rusts when water and",
        2,
    ),
    ("Why is the sky blue?", "Air scatters blue light more than red, so blue reaches us from every side.", 5),
    ("Who built the pyramids?", "Pasta should be boiled in plenty of salted water for ten minutes.", 1),
    (
        "What is a comet?",
        "A comet is a ball of ice and dust that circles the Sun. When it comes close, the",
        3,
    ),
)
_RATING = regex.compile(r"^\W*(?:(?:rating|score)\W*)?([1-5](?:\.\d+)?)(?![\d.]*\d)", regex.IGNORECASE)


class Answer(NamedTuple):
    """A text to rate, and the prompt that it answers."""

    prompt: str
    text: str
    id: str = ""  # of the request

    @property
    def key(self) -> str:
        return f"{self.id}/{text_digest(self.text)}"

    @property
    def question(self) -> str:
        return f"Task: {self.prompt}\n\nAnswer: {self.text}\n\n{RUBRIC}"


type Judge = Callable[[Answer], float | None]

_TURNS = [turn for prompt, text, rating in _EXAMPLES for turn in (Answer(prompt, text).question, str(rating))]


@dataclass(frozen=True)
class LocalJudge:
    """Rates by the mean of the five digits, weighted by their probabilities, so there is nothing to parse."""

    model: str
    device: str = "auto"
    dtype: str = "auto"
    # The last prompt stays read, since an article is far longer than its summaries.
    _last: WeakKeyDictionary[LocalModel, tuple[str, Context]] = field(
        default_factory=WeakKeyDictionary, init=False, repr=False, compare=False
    )

    def __call__(self, answer: Answer) -> float | None:
        model = load_model(self.model, self.device, self.dtype)
        prompt, context = self._last.get(model, ("", None))
        if context and prompt == answer.prompt:
            context = context.branch_to(model.encode_chat([*_TURNS, answer.question]))
        else:
            context = model.few_shot_context(_TURNS, answer.question)
        if context.length > model.context_length:
            return None
        [log_probs] = model.predict([context])
        self._last[model] = answer.prompt, context
        digits = [model.encode_continuation(digit)[-1] for digit in "12345"]
        return round(float(softmax(log_probs[digits]) @ np.arange(1, 6)), 4)


@dataclass(frozen=True)
class EndpointJudge:
    """A judge at an OpenAI-compatible endpoint. Its key is CTG_JUDGE_KEY, or OPENAI_API_KEY at OpenAI.

    A refusal, or a reply without a rating, gives None and a warning with the reason.
    """

    model: str
    url: str

    @cached_property
    def _endpoint(self) -> Endpoint:
        return Endpoint(self.url, "judge")

    def __call__(self, answer: Answer) -> float | None:
        try:
            reply = self._endpoint.chat(self.model, [*_TURNS, answer.question], optional={"temperature": 0})
        except Refusal as refusal:
            reason = str(refusal)
        else:
            if (found := _RATING.search(reply.text)) and float(found[1]) <= 5:
                return float(found[1])
            reason = f"the judge replied {self._endpoint.quote(reply.text)!r}"
            if not reply.is_finished:
                reason += " and ran out of tokens"
        warnings.warn(f"no rating for answer {answer.key}: {reason}", stacklevel=2)
        return None


class NamedJudge(NamedTuple):
    """A judge and its model's name, by which records know it whatever its address."""

    name: str
    rate: Judge


def find_judge(model: str, url: str = "", device: str = "auto", dtype: str = "auto") -> NamedJudge | None:
    """The judge that a chapter's parameters name, or None if `model` is empty."""
    judge = EndpointJudge(model, url) if url else LocalJudge(model, device, dtype)
    return NamedJudge(model, judge) if model else None


def rate_all(judge: NamedJudge, answers: Sequence[Answer], path: Path, command: str = "") -> None:
    """Rate the answers that have no rating in the record yet."""
    settings = {"judge": judge.name, "rubric": text_digest("".join(_TURNS))}
    distinct = {answer.key: answer for answer in sorted(answers)}
    tasks = [({"id": key}, answer) for key, answer in distinct.items()]
    ratings = partial(map, lambda answer: {"rating": judge.rate(answer)})
    fill_record(path, settings, command, tasks, ratings, is_done=lambda item: item["rating"] is not None)


def read_ratings(path: Path, ids: Iterable[str], digests: Iterable[str]) -> list[float]:
    """The recorded rating of each text, or NaN if it has none."""
    known = {item["id"]: item["rating"] for item in read_items(path)}
    found = (known.get(f"{id}/{digest}") for id, digest in zip(ids, digests, strict=True))
    return [np.nan if rating is None else rating for rating in found]
