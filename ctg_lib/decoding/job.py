"""The job: one request while it is being written, and all that a method is given."""

import math
import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ctg_lib.decoding.backend import Backend, SystemPrompt
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.draft import Draft, Ending, MarkerFilter
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.errors import InputError
from ctg_lib.result import Marker, Stage
from ctg_lib.text.changes import Change
from ctg_lib.text.counting import RunningCount, count_characters
from ctg_lib.text.language import characters_in_a_word
from ctg_lib.text.phrases import phrase_faults
from ctg_lib.text.targets import Target

TOKENS_PER_WORD = 1.5  # English prose takes about 1.3
_INSTRUCTION_TOKENS = 100


@dataclass
class Usage:
    """What a job has cost so far, discarded forks included.

    Attributes:
        prompt: The tokens of prompts that the model read. `Job.begin` adds to it.
        generated: The tokens that were sampled. A method adds to it itself.
        inserted: The tokens that were fed to the model in mid-answer, such as markers.
        seconds: The method's own time, plus its share of each forward pass. The writer adds to it.
    """

    prompt: int = 0
    generated: int = 0
    inserted: int = 0
    seconds: float = 0.0

    @property
    def output(self) -> int:
        """The tokens generated and inserted, which we take to be the MarkerGen paper's token cost."""
        return self.generated + self.inserted


@dataclass(eq=False)
class Job:
    """One request while it is being written. A method is a function of a job.

    Attributes:
        model: The loaded model, as a `Backend`.
        prompt: What to write, or the text to rewrite.
        target: The length in words, as a `Target`.
        counter: The name of the counter that says what a word is.
        rng: A `random.Random` with this item's seed. Draw all randomness from it.
        usage: The cost so far, as a `Usage`.
        style: The attribute values that were asked for, if any.
        chars: The length in characters with spaces, as a `Target`, or None.
        system: The system prompt, which `begin` puts before the chat, or an empty string.
        include: The phrases that the text must have.
        exclude: The phrases that it must not have.
    """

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
    chars: Target | None = None
    instruction: str = ""  # these three are the options of a rewrite, as in `Request`
    keep: Sequence[str] = ()
    edits: str = "reword"
    changes: list[Change] | None = None  # to the prompt, if the method that rewrote it knows them
    system: str = ""
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    has_source: bool = False  # whether the prompt begins with material to write from
    alternatives: int = 1  # how many texts are wanted
    other_drafts: list[Draft] = field(default_factory=list)  # the alternatives after the first

    @cached_property
    def _prompt_tokens(self) -> int:
        return len(self.model.encode_chat(self._chat([self.prompt]))) + _INSTRUCTION_TOKENS

    def _chat(self, turns: Sequence[str]) -> list[str]:
        return [SystemPrompt(self.system), *turns] if self.system else list(turns)

    @property
    def max_cached_tokens(self) -> int:
        """About the most tokens in the KV cache, without forks: a draft and its rewrite."""
        return self._prompt_tokens + 2 * self.token_ceiling

    def check_fits(self) -> None:
        """Raise if the prompt and a text of the target length cannot fit in the model's context."""
        room = math.floor((self.model.context_length - self._prompt_tokens) / TOKENS_PER_WORD)
        if self.target.aim > room:
            raise InputError(
                f"this prompt leaves room for about {max(room, 0):,} words in the model's context window of "
                f"{self.model.context_length:,} tokens, not {self.target.aim:,}: "
                "shorten the prompt or ask for fewer"
            )

    @property
    def token_ceiling(self) -> int:
        """The number of tokens after which an answer should be ended. It leaves room to overshoot."""
        return 3 * (self.target.high or self.target.aim) + 256

    def chat_context(self, turns: Sequence[str], reusing: Context | None = None) -> Context:
        """The context of a chat, which reuses whatever beginning it shares with the context `reusing`."""
        tokens = self.model.encode_chat(self._chat(turns))
        context = reusing.branch_to(tokens) if reusing else Context.start(tokens)
        self.usage.prompt += sum(prefix.slot is None for prefix in context.lineage())
        return context

    def begin(self, message: str, marker_filter: MarkerFilter | None = None) -> Draft:
        """Start an answer, and return its empty `Draft`.

        Args:
            message: The user's turn of the chat. The model's chat template is applied to it.
            marker_filter: What to keep out of the text, if the model might write length markers.
        """
        return self.begin_few_shot((), message, marker_filter)

    def begin_few_shot(
        self, examples: Sequence[str], message: str, marker_filter: MarkerFilter | None = None
    ) -> Draft:
        """As `begin`, after example turns of the user and the assistant."""
        context = self.model.few_shot_context(self._chat(examples), message)
        self.usage.prompt += context.length
        return self.empty_draft(context, marker_filter)

    def empty_draft(self, context: Context, marker_filter: MarkerFilter | None = None) -> Draft:
        """An empty answer in the given context."""
        return Draft(self.model, context, RunningCount(self.counter), marker_filter)

    def draft_from_text(self, text: str, ending: Ending) -> Draft:
        """A finished draft of a text that was not sampled token by token."""
        return self.empty_draft(Context(self.model.stop_tokens[0])).write(text).finish(ending)

    def record_stage(self, name: str, draft: Draft) -> Draft:
        """Record a finished stage with the tokens spent since the last one, and return its draft."""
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
        """Stream the draft to the user. The final text must begin with it."""
        self.settled, self.settled_markers = draft.text.rstrip(), draft.markers

    def miss(self, draft: Draft) -> int:
        """How many words the draft is from its target."""
        return self.miss_of(draft.words, count_characters(draft.text))

    def miss_of(self, words: int, characters: int) -> int:
        """How far these counts are from the target, in words. A miss in characters is converted to words."""
        off = self.chars.miss(characters) if self.chars else 0
        return self.target.miss(words) + (math.ceil(off / characters_in_a_word(self.prompt)) if off else 0)

    def is_over_limit(self, characters: int) -> bool:
        """Whether a text of so many characters passes the upper limit, which is worse than any other miss."""
        return bool(self.chars and characters > (self.chars.high or math.inf))

    def closest(self, *drafts: Draft) -> Draft:
        """The first of the drafts that miss the target least. One that ran out of tokens ranks last."""
        return min(drafts, key=lambda draft: (draft.ending == "limit", self.miss(draft)))

    def is_met_by(self, draft: Draft) -> bool:
        """Whether the draft has the target length and phrases, and ended before it ran out of tokens."""
        return not (self.miss(draft) or self.phrase_faults(draft.text) or draft.ending == "limit")

    def phrase_faults(self, text: str) -> list[str]:
        """A few words for each required phrase that the text lacks, and each banned one that it has."""
        return phrase_faults(text, self.include, self.exclude)

    def draw(self, sampler: Sampler, log_probs: np.ndarray, banned: Collection[int] = ()) -> int:
        """Sample the next token with the job's random generator."""
        return self.model.draw(sampler, log_probs, self.rng, banned)
