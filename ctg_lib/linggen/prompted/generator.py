"""Writing to a prompt and targets: sample candidates, measure them, and deliver the best."""

import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from ctg_lib.decoding.job import Job
from ctg_lib.decoding.local_model import load_model
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.errors import InputError
from ctg_lib.landing.candidate import Candidate
from ctg_lib.linggen.best_of_n import MAX_REQUEST_ROWS, Styled, request_seeds
from ctg_lib.linggen.checkpoint import load_head
from ctg_lib.linggen.prompted import config
from ctg_lib.linggen.prompted.ranking import best_index
from ctg_lib.linggen.prompted.sampling import SteeredSampler
from ctg_lib.text.attributes.extractor import Attribute, attributes_of, measure
from ctg_lib.text.targets import Target

# A request without a prompt gets one of these, by its seed.
TOPICS = (
    *("a country road", "a flower market", "a clock tower", "a winter evening", "a riverside town"),
    *("dolphins", "the Moon", "apples", "bicycles", "coffee", "rain", "lions", "music", "Rome", "bridges"),
    *("a holiday by the sea", "learning to swim", "a family dinner", "keeping a diary", "walking to work"),
)
LONGEST_PROMPT = 2000  # characters


class PromptedGenerator:
    """A chat model with a trained head. The chat model is the very one that a `Writer` loads."""

    def __init__(self, folder: Path, device: str, dtype: str, extra: Mapping[str, Attribute] | None) -> None:
        head = load_head(folder)
        self.model, self.scaler, self._extra = (
            load_model(head.architecture.base, device, dtype),
            head.scaler,
            extra,
        )
        self.settings = {name.lower(): value for name, value in vars(config).items() if name.isupper()}
        self._sampler = SteeredSampler(self.model, head)

    def tasks(
        self,
        requests: Sequence[Mapping[str, float]],
        prompts: Sequence[str],
        sampler: Sampler,
        candidates: int,
        seed: int,
        ids: Sequence[str] | None,
    ) -> Iterator[Task[Styled]]:
        """A task for each request. The arguments are as in `LingGen.generate_each`."""
        if any(len(prompt) > LONGEST_PROMPT for prompt in prompts):
            raise InputError(f"a prompt has over {LONGEST_PROMPT:,} characters: shorten it, or use ctg write")
        seeds = request_seeds(len(requests), candidates, seed, ids)
        return (
            self._write(dict(targets), prompt, sampler, candidates, own_seed)
            for targets, prompt, own_seed in zip(requests, prompts, seeds, strict=True)
        )

    def sample(
        self, targets: Mapping[str, float], prompt: str, sampler: Sampler, size: int, seed: int
    ) -> Task[tuple[Job, list[Candidate], pd.DataFrame]]:
        """Write a request's candidates, and return them with their job and their measured attributes."""
        rng, [z_scores] = random.Random(seed), self.scaler.z_scores(self.scaler.clip_targets(targets))
        words = max(round(self._sampler.expected_values(z_scores)["total_words"]), 1)
        prompt = prompt.strip() or f"Write about {rng.choice(TOPICS)}."
        job, written = Job(self.model, prompt, Target.parse(words), "writer", rng), list[Candidate]()
        for done in range(0, size, MAX_REQUEST_ROWS):
            rows = min(size - done, MAX_REQUEST_ROWS)
            written += yield from self._sampler.sample(job, z_scores, rows, sampler)
        texts = [candidate.text for candidate in written]
        # Sampling has just measured the 40 attributes, and `attributes_of` still has them.
        return (
            job,
            written,
            measure(texts, self._extra) if self._extra else pd.DataFrame(map(attributes_of, texts)),
        )

    def _write(
        self, targets: dict[str, float], prompt: str, sampler: Sampler, size: int, seed: int
    ) -> Task[Styled]:
        job, written, achieved = yield from self.sample(targets, prompt, sampler, size, seed)
        best = best_index(job, written, targets, achieved, self.scaler)
        measured = {name: achieved[name].iloc[best].item() for name in targets if name in achieved}
        return Styled(
            written[best].text, targets, measured, str(written[best].origin.ending), seed, job.prompt
        )
