"""Landing, which is ours: a search for a text that has the target length and the model's own ending.

The model writes a few whole drafts. The best one seldom has the right length, so the difference is taken up
inside it, by splices: a sentence gets a new end, or is added, or is dropped. One list of rewards ranks all
drafts and splices.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from statistics import median

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.errors import InputError, check_whole
from ctg_lib.landing import config, sections
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.drafts import write_draft
from ctg_lib.landing.planning import SplicePlanner
from ctg_lib.landing.prompts import length_instructions
from ctg_lib.landing.rewards import REWARDS
from ctg_lib.landing.rewards.base import Reward, total_reward
from ctg_lib.landing.rewards.length import trails_off
from ctg_lib.landing.rewards.repetition import Novelty
from ctg_lib.landing.sampling import SentenceSampler
from ctg_lib.markergen.markers import Markers
from ctg_lib.text.counting import count_characters


@dataclass(frozen=True)
class Landing(Method):
    """Search for a text that has the target length and ends where the model wants to stop.

    Args:
        forks: The most drafts or splices that are sampled side by side in a round.
        rounds: The most rounds to spend. After them, the closest complete text is returned.
        temperature: The sampling temperature of the splices. Drafts are sampled at a lower one.
        markers: A `Markers` that shows the model its running count as well, or None.
        rewards: What the search maximises, as a sequence of `Reward`. To add your own to ours, pass
            `(*Landing.rewards, Mine())`.
    """

    forks: int = 16
    rounds: int = 12
    temperature: float = 0.8
    markers: Markers | None = None
    rewards: Sequence[Reward] = field(default=REWARDS, repr=False)  # a record stores them beside the weights

    needs_continuation = True

    def __post_init__(self) -> None:
        check_whole("forks", self.forks)
        check_whole("rounds", self.rounds)
        Sampler(self.temperature)
        if not isinstance(self.markers, Markers | None):
            raise InputError(f"markers must be Markers(...) or None, not {self.markers!r}")
        if not isinstance(self.rewards, list | tuple) or not all(isinstance(r, Reward) for r in self.rewards):
            raise InputError(f"rewards must be a list of Reward objects, not {self.rewards!r}")
        object.__setattr__(self, "rewards", tuple(self.rewards))

    @property
    def max_forks(self) -> int:
        return self.forks

    def __call__(self, job: Job) -> Task[Draft]:
        search = Search(self, job)
        chosen: list[Candidate] = []
        for _ in range(job.alternatives):
            if candidate := (yield from search.run(unlike=chosen)):
                chosen.append(candidate)
        first, *job.other_drafts = [*map(search.finish, chosen)] or [job.draft_from_text("", "limit")]
        return first


class Search:
    """The state of one job's search: every candidate so far, and the splices on offer for each."""

    def __init__(self, landing: Landing, job: Job) -> None:
        self._landing, self._job = landing, job
        rewards = [reward for reward in landing.rewards if reward.applies_to(job)]
        if sections.section_count(job.target) > 1:
            rewards.append(sections.NoHeadings())
        hook = landing.markers.insert_if_due if landing.markers else None
        self.sampler = SentenceSampler(job, rewards, Sampler(landing.temperature, config.MIN_P), hook)
        self.candidates: dict[str, Candidate] = {}  # by text
        self._asked = job.target.aim  # the length in the instruction, which is corrected for the model's bias
        self._last_section: Draft | None = None
        self._context: Context | None = None

    def run(self, unlike: Sequence[Candidate] = ()) -> Task[Candidate | None]:
        """Search, and return the best candidate that differs from those in `unlike`, if there is any."""
        job, earlier = self._job, tuple(candidate.text for candidate in unlike)
        yield from self._start(is_first=not unlike)
        rewards = [*self.sampler.rewards, *[Novelty(earlier=earlier)] * bool(unlike)]
        scores: dict[Candidate, float] = {}
        planners: dict[Candidate, SplicePlanner] = {}
        redrafts, fruitless, best = 0, 0, None
        for done in range(self._landing.rounds + 1):
            for candidate in self.candidates.values():
                if candidate not in scores and candidate.text not in earlier:
                    scores[candidate] = total_reward(rewards, job, candidate)
            # An exact text has to be good at first, and is preferred more in each round.
            unmet = config.UNMET_PENALTY * (done + 1)
            within_reach = [own for own in scores if not self._is_far_off(own)] or list(scores)
            standing = {own: scores[own] - unmet * (not self._is_met(own)) for own in within_reach}
            last, best = best, max(standing, key=standing.__getitem__, default=None)
            fruitless = fruitless + 1 if best is last else 0
            goals = [reward for reward in rewards if best and not reward.is_met(job, best)]
            is_done = best and self._is_met(best) and (not goals or fruitless >= config.PATIENCE)
            if is_done or done == self._landing.rounds:
                break
            is_stuck = not best or self._is_far_off(best) or fruitless > config.PATIENCE
            if (is_stuck or any(goal.needs_new_draft for goal in goals)) and redrafts < config.REDRAFTS:
                redrafts, fruitless = redrafts + 1, 0
                yield from self.draft()
            elif best:
                for tried in standing.keys() & planners.keys():
                    standing[tried] -= config.RETRY_PENALTY * planners[tried].rounds
                base = max(standing, key=standing.__getitem__)
                if base not in planners:
                    planners[base] = SplicePlanner(replace(self.sampler, rewards=rewards), base)
                self._add((yield from planners[base].search(self._landing.forks)))
        return max(scores, key=lambda candidate: (*self._rank(candidate), scores[candidate]), default=None)

    def draft(self) -> Task[None]:
        """Write a round of whole drafts, and correct the length that the next round asks for."""
        job, target = self._job, self._job.target
        written = self._last_section.words if self._last_section else 0
        words = max(target.aim - written, 1)
        total = min(max(round(config.DRAFT_WORDS / words), config.FEWEST_DRAFTS), self._landing.forks)
        if self._last_section:
            openings = [self._last_section]
        else:
            is_limit = target.low == 1 and target.high != 1 and not (job.chars and job.chars.low > 1)
            openings = [self._begin(own) for own in length_instructions(job.prompt, self._asked, is_limit)]
        factor, extra = config.OVERSHOOT
        limit = written + factor * max((target.high or 2 * target.aim) - written, 1) + extra
        wanted = target.aim if job.chars and job.chars.low > 1 else target.low
        drafts = yield from together(
            [write_draft(self.sampler, own, wanted, limit) for own in islice(cycle(openings), total)]
        )
        self._add([candidate for draft in drafts for candidate in draft])
        lengths = [
            draft[-1].words if draft[-1].stop_probability >= config.WANTED_STOP_PROBABILITY else 1.5 * limit
            for draft in drafts
            if draft
        ]
        if lengths:
            self._asked = max(round(self._asked * min(max(target.aim / max(median(lengths), 1), 0.5), 2)), 1)

    def finish(self, candidate: Candidate) -> Draft:
        """The candidate as a finished draft, with the markers that the model would read in it."""
        opening = candidate.opening
        replayed = self.sampler.replay(opening, candidate.text[len(opening.text) :])[-1]
        draft = self._job.draft_from_text(candidate.text, "landed")
        return replace(replayed, text=draft.text, running_count=draft.running_count, withheld="").finish(
            "landed", candidate.stop_probability
        )

    def _start(self, is_first: bool) -> Task[None]:
        """Get the first candidates. Of a long text, all but the last section is written anew each time."""
        job = self._job
        if (total := sections.section_count(job.target)) > 1:
            headings = yield from sections.outline(self.sampler, total)
            start = self._begin(sections.outline_instruction(job, headings))
            self._last_section = yield from sections.open_last_section(
                self.sampler, start, headings, is_first
            )
            self.candidates = {}
            yield from self.draft()
        elif is_first:
            yield from self._inform_rewards()
            yield from self.draft()
            yield from self._inform_rewards()

    def _inform_rewards(self) -> Task[None]:
        drafts = list(self.candidates.values())
        informed = yield from together([own.informed_by(self._job, drafts) for own in self.sampler.rewards])
        self.sampler = replace(self.sampler, rewards=informed)

    def _begin(self, instruction: str) -> Draft:
        """An empty answer to the prompt, the rewards' instructions and this one. All share one cache."""
        job, markers = self._job, self._landing.markers
        told = [*(reward.instruction(job) for reward in self.sampler.rewards), instruction]
        message = f"{job.prompt}\n\n{' '.join(filter(None, told))}".rstrip()
        message = markers.explained(message, job.prompt) if markers else message
        self._context = (
            job.chat_context([message], self._context) if self._context else job.begin(message).context
        )
        return job.empty_draft(self._context, markers.marker_filter(job.prompt) if markers else None)

    def _add(self, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            self.candidates.setdefault(candidate.text, candidate)

    def _miss(self, candidate: Candidate) -> int:
        return self._job.miss_of(candidate.words, count_characters(candidate.text))

    def _is_met(self, candidate: Candidate) -> bool:
        return not (
            self._miss(candidate) or self._job.phrase_faults(candidate.text) or trails_off(candidate.text)
        )

    def _is_far_off(self, candidate: Candidate) -> bool:
        share, words = config.FAR_OFF
        return self._miss(candidate) > max(share * (self._job.target.aim - candidate.opening.words), words)

    def _rank(self, candidate: Candidate) -> tuple[bool, bool, bool, int]:
        """What comes before the rewards when the rounds are spent."""
        is_over = self._job.is_over_limit(count_characters(candidate.text))
        return not is_over, not trails_off(candidate.text), self._is_met(candidate), -self._miss(candidate)
