"""Sampling one sentence under the rewards' logit biases, which is what each of landing's forks does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.generation import WordBoundaryHook
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.landing import config
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.text.sentences import is_complete

_FULL_STOPS = (".", "!", "?", "。")


class Sentence(NamedTuple):
    """A draft that has just ended a sentence, or a line such as a greeting.

    Attributes:
        draft: The text so far.
        stop_probability: The probability that the model stops here.
        onward: The draft to go on from. It differs if a paragraph break is part of the full stop's token.
    """

    draft: Draft
    stop_probability: float
    onward: Draft


class Goal(NamedTuple):
    """The count of words at which a sentence should end, and whether it is forbidden to end earlier."""

    words: int
    is_firm: bool


@dataclass(frozen=True)
class SentenceSampler:
    """Samples the sentences of one job."""

    job: Job
    rewards: Sequence[Reward]
    sampler: Sampler
    on_word_boundary: WordBoundaryHook | None = None
    _pieces: dict[int, str] = field(default_factory=dict)

    def cooled(self, factor: float) -> "SentenceSampler":
        """A copy whose temperature is multiplied by `factor`."""
        return replace(self, sampler=replace(self.sampler, temperature=factor * self.sampler.temperature))

    def sentence(
        self, start: Draft, limit: float = math.inf, goal: Goal | None = None
    ) -> Task[Sentence | None]:
        """Sample to the next end of a sentence or line, or return None if that fails.

        Args:
            start: The draft to go on from. If it ends a sentence, the model may not stop before a new word.
            limit: The fork is given up once the text has more words than this.
            goal: Where to end. From there on, a full stop is taken whenever the model offers one.
        """
        draft, model, earlier = start, self.job.model, np.zeros(0)
        is_between = not start.words or _ends_unit(start.text)
        while draft.words <= limit and draft.tokens - start.tokens < config.MAX_SENTENCE_TOKENS:
            if not draft.has_room:
                return None
            [log_probs] = yield [draft.context]
            self.job.usage.generated += 1
            has_begun = draft.words > start.words or not is_between
            token = self._draw(draft, log_probs, may_stop=has_begun, goal=goal if has_begun else None)
            following = (
                None if token is None or token in model.stop_tokens else draft.add(token, log_probs[token])
            )
            word_is_over = following is None or draft.ends_word(following)
            is_over = token in model.stop_tokens or (word_is_over and _ends_unit(draft.text))
            if has_begun and is_over:
                return self._ended(draft, earlier, log_probs)
            if following is None:
                return None
            if word_is_over and self.on_word_boundary:
                following = self.on_word_boundary(self.job, draft) or following
            draft, earlier = following, log_probs
        return None

    def force(self, start: Draft, tokens: Sequence[int]) -> Task[Draft]:
        """Add tokens as if the model had written them, and score them in one pass (teacher forcing)."""
        tokens = tokens[: self.job.model.context_length - start.context.length]
        if not tokens:
            return start
        contexts = [start.context]
        for token in tokens[:-1]:
            contexts.append(contexts[-1].extend([token]))
        self.job.usage.inserted += len(tokens)
        draft = start
        for token, log_probs in zip(tokens, (yield contexts), strict=True):
            draft = draft.add(token, log_probs[token])
        return draft

    def replay(self, start: Draft, text: str) -> list[Draft]:
        """The draft before `text` and after each of its tokens, with any markers. The model is not run."""
        drafts = [start]
        for token in self.job.model.encode_continuation(text):
            draft, following = drafts[-1], drafts[-1].add(token)
            if self.on_word_boundary and draft.ends_word(following):
                marked = self.on_word_boundary(self.job, draft)
                following = marked.add(token) if marked else following
            drafts.append(following)
        return drafts

    def _draw(self, draft: Draft, log_probs: np.ndarray, may_stop: bool, goal: Goal | None) -> int | None:
        """Sample a token. Return None if every token that the model finds possible is banned.

        A bias only reorders the tokens that the model finds plausible, so it cannot garble the text.
        """
        model, scores = self.job.model, np.array(log_probs)
        barred = model.special_tokens.union(model.stop_tokens).difference(model.stop_tokens * may_stop)
        scores[list(barred)] = -np.inf
        for margin in config.MARGINS:
            tokens = np.flatnonzero(scores > max(scores.max() - margin, config.IMPOSSIBLE_LOG_PROB))
            tokens = tokens[np.argsort(-scores[tokens], kind="stable")[: config.MOST_TOKEN_CHOICES]]
            pieces = [self._piece(token) for token in tokens.tolist()]
            biased = scores[tokens] + sum(
                np.asarray(reward.bias(self.job, draft, pieces), dtype=float) for reward in self.rewards
            )
            is_full_stop = np.array([piece.startswith(_FULL_STOPS) for piece in pieces])
            if goal and draft.words < goal.words:
                biased[is_full_stop] -= math.inf if goal.is_firm else config.MAX_FULL_STOP_BIAS
            elif goal and np.exp(scores[tokens[is_full_stop]]).sum() >= config.FULL_STOP_PROBABILITY:
                return int(tokens[is_full_stop][0])
            if not np.isfinite(biased).any():
                continue
            if model.can_score_text:
                return int(tokens[self.sampler.draw(biased, self.job.rng)])
            # A server has drawn already, and every other token costs a request. So only the bans apply.
            return self.job.draw(self.sampler, log_probs, [*barred, *tokens[~np.isfinite(biased)].tolist()])
        return None

    def _piece(self, token: int) -> str:
        """The text that a token adds. Decoded alone, it could lose its leading space."""
        if token not in self._pieces:
            model = self.job.model
            anchor = model.encode("a")
            spelling = model.decode([*anchor, token])[len(model.decode(anchor)) :]
            self._pieces[token] = "" if token in model.stop_tokens else spelling
        return self._pieces[token]

    def _ended(self, draft: Draft, earlier: np.ndarray, log_probs: np.ndarray) -> Sentence:
        """The sentence that ends with this draft. `earlier` is the row from which its last token was drawn.

        Many tokenizers have one token for "." and another for "." with a line break. The model then decides
        to go on when it chooses between them, so that choice is part of the probability of stopping.
        """
        model, last = self.job.model, draft.context.token
        stop = model.stop_probability(log_probs)
        spellings = (model.encode_continuation(self._piece(last) + gap) for gap in ("\n", "\n\n"))
        twins = [tokens[0] for tokens in spellings if len(tokens) == 1 and tokens[0] < len(earlier)]
        if not twins or not draft.previous or last >= len(earlier) or not np.isfinite(earlier[last]):
            return Sentence(draft, stop, draft)
        twin = max(twins, key=lambda token: earlier[token])
        share = 1 / (1 + float(np.exp(earlier[twins] - earlier[last]).sum()))
        breaks = 1 - share > share * (1 - stop)
        return Sentence(draft, share * stop, draft.previous.add(twin, earlier[twin]) if breaks else draft)


def _ends_unit(text: str) -> bool:
    """Whether the text ends a sentence or a line."""
    return text.rstrip(" ").endswith("\n") or is_complete(text)
