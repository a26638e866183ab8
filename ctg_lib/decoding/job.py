"""One request while it is being written: all that a method is given."""

import math
import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ctg_lib.decoding.backend import Backend
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.draft import Draft, Ending, MarkerFilter
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.errors import InputError
from ctg_lib.result import Marker, Stage
from ctg_lib.text.counting import RunningCount
from ctg_lib.text.language import characters_in_a_word
from ctg_lib.text.targets import Target

TOKENS_PER_WORD = 1.5  # English prose takes about 1.3
_INSTRUCTION_TOKENS = 100


@dataclass
class Usage:
    """Costs in tokens and time. Discarded forks count."""

    prompt: int = 0
    generated: int = 0
    inserted: int = 0
    seconds: float = 0.0  # the method's own time, and its rows' share of each pass

    @property
    def output(self) -> int:
        """What the paper's token cost is taken to be: all but the prompts."""
        return self.generated + self.inserted


@dataclass(eq=False)
class Job:
    model: Backend
    prompt: str
    target: Target
    counter: str
    rng: random.Random
    usage: Usage = field(default_factory=Usage)
    settled: str = ""  # the start of the final text, which the method will not take back
    settled_markers: tuple[Marker, ...] = ()
    stages: list[Stage] = field(default_factory=list)
    style: Mapping[str, float] = field(default_factory=dict)
    chars: Target | None = None  # spaces included

    @cached_property
    def _prompt_tokens(self) -> int:
        return len(self.model.encode_chat([self.prompt])) + _INSTRUCTION_TOKENS

    @property
    def max_cached_tokens(self) -> int:
        """About the most that a method keeps in the cache, without forks: a draft and its rewrite."""
        return self._prompt_tokens + 2 * self.token_ceiling

    def check_fits(self) -> None:
        room = math.floor((self.model.context_length - self._prompt_tokens) / TOKENS_PER_WORD)
        if self.target.aim > room:
            raise InputError(
                f"this prompt leaves room for about {max(room, 0):,} words in the model's context window of "
                f"{self.model.context_length:,} tokens, not {self.target.aim:,}: "
                "shorten the prompt or ask for fewer"
            )

    @property
    def token_ceiling(self) -> int:
        """Where an answer that never stops is ended: far enough out to show a real overshoot."""
        return 3 * (self.target.high or self.target.aim) + 256

    def chat_context(self, turns: Sequence[str], reusing: Context | None = None) -> Context:
        tokens = self.model.encode_chat(turns)
        context = reusing.branch_to(tokens) if reusing else Context.start(tokens)
        self.usage.prompt += sum(prefix.slot is None for prefix in context.lineage())
        return context

    def begin(self, message: str, marker_filter: MarkerFilter | None = None) -> Draft:
        """An empty answer to `message`."""
        return self.begin_few_shot((), message, marker_filter)

    def begin_few_shot(
        self, examples: Sequence[str], message: str, marker_filter: MarkerFilter | None = None
    ) -> Draft:
        """As `begin`, after example turns."""
        context = self.model.few_shot_context(examples, message)
        self.usage.prompt += context.length
        return self.empty_draft(context, marker_filter)

    def empty_draft(self, context: Context, marker_filter: MarkerFilter | None = None) -> Draft:
        return Draft(self.model, context, RunningCount(self.counter), marker_filter)

    def draft_from_text(self, text: str, ending: Ending) -> Draft:
        """A finished draft of a text that was made some other way."""
        return self.empty_draft(Context(self.model.stop_tokens[0])).write(text).finish(ending)

    def record_stage(self, name: str, draft: Draft) -> Draft:
        """Record a finished stage, and charge it with all that was spent since the last."""
        self.stages.append(
            Stage(
                name,
                draft.text,
                draft.words,
                prompt_tokens=self.usage.prompt - sum(stage.prompt_tokens for stage in self.stages),
                generated_tokens=self.usage.generated - sum(stage.generated_tokens for stage in self.stages),
                inserted_tokens=self.usage.inserted - sum(stage.inserted_tokens for stage in self.stages),
            )
        )
        return draft

    def settle(self, draft: Draft) -> None:
        """Let the user see the draft, which the final text will begin with."""
        self.settled, self.settled_markers = draft.text.rstrip(), draft.markers

    def miss(self, draft: Draft) -> int:
        return self.miss_of(draft.words, len(draft.text))

    def miss_of(self, words: int, characters: int) -> int:
        """In words. A miss in characters adds about as many as it would take to mend it."""
        off = self.chars.miss(characters) if self.chars else 0
        return self.target.miss(words) + (math.ceil(off / characters_in_a_word(self.prompt)) if off else 0)

    def is_over_limit(self, characters: int) -> bool:
        """A text that is too long for its place is worse than any that fits."""
        return bool(self.chars and characters > (self.chars.high or math.inf))

    def closest(self, *drafts: Draft) -> Draft:
        """The first of those that miss the target least. One that ran out of tokens comes last."""
        return min(drafts, key=lambda draft: (draft.ending == "limit", self.miss(draft)))

    def is_met_by(self, draft: Draft) -> bool:
        return not self.miss(draft) and draft.ending != "limit"

    def draw(self, sampler: Sampler, log_probs: np.ndarray, banned: Collection[int] = ()) -> int:
        return self.model.draw(sampler, log_probs, self.rng, banned)
