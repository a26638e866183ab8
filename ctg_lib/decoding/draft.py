"""A text in progress, both as the model has read it and as the reader will get it."""

from dataclasses import dataclass, replace
from typing import Literal

import regex

from ctg_lib.decoding.backend import Backend
from ctg_lib.decoding.cache import Context
from ctg_lib.result import Marker
from ctg_lib.text.counting import UNSPACED, RunningCount, ends_in_list_number

type Ending = Literal["model", "landed", "cut", "limit", "refused"]

_BYTES_IN_A_CHARACTER = 4
_UNSPACED = rf"[{UNSPACED}，。、；：！？」』）]"
_UNSPACED_END = regex.compile(rf"{_UNSPACED}$")
_STRAY_SPACE = regex.compile(rf"{_UNSPACED} +{_UNSPACED}")
_PUNCTUATION = regex.compile(r"""[.,;:!?)"”，。、；：！？」』）]+(?!\w)""")


@dataclass(frozen=True)
class MarkerFilter:
    """Keeps length markers that the model writes itself out of the text.

    Attributes:
        pattern: Matches a whole marker.
        partial_pattern: Matches the start of one, which is dropped if the text ends there.
        prompt: The user's prompt. A match that also occurs in it is ordinary text.
    """

    pattern: regex.Pattern
    partial_pattern: regex.Pattern
    prompt: str


