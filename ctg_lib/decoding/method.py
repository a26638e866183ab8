"""The base class of the length-control methods."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task

type MethodCall = Callable[[Job], Task[Draft]]


class Method(ABC):
    """A way of writing a text to a length. It declares what it needs, and the writer reads that.

    A subclass is a frozen dataclass, because a run record stores its `repr` as the method's settings.
    """

    # Whether it steps in while an answer is being written, so that a server must be able to continue one.
    needs_continuation: ClassVar[bool] = False
    # Whether it implements `rewrite`.
    can_rewrite: ClassVar[bool] = False

    @abstractmethod
    def __call__(self, job: Job) -> Task[Draft]:
        """Write a text that answers the job's prompt."""

    def rewrite(self, job: Job) -> Task[Draft]:
        """Bring a given text, which is the job's prompt, to the target length."""
        raise NotImplementedError

    @property
    def max_forks(self) -> int:
        """The most continuations of one text in a forward pass, from which memory use is estimated."""
        return 1
