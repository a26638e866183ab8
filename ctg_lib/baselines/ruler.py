"""Ruler (Li et al., 2024): a fine-tuned model whose answer opens with a token that names its length."""

from dataclasses import dataclass
from typing import NamedTuple

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.errors import InputError
from ctg_lib.markergen.prompts import plain_message


class Level(NamedTuple):
    """One of Ruler's target lengths, with the word counts that match it precisely and flexibly."""

    words: int
    precise: range
    flexible: range

    @property
    def token(self) -> str:
        """The meta length token that names this level."""
        return f"[MLT:{self.words}]"


# The paper's first six. Its other three, from 500 words up, are longer than a small model's answers.
LEVELS = (
    Level(10, range(1, 21), range(1, 21)),
    Level(30, range(21, 41), range(21, 41)),
    Level(50, range(41, 61), range(41, 61)),
    Level(80, range(71, 91), range(61, 101)),
    Level(150, range(131, 171), range(101, 201)),
    Level(300, range(281, 321), range(201, 401)),
)


def level_of(words: int) -> Level:
    """The level whose flexible range holds this word count."""
    return next((level for level in LEVELS if words < level.flexible.stop), LEVELS[-1])


@dataclass(frozen=True)
class Ruler(Method):
    """Open the answer with the target's length token. The model must have been fine-tuned on those."""

    temperature: float = 0.5

    def __call__(self, job: Job) -> Task[Draft]:
        added = job.model.tokenizer.added_tokens_decoder if isinstance(job.model, LocalModel) else {}
        token = {own.content: number for number, own in added.items()}.get(level_of(job.target.aim).token)
        if token is None:
            raise InputError("this model has no length tokens: give one that the benchmarks chapter trained")
        context = job.chat_context([plain_message(job.prompt, job.target)]).extend([token])
        job.usage.inserted += 1
        return sample_answer(job, job.empty_draft(context), Sampler(self.temperature))
