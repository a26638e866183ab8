"""Sampling an answer from left to right, with a hook at every boundary between words."""

from collections.abc import Callable

import numpy as np

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.prompt_lookup import PromptLookup
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task

type WordBoundaryHook = Callable[[Job, Draft], Draft | None]


def sample_answer(
    job: Job,
    draft: Draft,
    sampler: Sampler,
    on_word_boundary: WordBoundaryHook | None = None,
    may_stop: bool = True,
    is_final: bool = True,
    ceiling: int | None = None,
) -> Task[Draft]:
    """Sample until the model stops, or until the answer has `ceiling` tokens.

    Only the next token can prove that a word is over. That token is held back while `on_word_boundary` is
    called, and is dropped if the hook returns another draft to go on from, or a finished one.
    A text that is not `is_final`, such as a plan, is not streamed to the user.
    """
    stops, lookup = job.model.stop_tokens, PromptLookup()
    predicted: dict[Context, np.ndarray] = {}
    while draft.tokens < (ceiling or job.token_ceiling) and draft.has_room:
        if draft.context not in predicted:
            asked = [
                draft.context,
                *(lookup.propose(draft.context, job.model.context_length) if job.model.has_kv_cache else ()),
            ]
            predicted = dict(zip(asked, (yield asked), strict=True))
        log_probs = predicted[draft.context]
        token = job.draw(sampler, log_probs, banned=() if may_stop else stops)
        job.usage.generated += 1
        following = None if token in stops else draft.add(token, log_probs[token])
        word_is_over = following is None or draft.ends_word(following)
        if on_word_boundary and word_is_over and (instead := on_word_boundary(job, draft)):
            following = instead
        if following is None:
            return draft.finish("model", job.model.stop_probability(log_probs))
        if following.ending:
            return following
        draft = following
        if is_final:
            job.settle(draft)
    return draft.finish("limit")
