"""The material that a text is written from: a source, or a prompt that is mostly pasted."""

from functools import lru_cache

from ctg_lib.decoding.job import Job
from ctg_lib.landing import config
from ctg_lib.text.counting import count
from ctg_lib.text.repetition import stems
from ctg_lib.text.sentences import split_sentences

_length = lru_cache(maxsize=64)(count)


def material_of(job: Job) -> str:
    """The job's prompt if it holds a source or is mostly pasted material, or else an empty string."""
    shortest = max(config.SHORTEST_MATERIAL, config.MATERIAL_RATIO * job.target.aim)
    return job.prompt if job.has_source or _length(job.prompt) >= shortest else ""


def sentences_in(text: str) -> list[str]:
    """The text's sentences. A line without a full stop is one too."""
    return [sentence for line in text.splitlines() for sentence in split_sentences(line)]


@lru_cache(maxsize=16)
def sentence_stems(material: str) -> dict[str, set[str]]:
    """The stems of each of the material's sentences, in order."""
    return {sentence: stems(sentence) for sentence in sentences_in(material)}


@lru_cache(maxsize=16)
def all_stems(material: str) -> set[str]:
    """The stems of all the material's sentences together."""
    return set().union(*sentence_stems(material).values())
