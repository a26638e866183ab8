"""Giving any method a style, or a length in characters."""

from dataclasses import dataclass
from functools import partial

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job, Method
from ctg_lib.decoding.loop import Task
from ctg_lib.errors import InputError
from ctg_lib.markergen.landing import Landing
from ctg_lib.markergen.prompts import in_characters, wording
from ctg_lib.steering.style import in_plain_words


@dataclass(frozen=True)
class Steered:
    """Landing measures and chooses. Any other method is only told, in plain words after the prompt."""

    method: Method

    def __call__(self, job: Job) -> Task[Draft]:
        if not isinstance(self.method, Landing):
            job.prompt = f"{job.prompt}\n\n{_orders(job)}"
        elif job.style:
            from ctg_lib.steering.course import StyleCourse  # length alone needs no parser

            return self.method.follow(StyleCourse(job))
        return self.method(job)


def _orders(job: Job) -> str:
    if job.chars is None:
        return in_plain_words(job.style)
    language = wording(job.prompt)
    length = in_characters(language.say(language.answer, job.chars))
    return f"{in_plain_words(job.style)} {length}".lstrip()


def regrader(method: Method) -> Method:
    """Rewrites a text to a style, or to a length in characters."""
    if not isinstance(method, Landing):
        raise InputError(
            "only landing rewrites to a style or characters, here or at a server that continues answers"
        )

    from ctg_lib.steering.regrading import regrade

    return partial(regrade, landing=method)
