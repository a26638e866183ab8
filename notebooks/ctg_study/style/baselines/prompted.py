"""Prompting a chat model with `[tag: value]` pairs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from ctg_lib import defaults
from ctg_lib.decoding.local_model import load_model
from ctg_lib.decoding.scheduler import Task
from ctg_lib.errors import InputError
from ctg_lib.linggen.sampling import Sample, TextSampler
from ctg_study.style.baselines.job import Batched, StyleJob
from ctg_study.style.baselines.resources import BaselineResources

_INSTRUCTION = """\
I give you tags in the form [tag: value]. Write a short English text, on any topic, that has those values.
Most tags are counts: of words, sentences, characters, clauses, phrases, parts of speech or named entities.
A unique word is counted once. A ratio or a sophistication is a share, from 0 to 1.
Lexical words are nouns, verbs, adjectives and adverbs. Sophisticated words are not among the 2,000 commonest.
Stop words are words such as "the". A T-unit is a main clause, and a complex one has a dependent clause.
A complex nominal is a noun with a modifier. NORP entities are nationalities, and GPE entities are places.
age_of_acquisition adds up the ages at which the words are learnt. readability is a US school grade.
reading_time is in minutes, at 240 words a minute.
Reply with a JSON object that has the one field "text"."""
_READY = "Send me the tags."
EXAMPLES: dict[str, dict[str, float]] = {
    "The train to Lisbon was late again. Nobody on the platform looked very surprised.": {
        "total_words": 14,
        "sentences": 2,
        "gpe_entities": 1,
    },
    "Bees dislike rain.": {"total_words": 3},
    "Most of the old houses on the canal were built by men who kept their goods in the attic.": {
        "total_words": 19,
        "sentences": 1,
    },
}
_OPENING = '{"text": "'


def tags(targets: Mapping[str, float]) -> str:
    """Format the targets as `[name: value]` pairs."""
    return " ".join(f"[{name}: {round(value, 2):g}]" for name, value in targets.items())


@dataclass(frozen=True)
class Prompted(Batched):
    """Asks the chat `model` for a JSON reply, after up to three worked `examples`. The paper shows none.

    We begin the JSON for the model, and allow it no escapes, so that no reply is lost to its syntax.
    """

    model: str = defaults.STUDY_MODEL
    examples: int = 1

    def __post_init__(self) -> None:
        if not 0 <= self.examples <= len(EXAMPLES):
            raise InputError(f"examples must be from 0 to {len(EXAMPLES)}, not {self.examples}")

    def text_sampler(self, resources: BaselineResources) -> TextSampler:
        return TextSampler(
            load_model(self.model),
            resources.architecture.max_tokens,
            stop_character='"',
            banned_character="\\",
        )

    def task(self, job: StyleJob, text_sampler: TextSampler) -> Task[Sample]:
        turns = [_INSTRUCTION, _READY]
        for text, targets in list(EXAMPLES.items())[: self.examples]:
            turns += [tags(targets), json.dumps({"text": text})]
        asked = text_sampler.model.few_shot_context(turns, tags(job.targets))
        return text_sampler.sample(
            asked.extend(text_sampler.model.encode_continuation(_OPENING)), job.sampler, job.rng
        )
