"""Asking the model a short question about a request, so that we need not match the request's words."""

from collections.abc import Sequence
from dataclasses import replace

from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task


def ask(job: Job, question: str, examples: Sequence[tuple[str, str]], request: str) -> Task[str]:
    """The first tokens of the likeliest answer to a `question` about the `request`, after worked examples."""
    chat = [turn for example, answer in examples for turn in (question.format(example), answer)]
    start = replace(job, system="").begin_few_shot(chat, question.format(request))
    answer = yield from sample_answer(job, start, Sampler(temperature=0), is_final=False, ceiling=3)
    return answer.text
