"""The base class of landing's rewards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task
from ctg_lib.landing.candidate import Candidate


@dataclass(frozen=True)
class Reward:
    """One thing that landing wants of a text. The search maximises the weighted sum of its rewards.

    Subclass it, and override the methods that you need. Most rewards need only `prefix`. Scores are in
    nats, and higher is better: a sentence that loses over 2.5 is sampled again.

    Args:
        weight: What the reward's scores are multiplied by. It does not multiply its logit biases.
    """

    weight: float = 1.0

    # Whether a text that does not meet the goal needs a new draft, since no splice is likely to mend it.
    needs_new_draft: ClassVar[bool] = False
    # Whether it is too slow to score every splice, and so scores only those that would be used.
    is_slow: ClassVar[bool] = False
    # Whether its biases apply to splices too, which need variety if their sizes are to add up.
    biases_splices: ClassVar[bool] = True

    def applies_to(self, job: Job) -> bool:
        """Whether the reward has anything to say about this `job`."""
        return True

    def instruction(self, job: Job) -> str:
        """A sentence to add to the prompt of this `job`, or an empty string."""
        return ""

    def informed_by(self, job: Job, drafts: Sequence[Candidate]) -> Task[Self]:
        """The reward to go on with for `job`. It may yield to the model.

        It is asked twice: before anything is written, with no `drafts`, and after the first ones.
        """
        yield from ()
        return self

    def may_end(self, job: Job, text: str) -> bool:
        """Whether a draft for `job` may stop after `text`. If not, the model has to go on."""
        return True

    def prefix(self, job: Job, text: str) -> float:
        """Score the beginning of an answer to `job`. The `text` ends with a whole sentence."""
        return 0.0

    def complete(self, job: Job, candidate: Candidate) -> float:
        """Score a whole answer to `job`, which is a `candidate`. By default it is scored as a prefix."""
        return self.prefix(job, candidate.text)

    def bias(self, job: Job, draft: Draft, pieces: Sequence[str]) -> Sequence[float]:
        """What to add to the logit of each token that could come next. Minus infinity bans a token.

        Args:
            job: The request that is being written.
            draft: The answer so far.
            pieces: The text of each token that the model finds plausible. That of a stop token is empty.
        """
        return [0.0] * len(pieces)

    def is_met(self, job: Job, candidate: Candidate) -> bool:
        """Whether the `candidate` for `job` is good enough. If not, the search goes on while it gains."""
        return True


def total_reward(rewards: Sequence[Reward], job: Job, candidate: Candidate) -> float:
    """The weighted sum of the rewards of a whole text."""
    return sum(reward.weight * reward.complete(job, candidate) for reward in rewards)
