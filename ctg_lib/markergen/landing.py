"""Landing, which is ours: end on the target, on a sentence that the model wanted to end on.

The body grows a sentence at a time, each chosen from a few forks. Once about one sentence is left,
many forks search for an ending. A model in mid-flow is asked for one in a new turn. If none is good,
the body gives back its last sentence and tries again.
"""

import math
from dataclasses import dataclass

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.loop import Task, together
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.errors import InputError, check_whole
from ctg_lib.markergen import genres, scoring, sections
from ctg_lib.markergen.closing import Closing
from ctg_lib.markergen.course import Course
from ctg_lib.markergen.forks import Forker, Pause
from ctg_lib.markergen.markers import Markers, marker_screen
from ctg_lib.markergen.sections import Section
from ctg_lib.text.sentences import is_complete

_BODY_COOLING = 0.7  # the body needs fluency, where the ending needs variety
_GOOD_SENTENCE = -3.1
_ROUNDS_FOR_A_BODY = 4
_LONGEST_TITLE = 5
_MIN_P = 0.05


@dataclass(frozen=True)
class Landing:
    """Each round samples `forks` endings. After `rounds`, the closest complete text is returned.

    Pass `markers` to show the model its running count as well.
    """

    forks: int = 16
    rounds: int = 12
    temperature: float = 0.8
    markers: Markers | None = None

    def __post_init__(self) -> None:
        check_whole("forks", self.forks)
        check_whole("rounds", self.rounds)
        Sampler(self.temperature)
        if not isinstance(self.markers, Markers | None):
            raise InputError(f"markers must be Markers(...) or None, not {self.markers!r}")

    def __call__(self, job: Job) -> Task[Draft]:
        return self.follow(Course(job))

    def follow(self, course: Course) -> Task[Draft]:
        sampler = Sampler(self.temperature, _MIN_P)
        forker = Forker(course.job, sampler, self.markers.insert_if_due if self.markers else None, course)
        section = yield from self._open_last_section(forker, sampler)
        ending = yield from self._land(forker, section)
        return (
            ending.draft.finish("landed", ending.stop_probability)
            if ending
            else section.start.finish("limit")
        )

    def _begin(self, job: Job, message: str) -> Section:
        screen = self.markers.screen(job.prompt) if self.markers else marker_screen(job.prompt)
        message = self.markers.explained(message, job.prompt) if self.markers else message
        return Section((message,), job.begin(message, screen))

    def _open_last_section(self, forker: Forker, sampler: Sampler) -> Task[Section]:
        """Write all the sections but one. Each ends near its share, and the next takes up the difference."""
        job, course = forker.job, forker.course
        total = sections.section_count(course.target_after())
        if total == 1:
            return self._begin(job, f"{job.prompt}\n\n{course.instruction()}")
        points = yield from sections.outline(job, total, sampler)
        messages = [sections.section_message(job, number, points) + course.manner for number in range(total)]
        section = self._begin(job, messages[0])
        for number in range(1, total):
            body = yield from _grow(forker, section.start, until=job.target.aim * number // total)
            end = body[-1].draft if body else section.start
            section = section.followed_by(job, end, messages[number], gap="\n\n")
        return section

    def _land(self, forker: Forker, section: Section) -> Task[Pause | None]:
        body = yield from _grow(forker, section.start)
        if body and _is_finished(forker.course, body[-1]):
            return body[-1]
        closings = yield from self._search(forker, section, [section.start, *(pause.draft for pause in body)])
        ranked = [(c.miss(pause), -c.score(pause), pause) for c in closings for pause in c.endings.values()]
        last_resorts = [*body[-1:], *(pause for closing in closings for pause in closing.short_endings)]
        ranked += [(closings[0].miss(pause), math.inf, pause) for pause in last_resorts]
        if not ranked:  # even the first sentence ran well past the target
            return (yield from forker.sentence(section.start))
        fitting = [
            entry for entry in ranked if not forker.job.is_over_limit(len(entry[2].draft.text.rstrip()))
        ]
        return min(fitting or ranked, key=lambda entry: (_trails_off(entry[2]), *entry[:2]))[2]

    def _search(self, forker: Forker, section: Section, drafts: list[Draft]) -> Task[list[Closing]]:
        """Spend rounds until an ending is good enough. `drafts` is the body, a sentence longer each time."""
        job, end, settled = forker.job, drafts[-1], drafts[-2:][0]

        def closing_after(end: Draft, ask: bool) -> Closing:
            if ask and scoring.needs_conclusion(end, job.prompt) and len(drafts) > 1:
                return Closing(forker, section.ask_for_ending(job, end, forker.course.manner), asked=True)
            return Closing(forker, end)

        ask = genres.wants_story(job.prompt)  # a story never winds up by chance
        may_ask = not ask and not genres.wants_summary(job.prompt)  # a summary would invent its conclusion
        closings = [closing_after(end, ask)]
        for done in range(self.rounds):
            if done == 1 and may_ask and closings[0].is_in_mid_flow():
                ask = True
                closings.append(closing_after(end, ask))
            elif done and done % _ROUNDS_FOR_A_BODY == 0:
                regrown = yield from _grow(forker, settled, settle=False)
                closings.append(closing_after(regrown[-1].draft if regrown else settled, ask))
            yield from closings[-1].search(self.forks)
            if any(closing.good_endings(lenience=2 ** (done**2 / 10)) for closing in closings):
                break
        return closings


def _trails_off(pause: Pause) -> bool:
    """The model stopped without ending a sentence. A name or a title needs no full stop."""
    text = pause.draft.text.rstrip()
    return not is_complete(text) and (pause.draft.words > _LONGEST_TITLE or text.endswith((":", ",")))


def _is_finished(course: Course, pause: Pause) -> bool:
    """Within a range, a model that wants to stop may."""
    may_stop = pause.stop_probability >= 0.5 and not course.job.miss(pause.draft)
    return may_stop and course.strays(pause.draft, is_last=True) <= 1


def _grow(forker: Forker, start: Draft, until: int = 0, settle: bool = True) -> Task[list[Pause]]:
    """Add sentences `until` so many words, or only an ending's room is left. All but the last are settled."""
    course, draft, forker = forker.course, start, forker.cooled(_BODY_COOLING)
    body: list[Pause] = []
    while not (body and _is_finished(course, body[-1])):
        least_room, most_room = course.room(draft)
        goal = until + most_room if until else course.target_after(draft).aim
        if goal - draft.words <= most_room:
            break
        pause = yield from _best_sentence(forker, draft, goal - least_room)
        if pause is None:
            break
        if settle:
            course.job.settle(draft)
        body.append(pause)
        draft = pause.draft
    return body


def _best_sentence(forker: Forker, start: Draft, word_limit: int) -> Task[Pause | None]:
    """The best of a few forks, and of more when the model has only padding to offer."""
    scores: list[tuple[float, Pause]] = []
    course = forker.course
    for forks in course.body_forks:
        pauses = yield from together([forker.sentence(start, word_limit) for _ in range(forks)])
        scores += [
            (scoring.body_score(pause, start, course.job.prompt) - course.strays(pause.draft), pause)
            for pause in pauses
            if pause and not course.job.is_over_limit(len(pause.draft.text))
        ]
        if any(score >= _GOOD_SENTENCE for score, _ in scores):
            break
    return max(scores, key=lambda entry: entry[0])[1] if scores else None
