"""The reward for keeping each sentence of a summary close to one sentence of its material.

A small model's false claims mostly join the halves of two true sentences, and a small entailment model passes
such a claim, since it knows all the words. So we count the words that come from elsewhere.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.prompts import KIND_EXAMPLES, KIND_QUESTION
from ctg_lib.landing.questions import ask
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.landing.rewards.material import all_stems, material_of, sentence_stems, sentences_in
from ctg_lib.text.repetition import stems
from ctg_lib.text.sentences import is_complete


@dataclass(frozen=True)
class Copying(Reward):
    """A penalty for each word of a sentence that the material's closest sentence lacks.

    It acts only on a summary, since a reply or an invitation needs words of its own.
    """

    weight: float = config.COPYING_WEIGHT
    is_summary: bool = False
    biases_splices = False

    def applies_to(self, job: Job) -> bool:
        return bool(material_of(job))

    def informed_by(self, job: Job, drafts: Sequence[Candidate]) -> Task[Self]:
        """Ask the model whether a summary is wanted. A request stands before or after its material."""
        if drafts:
            return self
        prompt, end = job.prompt, config.REQUEST_CHARACTERS
        shown = f"{prompt[:end]} … {prompt[-end:]}" if len(prompt) > 2 * end else prompt
        kind = yield from ask(job, KIND_QUESTION, KIND_EXAMPLES, shown)
        return replace(self, is_summary=any(name in kind.casefold() for name in ("summar", "report")))

    def prefix(self, job: Job, text: str) -> float:
        if not self.is_summary:
            return 0.0
        sources, known = sentence_stems(job.prompt).values(), all_stems(job.prompt)
        return -sum(
            min(len((own & known) - source) for source in sources) + config.NEW_WORD_SHARE * len(own - known)
            for own in map(stems, sentences_in(text))
        )

    def bias(self, job: Job, draft: Draft, pieces: Sequence[str]) -> list[float]:
        """In a sentence that restates the material, favour its next token and shun a stray word."""
        if not (self.is_summary and _is_inside_sentence(draft.text)):
            return [0.0] * len(pieces)
        sentence = sentences_in(draft.text)[-1]
        own, sources = stems(sentence), sentence_stems(job.prompt).values()
        if len(own & all_stems(job.prompt)) < config.RESTATING_SHARE * len(own):
            return [0.0] * len(pieces)
        shared = max(len(own & source) for source in sources)
        closest = {stem for source in sources if len(own & source) == shared for stem in source}
        # Some tokenizers write the space before a number as a token of its own.
        tail = " ".join(sentence.casefold().split()[-2:]) + " " * draft.text.endswith(" ")
        material = job.prompt.casefold()

        def strays(piece: str) -> bool:
            opens_word = piece[:1] == " " and piece[1:].isalpha()
            return opens_word and any(
                not any(word.startswith(stem) for word in closest) for stem in stems(piece)
            )

        return [
            config.COPY_BIAS * bool(piece and tail + piece.casefold() in material)
            + config.STRAY_WORD_BIAS * (shared >= config.ANCHOR_WORDS and strays(piece))
            for piece in pieces
        ]


def _is_inside_sentence(text: str) -> bool:
    return bool(text.strip()) and not text.endswith("\n") and not is_complete(text)
