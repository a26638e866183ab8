"""Bringing a given text to a style, or to a length in characters.

As in resizing, each passage is paraphrased several ways. But the passages' drifts must cancel too, which a
knapsack cannot handle, so a beam search picks one paraphrase for each.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched

import numpy as np

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.editing import config
from ctg_lib.editing.paraphrases import Paraphrases, to_reword
from ctg_lib.editing.passages import Passage, join_passages, split_passages
from ctg_lib.landing.rewards.length import LengthReward
from ctg_lib.landing.rewards.style import StyleReward
from ctg_lib.landing.rewards.style_drift import drift
from ctg_lib.landing.rewards.style_shape import Shape, shape_of
from ctg_lib.landing.search import Landing
from ctg_lib.markergen.prompts import FewShotPrompt
from ctg_lib.text.attributes.extractor import attributes_of
from ctg_lib.text.attributes.grades import ARI
from ctg_lib.text.attributes.names import RATIOS
from ctg_lib.text.counting import count, count_characters

_PAIRS = (  # each said formally, and plainly
    (
        "Inspectors discovered extensive fractures in the structure, necessitating its closure.",
        "People found big cracks in it. So it had to be shut.",
    ),
    (
        "Although the expedition encountered considerable difficulties, it eventually reached the summit.",
        "The trip was very hard. But in the end the team got to the top.",
    ),
)
_PLAINER: FewShotPrompt = (
    "Say this for a child, in short sentences and easy words. Use about {aim} words.",
    _PAIRS,
)
_HARDER: FewShotPrompt = (
    "Say this for an expert, in one formal sentence. Use about {aim} words.",
    tuple((plain, formal) for formal, plain in _PAIRS),
)


class StyledParaphrases(Paraphrases):
    """The options for one passage, sampled with a bias towards the style of the whole."""

    def __init__(self, job: Job, passage: Passage, ratio: float, is_lead: bool, shape: Shape) -> None:
        super().__init__(job, passage, ratio, is_lead)
        if job.style:
            ratios = {name: value for name, value in job.style.items() if name in RATIOS}
            self.reward = StyleReward(replace(self.reward.job, style=ratios), shape)
            self.few_shot_prompt = _few_shot_prompt_for(passage.text, shape) or self.few_shot_prompt


def _few_shot_prompt_for(text: str, shape: Shape) -> FewShotPrompt | None:
    """The prompt that asks for a plainer or a harder text, or None if this one is about right."""
    now = attributes_of(text)
    letters = sum(map(str.isalnum, text)) / max(now["total_words"], 1)
    words = now["words_per_sentence"]
    grades = ARI.word_weight * ((shape.letters or letters) - letters)
    grades += ARI.sentence_weight * ((shape.words or words) - words)
    return None if abs(grades) < 1.5 else _HARDER if grades > 0 else _PLAINER


def _cost(drifts: np.ndarray, job: Job) -> np.ndarray:
    """The penalty for these drifts, which grows with the length of the text."""
    return job.target.aim / config.WORDS_FOR_A_NAT * np.hypot(drifts, 0.5).sum(axis=-1)


def _drift(job: Job, text: str, share: float) -> np.ndarray:
    return drift(job.style, text, share) if job.style else np.zeros(0)


def _beam_search(job: Job, parts: Sequence[Paraphrases]) -> list[tuple[float, str]]:
    """The best whole texts with their scores. Those that miss the length least come first."""
    sums = np.zeros((1, 3 + len(job.style)))  # for each choice: worth, words, characters and the drifts
    choices = np.zeros((1, 0), dtype=int)
    total, due = sum(part.share for part in parts), 0
    is_by_characters = job.chars and job.chars.miss(count_characters(job.prompt)) and job.target.low == 1
    for part in parts:
        steps = []
        for text, score in part.scores.items():
            whole = part.passage.gap + part.passage.in_place(text) if text else ""
            words = count(whole, job.counter)
            drifts = _drift(job, text, words / job.target.aim)
            penalty = config.PASSAGE_DRIFT_WEIGHT * _cost(drifts, job)
            steps.append([score - penalty, words, count_characters(whole), *drifts])
        sums = (sums[:, None] + np.array(steps)).reshape(-1, sums.shape[1])
        due += part.share
        priority = sums[:, 0] - _cost(sums[:, 3:], job)
        if part is parts[-1]:
            misses = [job.miss_of(int(words), int(size)) if words else np.inf for words, size in sums[:, 1:3]]
            kept = np.lexsort((-priority, misses, [job.is_over_limit(size) for size in sums[:, 2]]))[
                : config.FINAL_CANDIDATES
            ]
        else:
            done = sums[:, 2] * total / job.chars.aim if job.chars and is_by_characters else sums[:, 1]
            kept = np.argsort((done - due) ** 2 / (total - due + 1) - priority, kind="stable")[
                : config.BEAM_WIDTH
            ]
        choices = np.column_stack([choices[kept // len(steps)], kept % len(steps)])
        sums = sums[kept]
    scores = [list(part.scores) for part in parts]
    return [
        (
            score,
            join_passages((part.passage, own[i]) for part, own, i in zip(parts, scores, row, strict=True)),
        )
        for score, row in zip(sums[:, 0], choices, strict=True)
    ]


def _choose(job: Job, parts: Sequence[Paraphrases]) -> Draft:
    """The best of the beam's texts. Each is measured whole, because drifts add up only roughly."""
    drafts = {job.draft_from_text(text, "landed"): score for score, text in _beam_search(job, parts)}
    return min(
        drafts,
        key=lambda d: (
            not d.words,
            job.is_over_limit(count_characters(d.text)),
            job.miss(d),
            _cost(_drift(job, d.text, 1), job) - drafts[d],
        ),
    )


def _is_good(job: Job, draft: Draft) -> bool:
    return not job.miss(draft) and bool((abs(_drift(job, draft.text, 1)) <= config.TOLERATED_DRIFT).all())


def restyle(job: Job, landing: Landing) -> Task[Draft]:
    """Rewrite the job's text to its style and lengths."""
    source = job.draft_from_text(job.prompt, "model")
    if _is_good(job, source):
        return source
    ratio, shape = job.target.aim / source.words, shape_of(job.style, job.target.aim)
    passages = split_passages(source.text, max(config.PASSAGE_WORDS, 0.8 * (shape.words or 0)) / ratio)
    parts = [
        StyledParaphrases(job, passage, ratio, index == 0, shape) for index, passage in enumerate(passages)
    ]
    prose = to_reword(parts)
    for _ in range(config.RESTYLING_ROUNDS):
        for batch in batched(prose, config.PASSAGES_AT_ONCE):
            yield from together([part.sample() for part in batch])
        if _is_good(job, best := _choose(job, parts)):
            break
    if job.miss(best):
        yield from prose[-1].land(
            landing, prose[-1].share + LengthReward(job).target_after(best).aim - best.words
        )
        best = _choose(job, parts)
    return job.record_stage("rewrite", best)
