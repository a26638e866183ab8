"""Bringing a given text to a length in words.

A small model that rewrites a whole text stops wherever the words run out, and loses the rest. So each
passage is paraphrased several ways, and a knapsack picks the paraphrases that keep the most and add up to
the target. If none do, landing writes one passage to the length that is missing.
"""

from collections.abc import Iterable, Sequence
from itertools import batched

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.editing import config
from ctg_lib.editing.paraphrases import BestByLength, Paraphrases, to_reword
from ctg_lib.editing.passages import join_passages, split_passages
from ctg_lib.landing.search import Landing

type Choice = tuple[float, tuple[str, ...]]  # a score, and a paraphrase for each passage


def best_by_total(passages: Iterable[BestByLength]) -> dict[int, Choice]:
    """Solve the knapsack: for each total of words that can be reached, the choice that scores best."""
    totals: dict[int, Choice] = {0: (0.0, ())}
    for best_by_length in passages:
        earlier, totals = totals, {}
        for total, (value, texts) in earlier.items():
            for words, (score, text) in best_by_length.items():
                if total + words not in totals or value + score > totals[total + words][0]:
                    totals[total + words] = value + score, (*texts, text)
    return totals


def _choose(job: Job, parts: Sequence[Paraphrases]) -> tuple[tuple[str, ...], bool]:
    """The best of the closest choices, and whether it is on target and about as good as a near miss."""
    totals = best_by_total(part.best_by_length for part in parts)
    total = min(totals, key=lambda total: (total == 0, job.target.miss(total), -totals[total][0]))
    value, texts = totals[total]
    near_misses = [
        score for words, (score, _) in totals.items() if job.target.miss(words) <= config.NEAR_MISS_WORDS
    ]
    return texts, job.target.accepts(total) and value >= max(near_misses) - config.TOLERATED_LOSS


def resize(job: Job, source: Draft, landing: Landing) -> Task[Draft]:
    """Bring `source` to the job's target length."""
    if not source.words:  # the model drafted nothing, so there is nothing to keep
        return (yield from landing(job))
    ratio = job.target.aim / source.words
    passages = split_passages(source.text, config.PASSAGE_WORDS / ratio)
    parts = [Paraphrases(job, passage, ratio, is_lead=index == 0) for index, passage in enumerate(passages)]
    prose = to_reword(parts)
    for _ in range(config.RESIZING_ROUNDS):
        for batch in batched(prose, config.PASSAGES_AT_ONCE):
            yield from together([part.sample() for part in batch])
        texts, is_good = _choose(job, parts)
        if is_good:
            break
    else:
        yield from _land_the_difference(job, landing, parts, prose[-1])
        texts, _ = _choose(job, parts)
    return job.draft_from_text(
        join_passages(zip((part.passage for part in parts), texts, strict=True)), "landed"
    )


def _land_the_difference(
    job: Job, landing: Landing, parts: list[Paraphrases], last: Paraphrases
) -> Task[None]:
    """Add a paraphrase of the passage `last` that has just the words that the others leave for it."""
    others = best_by_total(part.best_by_length for part in parts if part is not last)
    room = job.target.aim - last.share
    total = min(others, key=lambda total: (max(abs(room - total), config.NEAR_MISS_WORDS), -others[total][0]))
    return last.land(landing, job.target.aim - total)
