"""Landing, which is ours: a search for a text that ends on the target where the model wants to stop.

The body grows a sentence at a time, and each sentence is the best of a few forks. When about one sentence is
left, many forks search for an ending. If the model wants to go on, it is asked for a conclusion in a new
turn. If no ending is good, the body's last sentence is sampled again.
"""

import math
from dataclasses import dataclass

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.errors import InputError, check_whole
from ctg_lib.landing import config, genres, sections
from ctg_lib.landing.ending_search import EndingSearch
from ctg_lib.landing.rewards import content
from ctg_lib.landing.rewards.length import LengthReward
from ctg_lib.landing.sections import Section
from ctg_lib.landing.sentence_sampler import Candidate, SentenceSampler
from ctg_lib.markergen.markers import Markers
from ctg_lib.text.counting import count_characters
from ctg_lib.text.sentences import is_complete


@dataclass(frozen=True)
class Landing(Method):
    """Search for a text that has the target length and ends where the model wants to stop.

    Args:
        forks: How many endings are sampled side by side in each round.
        rounds: The most rounds to spend. After them, the closest complete text is returned.
        temperature: The sampling temperature of the endings. The body is sampled at a lower one.
        markers: A `Markers` that shows the model its running count as well, or None.
    """

    forks: int = 16
    rounds: int = 12
    temperature: float = 0.8
    markers: Markers | None = None

    needs_continuation = True

    def __post_init__(self) -> None:
        check_whole("forks", self.forks)
        check_whole("rounds", self.rounds)
        Sampler(self.temperature)
        if not isinstance(self.markers, Markers | None):
            raise InputError(f"markers must be Markers(...) or None, not {self.markers!r}")

    @property
    def max_forks(self) -> int:
        return self.forks

    def __call__(self, job: Job) -> Task[Draft]:
        return self.follow(LengthReward(job))

    def write_styled(self, job: Job) -> Task[Draft]:
        """Write a text that meets the job's style as well as its length."""
        if not job.style:
            return self(job)
        from ctg_lib.landing.rewards.style import StyleReward  # it loads the parser

        return self.follow(StyleReward(job))

    def follow(self, reward: LengthReward) -> Task[Draft]:
        """Write the text of the reward's job, and rank the candidates by that reward."""
        token_sampler = Sampler(self.temperature, config.MIN_P)
        sampler = SentenceSampler(
            reward.job, token_sampler, self.markers.insert_if_due if self.markers else None, reward
        )
        section = yield from self._open_last_section(sampler, token_sampler)
        ending = yield from self._land(sampler, section)
        return (
            ending.draft.finish("landed", ending.stop_probability)
            if ending
            else section.start.finish("limit")
        )

    def _begin(self, job: Job, message: str) -> Section:
        marker_filter = self.markers.marker_filter(job.prompt) if self.markers else None
        message = self.markers.explained(message, job.prompt) if self.markers else message
        return Section((message,), job.begin(message, marker_filter))

    def _open_last_section(self, sampler: SentenceSampler, token_sampler: Sampler) -> Task[Section]:
        """Write all sections but the last, and return that one, which makes up the remaining words."""
        job, reward = sampler.job, sampler.reward
        total = sections.section_count(reward.target_after())
        if total == 1:
            return self._begin(job, f"{job.prompt}\n\n{reward.instruction()}")
        points = yield from sections.outline(job, total, token_sampler)
        messages = [
            sections.section_message(job, number, points) + reward.prompt_suffix for number in range(total)
        ]
        section = self._begin(job, messages[0])
        for number in range(1, total):
            body = yield from _grow(sampler, section.start, until=job.target.aim * number // total)
            end = body[-1].draft if body else section.start
            section = section.followed_by(job, end, messages[number], gap="\n\n")
        return section

    def _land(self, sampler: SentenceSampler, section: Section) -> Task[Candidate | None]:
        """Write the section's body and search for its ending. Return the best candidate, if there is any."""
        body = yield from _grow(sampler, section.start)
        if body and _is_finished(sampler.reward, body[-1]):
            return body[-1]
        searches = yield from self._search(
            sampler, section, [section.start, *(candidate.draft for candidate in body)]
        )
        ranked = [
            (c.miss(candidate), -c.score(candidate), candidate)
            for c in searches
            for candidate in c.endings.values()
        ]
        last_resorts = [
            *body[-1:],
            *(candidate for search in searches for candidate in search.short_endings),
        ]
        ranked += [(searches[0].miss(candidate), math.inf, candidate) for candidate in last_resorts]
        if not ranked:  # even the first sentence ran well past the target
            return (yield from sampler.sentence(section.start))
        fitting = [
            entry
            for entry in ranked
            if not sampler.job.is_over_limit(count_characters(entry[2].draft.text.rstrip()))
        ]
        return min(fitting or ranked, key=lambda entry: (_trails_off(entry[2]), *entry[:2]))[2]

    def _search(
        self, sampler: SentenceSampler, section: Section, drafts: list[Draft]
    ) -> Task[list[EndingSearch]]:
        """Search until an ending is good enough. `drafts` is the body, one sentence longer each time."""
        job, end, settled = sampler.job, drafts[-1], drafts[-2:][0]

        def search_after(end: Draft, ask: bool) -> EndingSearch:
            if ask and content.needs_conclusion(end, job.prompt) and len(drafts) > 1:
                return EndingSearch(
                    sampler,
                    section.ask_for_ending(job, end, sampler.reward.prompt_suffix),
                    asked=True,
                )
            return EndingSearch(sampler, end)

        ask = genres.wants_story(job.prompt)  # a story never winds up by chance
        may_ask = not ask and not genres.wants_summary(job.prompt)  # a summary would invent its conclusion
        searches = [search_after(end, ask)]
        for done in range(self.rounds):
            if done == 1 and may_ask and searches[0].wants_to_continue():
                ask = True
                searches.append(search_after(end, ask))
            elif done and done % config.ROUNDS_FOR_A_BODY == 0:
                regrown = yield from _grow(sampler, settled, settle=False)
                searches.append(search_after(regrown[-1].draft if regrown else settled, ask))
            yield from searches[-1].search(self.forks)
            if any(search.good_endings(lenience=2 ** (done**2 / 10)) for search in searches):
                break
        return searches


def _trails_off(candidate: Candidate) -> bool:
    """Whether the model stopped in mid-sentence. A name or a title needs no full stop."""
    text = candidate.draft.text.rstrip()
    return not is_complete(text) and (
        candidate.draft.words > config.LONGEST_TITLE or text.endswith((":", ","))
    )


def _is_finished(reward: LengthReward, candidate: Candidate) -> bool:
    """Whether the candidate meets its targets and the model wants to stop after it."""
    wants_to_stop = candidate.stop_probability >= config.WANTED_STOP_PROBABILITY
    return (
        wants_to_stop
        and not reward.job.miss(candidate.draft)
        and reward.penalty(candidate.draft, is_last=True) <= 1
    )


def _grow(
    sampler: SentenceSampler, start: Draft, until: int = 0, settle: bool = True
) -> Task[list[Candidate]]:
    """Add sentences up to `until` words or, by default, until only the ending's room is left.

    With `settle`, all but the last sentence are streamed to the user.
    """
    reward, draft, sampler = (
        sampler.reward,
        start,
        sampler.cooled(config.BODY_COOLING),
    )
    body: list[Candidate] = []
    while not (body and _is_finished(reward, body[-1])):
        least_room, most_room = reward.ending_room(draft)
        goal = until + most_room if until else reward.target_after(draft).aim
        if goal - draft.words <= most_room:
            break
        candidate = yield from _best_sentence(sampler, draft, goal - least_room)
        if candidate is None:
            break
        if settle:
            reward.job.settle(draft)
        body.append(candidate)
        draft = candidate.draft
    return body


def _best_sentence(sampler: SentenceSampler, start: Draft, word_limit: int) -> Task[Candidate | None]:
    """The best next sentence of a few forks. More are sampled while none scores well."""
    scores: list[tuple[float, Candidate]] = []
    reward = sampler.reward
    for forks in reward.body_forks:
        candidates = yield from together([sampler.sentence(start, word_limit) for _ in range(forks)])
        scores += [
            (
                content.body_score(candidate, start, reward.job.prompt) - reward.penalty(candidate.draft),
                candidate,
            )
            for candidate in candidates
            if candidate and not reward.job.is_over_limit(count_characters(candidate.draft.text))
        ]
        if any(score >= config.GOOD_SENTENCE_SCORE for score, _ in scores):
            break
    return max(scores, key=lambda entry: entry[0])[1] if scores else None