@dataclass(frozen=True, repr=False, eq=False)
class Draft:
    """A text in progress. Get an empty one from `Job.begin`.

    A draft is immutable. Each step returns a new one, so a method forks by extending a draft twice, and goes
    back by keeping an old one.

    Attributes:
        context: The prompt and the answer so far, as tokens. Yield it to get the next token's
            log-probabilities.
        text: The answer so far, without markers.
        tokens: The number of tokens in the answer, without inserted markers.
        log_prob: The sum of the log-probabilities that were given to `add`.
    """

    model: Backend
    context: Context
    running_count: RunningCount
    marker_filter: MarkerFilter | None = None
    text: str = ""
    markers: tuple[Marker, ...] = ()
    words_at_insertion: int = 0
    tokens: int = 0
    log_prob: float = 0.0
    ending: Ending | None = None
    stop_probability: float | None = None
    undecoded: tuple[int, ...] = ()  # the first bytes of a character
    withheld: str = ""  # may yet turn out to be a marker
    previous: "Draft | None" = None
    _last_character: tuple[int, ...] = ()
    _opens_turn: bool = True

    @property
    def words(self) -> int:
        """The number of words in `text`."""
        return self.running_count.words

    @property
    def has_room(self) -> bool:
        """Whether the model's context length allows another token."""
        return self.context.length < self.model.context_length

    @property
    def is_unspaced(self) -> bool:
        """Whether the text ends in a script that needs no space before its next word."""
        return bool(_UNSPACED_END.match(self.text[-1:]))

    def add(self, token: int, log_prob: float = 0.0) -> "Draft":
        """A new draft that is one token longer.

        Args:
            token: The id of the token.
            log_prob: Its log-probability, if the method wants the draft to keep the sum.
        """
        draft = replace(
            self,
            context=self.context.extend([token]),
            tokens=self.tokens + 1,
            log_prob=self.log_prob + log_prob,
            previous=self,
        )
        # A token decoded alone can lose its leading space, so decode it behind the one before.
        pending, before = (*self.undecoded, token), self._last_character or (self.context.token,)
        piece = self.model.decode(before + pending)[len(self.model.decode(before)) :]
        if piece.endswith("\ufffd") and len(pending) < 4 * _BYTES_IN_A_CHARACTER:
            return replace(draft, undecoded=pending, _last_character=before)
        return replace(draft, undecoded=(), _last_character=pending)._filtered(piece)

    def insert(self, label: str) -> "Draft":
        """A new draft in which the model has read the marker `label`, which stays out of the text."""
        return replace(
            self,
            context=self.context.extend(self.model.encode_continuation(f" {label}")),
            markers=(*self.markers, Marker(len(self.text), label)),
            words_at_insertion=self.words,
            previous=self,
            _last_character=(),
        )

    def next_turn(self, context: Context, gap: str) -> "Draft":
        """A new draft whose text goes on, after the white space `gap`, with the answer to a new prompt."""
        return replace(
            self.finish(None).write(gap), context=context, previous=None, _last_character=(), _opens_turn=True
        )

    def ends_word(self, following: "Draft") -> bool:
        """Whether `following`, one token later, proves that the last word and its punctuation are over."""
        if self.undecoded or self.withheld or not self.text or ends_in_list_number(self.text):
            return False
        if following.undecoded:
            return self.is_unspaced or self.model.decode(following.undecoded)[:1].isspace()
        first = (following.text[len(self.text) :] + following.withheld)[:1]
        return first.isspace() or self.running_count.add(first).words > self.words

    def finish(self, ending: Ending | None, stop_probability: float | None = None) -> "Draft":
        """The draft as it is delivered, without a half-written marker or character, or trailing space.

        Args:
            ending: Why the text ended, which becomes `Result.ending`: "model" if the model stopped,
                "limit" if it ran out of tokens, "cut" or "landed".
            stop_probability: The probability that the model gave to stopping there, if it is known.
        """
        is_partial_marker = self.marker_filter is not None and self.marker_filter.partial_pattern.fullmatch(
            self.withheld
        )
        text = (self.text if is_partial_marker else self.write(self.withheld).text).rstrip()
        return replace(
            self._with_text(text),
            withheld="",
            undecoded=(),
            ending=ending,
            stop_probability=stop_probability,
        )

    def write(self, piece: str) -> "Draft":
        """Add `piece` to the text but not to the context, and mend the spacing where a marker was."""
        if self._opens_turn:
            piece = piece.lstrip()
        elif self._leaves_stray_space(piece):
            return self._with_text(self.text.rstrip(" ")).write(piece.lstrip(" "))
        elif piece and self.markers and self.markers[-1].offset == len(self.text):
            punctuation = _PUNCTUATION.match(piece)
            if self.text[-1].isspace():
                piece = piece.lstrip(" ")
            elif punctuation and self.text[-1] in ".,;:!?，。！？":
                piece = regex.sub(r"^[.,;:!?，。！？]+", "", piece)
            elif not (punctuation or piece[0].isspace() or self.running_count.add("a").words > self.words):
                piece = " " + piece
        return replace(
            self,
            text=self.text + piece,
            running_count=self.running_count.add(piece),
            _opens_turn=self._opens_turn and not piece,
        )

    def _leaves_stray_space(self, piece: str) -> bool:
        """Whether a marker would leave a space between two characters of a script that uses none."""
        seam = self.markers[-1].offset if self.markers else 0
        is_open = seam > 0 and len(self.text.rstrip(" ")) == seam
        return is_open and bool(_STRAY_SPACE.match(self.text[seam - 1 :] + piece))

    def _with_text(self, text: str) -> "Draft":
        return replace(self, text=text, running_count=RunningCount(self.running_count.counter).add(text))

    def _filtered(self, piece: str) -> "Draft":
        """Add `piece` to the text, less any marker in it. What may be the start of one is withheld."""
        if self.marker_filter is None:
            return self.write(piece)
        draft, rest = self, self.withheld + piece
        while (match := self.marker_filter.pattern.search(rest, partial=True)) and not match.partial:
            label = match.group().strip()
            if label in self.marker_filter.prompt:
                draft = draft.write(rest[: match.end()])
            else:
                draft = draft._with_text(draft.write(rest[: match.start()]).text.rstrip(" "))
                draft = replace(
                    draft, markers=(*draft.markers, Marker(len(draft.text), label, imitated=True))
                )
            rest = rest[match.end() :]
        safe = match.start() if match and rest[match.start() :].strip() else len(rest)
        return replace(draft.write(rest[:safe]), withheld=rest[safe:])
