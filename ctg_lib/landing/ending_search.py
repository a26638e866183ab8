"""The search for a last sentence that ends on the target."""

import math
from dataclasses import dataclass, field

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.landing import config
from ctg_lib.landing.rewards import content
from ctg_lib.landing.sentence_sampler import Candidate, SentenceSampler


@dataclass
class EndingSearch:
    """The endings that have been tried for one body of text."""

    sampler: SentenceSampler
    body: Draft
    asked: bool = False  # whether the model was asked for its conclusion, in a new turn
    endings: dict[str, Candidate] = field(default_factory=dict)  # by text
    short_endings: list[Candidate] = field(
        default_factory=list
    )  # passed on the way, and kept as a last resort
    _cued: list[Draft] | None = None

    def search(self, forks: int) -> Task[None]:
        """Run one round, in which half of the forks start afresh and half repair the best near misses."""
        if self._cued is None:
            self._cued = yield from self._likeliest_cues()
        openings = self._cued if self.asked and self._cued else [self.body, *self._cued]
        ranked = sorted(self.endings.values(), key=self._repair_score, reverse=True)
        promising = ranked[: config.REPAIRED_ENDINGS]
        repairs = forks // 2 if promising else 0
        starts = [openings[i % len(openings)] for i in range(forks - repairs)]
        starts += [self._rewind(promising[i % len(promising)].draft) for i in range(repairs)]
        for ending in (yield from together([self._fork(start) for start in starts])):
            if ending:
                self.endings[ending.draft.text] = ending

    def score(self, ending: Candidate) -> float:
        """The ending's content score, less its penalty for any style."""
        penalty = self.sampler.reward.penalty(ending.draft, is_last=True)
        return (
            content.ending_score(ending, self.body, self.sampler.job.prompt)
            - config.ENDING_DRIFT_FACTOR * penalty
        )

    def miss(self, ending: Candidate) -> int:
        return self.sampler.job.miss(ending.draft.finish(None))

    def good_endings(self, lenience: float) -> list[Candidate]:
        """The endings on target that the model wants to stop after. A `lenience` over 1 lowers the bar."""
        tolerated = config.TOLERATED_PENALTY + math.log(lenience) / 3
        return [
            ending
            for ending in self.endings.values()
            if self.miss(ending) == 0
            and ending.stop_probability >= config.WANTED_STOP_PROBABILITY / lenience
            and content.ending_penalty(ending, self.body, self.sampler.job.prompt) <= tolerated
            and self.sampler.reward.penalty(ending.draft, is_last=True) <= tolerated
        ]

    def wants_to_continue(self) -> bool:
        """Whether the model would go on after nearly all the endings, on target or not."""
        stops = [ending.stop_probability for ending in self.endings.values()]
        return sum(stop >= config.WANTED_STOP_PROBABILITY for stop in stops) < config.STOPS_TO_WIND_UP

    def _repair_score(self, ending: Candidate) -> float:
        """How good a starting point this ending is for a repair."""
        return self.score(ending) - config.REPAIR_MISS_PENALTY * self.miss(ending)

    def _likeliest_cues(self) -> Task[list[Draft]]:
        """The body followed by the likeliest cues, such as "In the end,", that lead to a conclusion."""
        prompt = self.sampler.job.prompt
        if not content.needs_conclusion(self.body, prompt) or content.concludes(self.body.text[-200:]):
            return []
        gaps = ("",) if self.body.text[-1].isspace() or self.body.is_unspaced else (" ", "\n\n")
        cues = [gap + cue for cue in content.ending_cues(prompt) for gap in gaps]
        cued = yield from together([self.sampler.force(self.body, cue) for cue in cues])
        plausible = [
            draft for draft in cued if draft.log_prob - self.body.log_prob > config.CUE_LOG_PROB_FLOOR
        ]
        return sorted(plausible, key=lambda draft: -draft.log_prob)[: config.CUES_TRIED]

    def _rewind(self, draft: Draft) -> Draft:
        """The draft without its last few words, from which a near miss can be sampled again."""
        high = self.sampler.reward.target_after(draft).high
        keep = min(draft.words, high or math.inf) - self.sampler.job.rng.randint(*config.REWIND)
        while draft.words > keep and draft.previous and draft not in (self.body, *(self._cued or ())):
            draft = draft.previous
        return draft

    def _fork(self, start: Draft) -> Task[Candidate | None]:
        """Sample sentences from `start` until one ends near the target."""
        target = self.sampler.reward.target_after(start)
        limit = (target.high or math.inf) + config.OVERSHOOT
        earlier = None
        while (candidate := (yield from self.sampler.sentence(start, limit))) is not None:
            if candidate.draft.words + config.SHORTEST_SENTENCE > target.low:
                break
            start, earlier = candidate.draft, candidate
        self.short_endings += [earlier] if earlier else []
        return candidate
