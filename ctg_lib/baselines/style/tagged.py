"""Prompting a chat model with `[tag: value]` pairs."""

from collections.abc import Mapping
from dataclasses import dataclass

from ctg_lib import defaults
from ctg_lib.baselines.style.job import Batched, StyleJob
from ctg_lib.baselines.style.kit import Kit
from ctg_lib.decoding.loop import Task
from ctg_lib.decoding.model import load_model
from ctg_lib.linggen.sampling import Rules, Sample

_INSTRUCTION = """\
I give you tags in the form [tag: value]. Write a short English text, on any topic, that has those values.
Most tags are counts: of words, sentences, characters, clauses, phrases, parts of speech or named entities.
A unique word is counted once. A ratio or a sophistication is a share, from 0 to 1.
Lexical words are nouns, verbs, adjectives and adverbs. Sophisticated words are not among the 2,000 commonest.
Stop words are words such as "the". A T-unit is a main clause, and a complex one has a dependent clause.
A complex nominal is a noun with a modifier. NORP entities are nationalities, and GPE entities are places.
age_of_acquisition adds up the ages at which the words are learnt. readability is a US school grade.
reading_time is in minutes, at 240 words a minute.
Reply with a JSON object that has the one field "text".

[total_words: 14] [sentences: 2] [gpe_entities: 1]"""
_EXAMPLE = '{"text": "The train to Lisbon was late again. Nobody on the platform looked very surprised."}'
_OPENING = '{"text": "'


def tags(targets: Mapping[str, float]) -> str:
    return " ".join(f"[{name}: {round(value, 2):g}]" for name, value in targets.items())


@dataclass(frozen=True)
class Prompted(Batched):
    """We begin the JSON for the model, and allow it no escapes, so that no reply is lost to its syntax."""

    model: str = defaults.MODEL

    def rules(self, kit: Kit) -> Rules:
        return Rules(load_model(self.model), kit.architecture.max_tokens, closer='"', forbidden="\\")

    def task(self, job: StyleJob, rules: Rules) -> Task[Sample]:
        asked = rules.model.after_examples((_INSTRUCTION, _EXAMPLE), tags(job.targets))
        return rules.sample(asked.extend(rules.model.encode_continuation(_OPENING)), job.sampler, job.rng)
