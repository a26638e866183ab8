"""Marker decoding as published (Yuan et al., 2025, eqs. 8 and 9)."""

from bisect import bisect_right
from dataclasses import dataclass

import regex

from ctg_lib.decoding.draft import Draft, MarkerFilter
from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.errors import InputError, check_choice, check_whole
from ctg_lib.markergen.prompts import ENGLISH, plain_message, templates_for

_INSIDE = r"[^\[\]\n]{0,24}"
_WORDED = rf"\[{_INSIDE}(?:\d{_INSIDE}\bwords?\b|\dwords?\b|\bwords?\b{_INSIDE}\d){_INSIDE}\]|\(\d+ words?\)"
_CHINESE = r"[\[（]\d+ ?字[\]）]"
_UNCLOSED = r"\[\d+ words?(?=[^\]s][^\]]{24})"
_BARE = r"\[ ?-?\d+ ?\]"
_PARTIAL_MARKER = regex.compile(r" *[\[（] ?-?\d*(?: ?(?:w|wo|wor|words?)\b.*| ?字| )?", regex.DOTALL)


def decaying_positions(n: int) -> list[int]:
    """Eq. 9: a marker after word n - int(n / 2^i), for i = 1, 2, ... until that is n."""
    check_whole("the target", n)
    return sorted({n - (n >> i) for i in range(1, n.bit_length() + 1)})


def uniform_positions(n: int, interval: int) -> list[int]:
    """A marker after every `interval` words, and one after word n."""
    check_whole("the target", n)
    return [*range(interval, n, interval), n]


def make_marker_filter(prompt: str, bare: bool = False) -> MarkerFilter:
    """A filter for markers that the model writes itself. `[3]` stays a citation unless markers are `bare`."""
    shapes = f"{_WORDED}|{_CHINESE}|{_UNCLOSED}" + (f"|{_BARE}" if bare else "")
    return MarkerFilter(regex.compile(rf"(?<! ) *+(?:{shapes})", regex.IGNORECASE), _PARTIAL_MARKER, prompt)


@dataclass(frozen=True)
class Markers(Method):
    """Insert the running word count as the model writes, and let it stop by itself (Yuan et al., 2025).

    Args:
        schedule: Where markers go. "decaying" puts one after half of the words, three quarters, and so on.
            A whole number puts one after every so many words.
        form: How a marker is written: "words" for `[k words]`, "number" for `[k]`, or "remaining" for the
            number of words still to write.
        temperature: The sampling temperature. 0 is greedy decoding.
    """

    schedule: str | int = "decaying"
    form: str = "words"
    temperature: float = 0.5

    needs_continuation = True
    can_rewrite = True

    def __post_init__(self) -> None:
        check_choice("marker form", self.form, ENGLISH.counters)
        if self.schedule != "decaying" and not (type(self.schedule) is int and self.schedule > 0):
            raise InputError(f"schedule must be 'decaying' or an interval in words, not {self.schedule!r}")
        Sampler(self.temperature)

    def __call__(self, job: Job) -> Task[Draft]:
        message = self.explained(plain_message(job.prompt, job.target), job.prompt)
        return self.write(job, job.begin(message, self.marker_filter(job.prompt)))

    def rewrite(self, job: Job) -> Task[Draft]:
        """Run MarkerGen's third stage on the job's text, with these markers."""
        from ctg_lib.markergen.stages import PaperMarkerGen  # which imports this module

        return PaperMarkerGen(markers=self).rewrite(job)

    def write(self, job: Job, start: Draft, is_final: bool = True) -> Task[Draft]:
        """Sample an answer from `start`, and insert each marker as it falls due."""
        return sample_answer(job, start, Sampler(self.temperature), self.insert_if_due, is_final=is_final)

    def explained(self, message: str, prompt: str) -> str:
        """The message, followed by a sentence that tells the model what the markers mean."""
        return f"{message} {templates_for(prompt).counters[self.form]}"

    def insert_if_due(self, job: Job, draft: Draft) -> Draft | None:
        """Eq. 8: the draft with a marker, if it has reached a position since its last one."""
        positions = self.positions(job.target.aim)
        if bisect_right(positions, draft.words) <= bisect_right(positions, draft.words_at_insertion):
            return None
        marked = draft.insert(self.label(draft.words, job.target.aim, templates_for(job.prompt).chinese))
        job.usage.inserted += marked.context.length - draft.context.length
        return marked

    def positions(self, n: int) -> list[int]:
        """The word counts after which a marker goes, for a target of `n` words."""
        return (
            uniform_positions(n, self.schedule) if isinstance(self.schedule, int) else decaying_positions(n)
        )

    def label(self, written: int, n: int, chinese: bool = False) -> str:
        """The marker that follows word number `written`, for a target of `n` words."""
        if self.form == "words":
            return f"[{written}字]" if chinese else f"[{written} word{'s' * (written != 1)}]"
        return f"[{written if self.form == 'number' else max(n - written, 0)}]"

    def marker_filter(self, prompt: str) -> MarkerFilter:
        """The filter that removes the model's imitations of these markers."""
        return make_marker_filter(prompt, bare=self.form != "words")
