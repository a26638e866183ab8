"""A candidate: a whole text that landing could deliver, with what the model thought of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ctg_lib.decoding.draft import Draft
from ctg_lib.text.counting import count


class Splice(NamedTuple):
    """A change to a candidate: its characters from `start` to `end` give way to `text`.

    Attributes:
        log_probs: One for each character of `text`, as in a candidate.
        draft: The candidate up to and including the new text, as the model reads it.
        stop_probability: The model's probability of stopping after the new text.
        seam_loss: How much less likely the words after it become, in nats.
    """

    start: int
    end: int
    text: str
    log_probs: np.ndarray
    draft: Draft
    stop_probability: float
    seam_loss: float


@dataclass(frozen=True, eq=False)
class Candidate:
    """A whole text that landing could deliver. It is what a reward's `complete` scores.

    Attributes:
        text: The text.
        log_probs: An array with an entry for each character. The first character of a token holds the
            token's log-probability, and the others hold 0.
        stop_probability: The probability that the model gives to stopping after the text.
        seam_loss: What the splices in the text have cost, in nats. It is 0 for a draft as it was sampled.
    """

    text: str
    log_probs: np.ndarray
    stop_probability: float
    opening: Draft  # where the answer began. Its text, that of any earlier sections, is never changed.
    origin: Draft  # the draft that this came from, which keeps its tokens in the KV cache
    seam_loss: float = 0.0

    @classmethod
    def of(cls, draft: Draft, opening: Draft, stop_probability: float) -> "Candidate":
        """The candidate that ends where the draft stands."""
        text = draft.finish(None).text
        return cls(text, character_log_probs(draft, opening, len(text)), stop_probability, opening, draft)

    @cached_property
    def words(self) -> int:
        """The number of words in the text."""
        return count(self.text, self.opening.running_count.counter)

    def with_splices(self, splices: Sequence[Splice]) -> "Candidate":
        """The candidate after splices that do not overlap."""
        spliced = self
        for splice in sorted(splices, key=lambda own: (own.start, own.end), reverse=True):
            before, after = slice(splice.start), slice(splice.end, None)
            is_last = splice.end == len(spliced.text)
            spliced = replace(
                spliced,
                text=spliced.text[before] + splice.text + spliced.text[after],
                log_probs=np.concatenate(
                    [spliced.log_probs[before], splice.log_probs, spliced.log_probs[after]]
                ),
                stop_probability=splice.stop_probability if is_last else spliced.stop_probability,
                seam_loss=spliced.seam_loss + splice.seam_loss,
            )
        return spliced


def character_log_probs(draft: Draft, since: Draft, length: int) -> np.ndarray:
    """The log-probabilities of the tokens after `since`, each at its first character, in `length` entries."""
    log_probs = np.zeros(length)
    while draft is not since and draft.previous:
        if (offset := len(draft.previous.text)) < length:
            log_probs[offset] += draft.log_prob - draft.previous.log_prob
        draft = draft.previous
    return log_probs
