"""Drafting: letting the model write a whole answer, up to its own ending."""

import math

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.scheduler import Task
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.sampling import Sentence, SentenceSampler


def write_draft(
    sampler: SentenceSampler, opening: Draft, wanted: int, limit: float, may_stop_early: bool = True
) -> Task[list[Candidate]]:
    """Sample an answer sentence by sentence, and return a candidate for the end of each sentence.

    Args:
        sampler: What samples each sentence.
        opening: The empty answer.
        wanted: Until the text has so many words, it goes on wherever the model is in two minds.
        limit: The draft is abandoned once it has more words than this.
        may_stop_early: Whether a model that is sure of its ending may stop before `wanted`.
    """
    candidates: list[Candidate] = []
    draft = opening
    while sentence := (yield from _next_sentence(sampler, draft, limit if candidates else math.inf)):
        if candidates and sentence.draft.words <= draft.words:  # it may not end, but has no more to say
            break
        candidates.append(Candidate.of(sentence.draft, opening, sentence.stop_probability))
        draft = sentence.onward
        early = config.EARLY_STOP_PROBABILITY if may_stop_early else math.inf
        wants_to_stop = sentence.stop_probability >= (
            early if draft.words < wanted else config.WANTED_STOP_PROBABILITY
        )
        if wants_to_stop and all(
            reward.may_end(sampler.job, candidates[-1].text) for reward in sampler.rewards
        ):
            break
    return candidates


def _next_sentence(sampler: SentenceSampler, start: Draft, limit: float) -> Task[Sentence | None]:
    """Sample a sentence, and sample again if it loses too much of the rewards. Return the best one."""

    def score(draft: Draft) -> float:
        text = draft.text.rstrip()
        return sum(reward.weight * reward.prefix(sampler.job, text) for reward in sampler.rewards)

    before, best, best_gain = score(start), None, -math.inf
    for attempt in range(1 + config.REDRAWS):
        # At the draft's low temperature, the same sentence would come again.
        own = sampler if attempt else sampler.cooled(config.DRAFT_COOLING)
        if not (sentence := (yield from own.sentence(start, limit))):
            break
        if (gain := score(sentence.draft) - before) > best_gain:
            best, best_gain = sentence, gain
        if best_gain > -config.TOLERATED_LOSS:
            break
    return best
