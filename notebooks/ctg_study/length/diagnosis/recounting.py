"""Can a model count a text that it is given? The experiments behind the paper's eqs. 1 to 3."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex

from ctg_lib.baselines.examples import example_answers
from ctg_lib.baselines.self_counting import with_markers
from ctg_lib.decoding.backend import Backend
from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.sampler import Sampler, item_seed
from ctg_lib.decoding.scheduler import Task
from ctg_lib.decoding.sources import Source
from ctg_lib.text.counting import split_words
from ctg_lib.text.targets import Target

IMPLICIT = 0  # in place of an interval: no markers, just the total
_MARKER = regex.compile(r"\[ ?(\d{1,9})(?: ?(?:word|token)s?)? ?\]", regex.IGNORECASE)
_TOTAL = regex.compile(r"^\W*(\d{1,9})\W*$|(\d{1,9}) (?:word|token)s?\b", regex.IGNORECASE)


@dataclass(frozen=True)
class Probe:
    """A way to ask for a count: what to count, and how many of them lie between markers.

    `unit` is "word", "token", or "letter": the control, in which every word is replaced by "A".
    """

    unit: str
    interval: int

    @property
    def noun(self) -> str:
        """What the prompt calls a unit. The control's letters are called words."""
        return "token" if self.unit == "token" else "word"

    def units(self, model: Backend, text: str) -> list[str]:
        """Split a text into the units that are to be counted."""
        if self.unit == "token":
            return [model.decode([token]).strip() for token in model.encode(text)]
        words = split_words(text)
        return ["A"] * len(words) if self.unit == "letter" else words

    def question(self, model: Backend, text: str) -> str:
        """The message that asks for a text's count."""
        shown = " ".join(self.units(model, text)) if self.unit == "letter" else text
        if self.interval == IMPLICIT:
            return f"{shown}\n\nHow many {self.noun}s are in that text?"
        every = self.noun if self.interval == 1 else f"{self.interval} {self.noun}s"
        return f"{shown}\n\nCopy that text. After every {every}, and at the end, write the count so far."

    def right_answer(self, model: Backend, text: str) -> str:
        """The reply that a perfect counter would give."""
        units = self.units(model, text)
        if self.interval == IMPLICIT:
            return f"{len(units)} {self.noun}s"
        return with_markers(units, self.interval, self.noun)

    def worked_examples(self, model: Backend) -> list[str]:
        """The few-shot turns that come before the question."""
        texts = example_answers(self.interval).values()
        return [
            turn for text in texts for turn in (self.question(model, text), self.right_answer(model, text))
        ]

    def longest_reply(self, model: Backend, text: str) -> int:
        """The most tokens that a reply may have."""
        return 2 * max(len(model.encode(self.right_answer(model, text))), 10)

    def max_cached_tokens(self, model: Backend, text: str) -> int:
        """The most tokens that the prompt and the reply can put in the KV cache."""
        prompt = model.encode_chat([*self.worked_examples(model), self.question(model, text)])
        return len(prompt) + self.longest_reply(model, text)

    def read_count(self, reply: str) -> int | None:
        """The count that a reply states, or None if it states none."""
        if self.interval == IMPLICIT:
            return int(found[1] or found[2]) if (found := _TOTAL.search(reply)) else None
        return last_marker(reply)


@dataclass(frozen=True)
class Recount:
    """A text's true count, and the count that the model said.

    A reply that `ran_on` was stopped at twice the right answer's length, so its error is a lower bound.
    """

    true: int
    said: int | None
    ran_on: bool
    reply: str


def last_marker(text: str) -> int | None:
    """The count in a text's last marker, if it has one."""
    counts = _MARKER.findall(text)
    return int(counts[-1]) if counts else None


def probes(intervals: Sequence[int]) -> list[Probe]:
    """All the probes for these intervals and for interval 1, which measures identifying."""
    every = [*sorted({1, *intervals}), IMPLICIT]
    return [Probe("token", 1), *(Probe(unit, interval) for unit in ("word", "letter") for interval in every)]


def recount(
    model: Backend, probe: Probe, text: str, seed: int = 0, temperature: float = 0.5
) -> Task[Recount]:
    """Ask the model to count a text."""
    true = len(probe.units(model, text))
    job = Job(model, text, Target.parse(true), "writer", random.Random(seed))
    start = job.begin_few_shot(probe.worked_examples(model), probe.question(model, text))
    ceiling = probe.longest_reply(model, text)
    reply = yield from sample_answer(job, start, Sampler(temperature), ceiling=ceiling)
    return Recount(true, probe.read_count(reply.text), reply.ending == "limit", reply.text)


def recount_each(
    source: Source, asked: Iterable[tuple[Probe, str, str]], seed: int, batch_size: int
) -> Iterator[Recount]:
    """Run `recount` in batches. Each probe comes with an id, which gives it its own seed, and a text."""
    seeded = [(probe, text, item_seed(seed, 0, id)) for probe, id, text in asked]
    if not seeded:
        return iter(())
    models = [source.model_for(own_seed) for *_, own_seed in seeded]
    work = [(model.predict, recount(model, *own)) for model, own in zip(models, seeded, strict=True)]
    held = max(probe.max_cached_tokens(models[0], text) for probe, text, _ in seeded)
    at_once = min(batch_size, models[0].max_batch_size(held, forks=1))
    return (result for ready in source.steps(work, at_once) for result in ready)
