"""Baselines in which the model writes the count itself: upwards in markers, or as a countdown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex

from ctg_lib.baselines.examples import example_answers
from ctg_lib.decoding.draft import Draft, MarkerFilter
from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.errors import check_whole
from ctg_lib.markergen.markers import make_marker_filter
from ctg_lib.markergen.prompts import plain_message
from ctg_lib.text.targets import Target

_TOKENS_IN_A_MARKER = 7
_COUNTDOWN = regex.compile(r" *<-?\d+>"), regex.compile(r" *<-?\d*")


def with_markers(units: Sequence[str], interval: int, noun: str = "word") -> str:
    """Join the units, with the true count after every `interval` of them and after the last."""
    return " ".join(
        f"{unit} [{index} {noun}{'s' * (index != 1)}]"
        if index % interval == 0 or index == len(units)
        else unit
        for index, unit in enumerate(units, start=1)
    )


def with_countdown(words: Sequence[str]) -> str:
    """Join the words, with the number that are left before each."""
    return "".join(f"<{len(words) - index}> {word} " for index, word in enumerate(words)) + "<0>"


def _imitate(
    job: Job,
    rule: str,
    interval: int,
    mark: Callable[[list[str]], str],
    marker_filter: MarkerFilter,
    temperature: float,
) -> Task[Draft]:
    """Sample an answer after few-shot examples that follow `rule`, as `mark` writes them."""
    examples = []
    for question, answer in example_answers(interval).items():
        words = answer.split()
        examples += [f"{plain_message(question, Target.parse(len(words)))} {rule}", mark(words)]
    start = job.begin_few_shot(examples, f"{plain_message(job.prompt, job.target)} {rule}", marker_filter)
    ceiling = job.token_ceiling + 2 * job.target.aim * _TOKENS_IN_A_MARKER // interval
    return sample_answer(job, start, Sampler(temperature), ceiling=ceiling)


@dataclass(frozen=True)
class SelfMarkers(Method):
    """Ask the model to write its own markers, which is the paper's "w/o Tool" ablation."""

    interval: int = 4
    temperature: float = 0.5

    def __post_init__(self) -> None:
        check_whole("interval", self.interval)

    def __call__(self, job: Job) -> Task[Draft]:
        every = "word" if self.interval == 1 else f"{self.interval} words"
        rule = f"After every {every}, and at the end, write the count so far in square brackets."
        marker_filter = make_marker_filter(job.prompt)
        return _imitate(
            job,
            rule,
            self.interval,
            lambda words: with_markers(words, self.interval),
            marker_filter,
            self.temperature,
        )


@dataclass(frozen=True)
class Countdown(Method):
    """Countdown prompting (Xie and Lee, 2025), in our words and with two examples."""

    temperature: float = 0.5

    def __call__(self, job: Job) -> Task[Draft]:
        rule = "Before each word, write how many are left in angle brackets. Stop at zero."
        return _imitate(job, rule, 1, with_countdown, MarkerFilter(*_COUNTDOWN, job.prompt), self.temperature)
