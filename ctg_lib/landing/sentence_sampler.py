"""Sampling one sentence from a draft, which is what each of landing's forks does."""

import math
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.generation import WordBoundaryHook
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.landing import config
from ctg_lib.landing.rewards.length import LengthReward
from ctg_lib.text.sentences import is_complete

_FULL_STOPS = (".", "!", "?", '."', '!"', '?"', "。")


@dataclass(frozen=True)
class Candidate:
    """A draft at the end of a sentence, and the probability that the model's next token stops the answer."""

    draft: Draft
    stop_probability: float


class SentenceSampler:
    """Samples the sentences of one job."""

    def __init__(
        self,
        job: Job,
        sampler: Sampler,
        on_word_boundary: WordBoundaryHook | None = None,
        reward: LengthReward | None = None,
    ) -> None:
        self.job, self.model, self.reward = job, job.model, reward or LengthReward(job)
        self._sampler, self._on_word_boundary = sampler, on_word_boundary
        spellings = map(self.model.encode_continuation, _FULL_STOPS)
        self._full_stops = [tokens[0] for tokens in spellings if len(tokens) == 1]

    def cooled(self, factor: float) -> "SentenceSampler":
        """A copy whose temperature is multiplied by `factor`."""
        return SentenceSampler(
            self.job,
            replace(self._sampler, temperature=factor * self._sampler.temperature),
            self._on_word_boundary,
            self.reward,
        )

    def sentence(self, start: Draft, word_limit: float = math.inf) -> Task[Candidate | None]:
        """Sample to the next end of a sentence. Return None if the text passes `word_limit` first."""
        draft = start
        while (
            draft.words <= word_limit
            and draft.tokens - start.tokens < config.MAX_SENTENCE_TOKENS
            and draft.has_room
        ):
            [log_probs] = yield [draft.context]
            self.job.usage.generated += 1
            has_begun = draft.words > start.words
            following = self._step(draft, log_probs) if has_begun else self._open(draft, log_probs)
            word_is_over = following is None or draft.ends_word(following)
            if has_begun and (following is None or (word_is_over and is_complete(draft.text))):
                return Candidate(draft, self.model.stop_probability(log_probs))
            if following is None:
                return None
            if draft.words == self.job.target.high and (word_is_over or following.text.endswith(",")):
                following = self._full_stop(draft, log_probs) or following
            elif word_is_over and self._on_word_boundary:
                following = self._on_word_boundary(self.job, draft) or following
            draft = following
        return None

    def force(self, start: Draft, text: str) -> Task[Draft]:
        """Add `text` as if the model had written it, and score it in one pass (teacher forcing)."""
        tokens = self.model.encode_continuation(text)
        if start.context.length + len(tokens) >= self.model.context_length:
            return start
        self.job.usage.inserted += len(tokens)
        if not self.model.can_score_text:
            return reduce(lambda draft, token: draft.add(token, config.UNSCORED_LOG_PROB), tokens, start)
        contexts = [start.context]
        for token in tokens[:-1]:
            contexts.append(contexts[-1].extend([token]))
        draft = start
        for token, log_probs in zip(tokens, (yield contexts), strict=True):
            draft = draft.add(token, log_probs[token])
        return draft

    def _step(self, draft: Draft, log_probs: np.ndarray) -> Draft | None:
        """Sample one token. Return None if it is a stop token."""
        token = self.job.draw(self._sampler, self.reward.process_logits(draft, log_probs))
        return None if token in self.model.stop_tokens else draft.add(token, log_probs[token])

    def _open(self, draft: Draft, log_probs: np.ndarray) -> Draft | None:
        """Sample a token before a sentence's first word. It may neither stop nor extend the last sentence."""
        banned, biased = list(self.model.stop_tokens), self.reward.process_logits(draft, log_probs)
        for _ in range(config.MAX_REDRAWS):
            if (token := self.job.draw(self._sampler, biased, banned)) in banned:
                break
            following = draft.add(token, log_probs[token])
            is_apart = draft.undecoded or draft.text[-1:].isspace()  # a character's first byte has passed
            if is_apart or not is_complete(draft.text) or draft.ends_word(following):
                return following
            banned.append(token)
        return None

    def _full_stop(self, draft: Draft, log_probs: np.ndarray) -> Draft | None:
        """The draft with a full stop, if the model finds one likely enough there."""
        likely = [
            token for token in self._full_stops if log_probs[token] >= math.log(config.FULL_STOP_PROBABILITY)
        ]
        ended = (draft.add(token, log_probs[token]) for token in sorted(likely, key=lambda t: -log_probs[t]))
        return next((option for option in ended if is_complete(option.text)), None)
