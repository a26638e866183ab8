"""A baseline that shortens a text by cutting whole sentences."""

import math
from dataclasses import dataclass

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.scheduler import Task
from ctg_lib.editing.edits import Edit, edited
from ctg_lib.editing.manuscript import Manuscript
from ctg_lib.editing.protection import Protection
from ctg_lib.errors import InputError
from ctg_lib.landing.knapsack import Item, cheapest
from ctg_lib.text.counting import count


@dataclass(frozen=True)
class WholeSentences(Method):
    """Cut the sentences that come closest to the target, later ones first. Headings and signatures stay."""

    can_rewrite = True

    def __call__(self, job: Job) -> Task[Draft]:
        raise InputError("cutting sentences needs a text to rewrite")

    def rewrite(self, job: Job) -> Task[Draft]:
        yield from ()
        manuscript, words = Manuscript.parse(job.prompt), count(job.prompt)
        sentences = [
            own
            for own in manuscript.sentences[1:]
            if manuscript.protection_in(own.start, own.end) < Protection.FIXED
        ]
        sizes = [count(job.prompt[own.start : own.end]) for own in sentences]
        items = [
            Item(own.start, own.end, -size, size * (2 - own.start / len(job.prompt)))
            for own, size in zip(sentences, sizes, strict=True)
        ]
        chosen = cheapest(items, job.target.low - words, (job.target.high or math.inf) - words)
        cuts = [Edit(sentences[index], *items[index][:2], "", 0, "sentence") for index in chosen]
        return job.draft_from_text(edited(job.prompt, cuts), "cut")
