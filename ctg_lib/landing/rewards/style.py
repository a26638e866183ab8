"""The style reward: it states the style in the prompt, biases the logits, and penalises drift."""

import numpy as np

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.landing import config
from ctg_lib.landing.rewards import style_bias
from ctg_lib.landing.rewards.length import LengthReward
from ctg_lib.landing.rewards.style_drift import drift, drift_penalty
from ctg_lib.landing.rewards.style_shape import Shape, shape_of
from ctg_lib.text.attributes.style import in_plain_words
from ctg_lib.text.counting import count
from ctg_lib.text.sentences import is_complete, split_sentences

_ONE_PARAGRAPH = 110


class StyleReward(LengthReward):
    """Steers landing towards the job's attribute targets."""

    body_forks = config.STYLE_BODY_FORKS

    def __init__(self, job: Job, shape: Shape | None = None) -> None:
        super().__init__(job)
        self.prompt_suffix = f" {in_plain_words(job.style)}".rstrip()
        self._shape, self._logits_processor = (
            shape or shape_of(job.style, job.target.aim),
            style_bias.StyleLogitsProcessor(job.model),
        )

    def instruction(self) -> str:
        words = self.job.target.aim
        if words > _ONE_PARAGRAPH or not self._shape.words:
            return super().instruction() + self.prompt_suffix
        return f"Answer in one paragraph of about {words} words.{self.prompt_suffix}"

    def ending_room(self, draft: Draft) -> tuple[int, int]:
        if not self._shape.words:
            return super().ending_room(draft)
        words, sentences = self._left_after(draft.text, self.target_after(draft).aim)
        last = words / sentences
        return max(round(0.6 * last), config.SHORTEST_STYLED_ENDING), round(
            1.5 * last
        ) if sentences > 1 else words

    def penalty(self, draft: Draft, is_last: bool = False) -> float:
        """The penalty for drift. It is mildest in mid-text, since late drift cannot be made up for."""
        share = 1.0 if is_last else min(draft.words / self.target_after(draft).aim, 1)
        slack = 1.0 if is_last else max(4 * share * (1 - share), 0.5)
        return float(drift_penalty(drift(self.job.style, draft.text.rstrip(), share) / slack**0.5))

    def process_logits(self, draft: Draft, log_probs: np.ndarray) -> np.ndarray:
        """Favour words of the wanted length, and a full stop where a sentence has the wanted length."""
        letter_cost = stop_bonus = 0.0
        if self._shape.letters:
            letters = sum(map(str.isalnum, draft.text))
            letter_cost = style_bias.letter_penalty(self._shape.letters, letters, draft.words)
        if self._shape.words and not is_complete(draft.text):
            *done, begun = _sentences(draft.text) or [""]
            words, sentences = self._left_after(" ".join(done), self.target_after(draft).aim)
            stop_bonus = style_bias.full_stop_bias(words / sentences - count(begun, self.job.counter))
        return (
            self._logits_processor(log_probs, letter_cost, stop_bonus)
            if letter_cost or stop_bonus
            else log_probs
        )

    def _left_after(self, text: str, total: int) -> tuple[int, int]:
        """The words and the sentences that should follow these whole sentences."""
        words, done = total - count(text, self.job.counter), len(_sentences(text))
        planned = self.job.style.get("sentences") or round(total / (self._shape.words or total))
        return words, max(int(planned) - done, 1)


def _sentences(text: str) -> list[str]:
    return split_sentences(" ".join(text.split()))
