"""The length reward, which is also the base class of rewards that ask for more than a length."""

import math

import numpy as np

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.landing import config
from ctg_lib.landing.genres import wants_layout
from ctg_lib.markergen.prompts import templates_for
from ctg_lib.text.counting import count_characters
from ctg_lib.text.language import characters_in_a_word
from ctg_lib.text.targets import Target


class LengthReward:
    """What landing steers by, when only a length is asked for.

    A new reward subclasses this. It overrides `penalty` to rank candidates, `process_logits` to bias the
    sampling, and `prompt_suffix` to tell the model. `Landing.follow` runs the search with it.
    """

    body_forks: tuple[int, ...] = config.BODY_FORKS
    prompt_suffix = ""  # is added to every instruction to the model

    def __init__(self, job: Job) -> None:
        self.job = job
        self._word_size = characters_in_a_word(job.prompt)

    def instruction(self) -> str:
        """The length as an instruction, in sentences or paragraphs, which small models follow best."""
        templates, target = templates_for(self.job.prompt), self.job.target
        words = target.aim
        if templates.chinese or words < 6 or (words > config.LONGEST_ANSWER and target.low == 1):
            return templates.fill(templates.answer, target)
        if words <= 32:
            return f"Answer in one {'short ' * (words < 16)}sentence of about {words} words."
        if wants_layout(self.job.prompt):
            return f"Answer in about {words} words, in full sentences."
        if words <= 110:
            return f"Answer in one paragraph of about {words} words."
        paragraphs = math.ceil(words / 70)
        return f"Answer in detail, in {paragraphs} paragraphs of plain prose, about {words} words in all."

    def target_after(self, draft: Draft | None = None) -> Target:
        """The target in words. A target in characters is converted anew, from what the draft has used."""
        words, chars = self.job.target, self.job.chars
        if chars is None:
            return words

        def in_words(characters: int) -> int:
            written, used = (draft.words, count_characters(draft.text)) if draft else (0, 0)
            return max(written + round((characters - used) / self._word_size), 1)

        high = min(words.high or math.inf, in_words(chars.high) if chars.high else math.inf)
        low = max(words.low, min(in_words(chars.low), high))
        high = max(low, high)
        aim = min(max(in_words(chars.aim) if words.accepts_any else words.aim, low), high)
        return Target(int(low), None if math.isinf(high) else int(high), int(aim))

    def ending_room(self, draft: Draft) -> tuple[int, int]:
        """The fewest and the most words that the body should leave for the ending."""
        return config.ENDING_ROOM

    def penalty(self, draft: Draft, is_last: bool = False) -> float:
        """What a draft loses, in nats, for missing whatever is asked of it besides its length."""
        return 0.0

    def process_logits(self, draft: Draft, log_probs: np.ndarray) -> np.ndarray:
        """The scores from which the next token is sampled, as from a logits processor."""
        return log_probs
