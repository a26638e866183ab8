"""Sharing out the time of tasks that run side by side."""

import time
from collections.abc import Sequence

import numpy as np

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.job import Usage
from ctg_lib.decoding.scheduler import Predictor, Task


class PassTimer:
    """A task pays for its own code, and for each pass of the network by the rows that it had in it."""

    def __init__(self, predict: Predictor) -> None:
        self._predict, self._row_seconds = predict, 0.0

    def predict(self, contexts: Sequence[Context]) -> np.ndarray:
        began = time.perf_counter()
        log_probs = self._predict(contexts)
        self._row_seconds = (time.perf_counter() - began) / len(contexts)
        return log_probs

    def timed[T](self, task: Task[T], usage: Usage) -> Task[T]:
        log_probs = None
        while True:
            began = time.perf_counter()
            try:
                contexts = next(task) if log_probs is None else task.send(log_probs)
            except StopIteration as finished:
                return finished.value
            finally:
                usage.seconds += time.perf_counter() - began
            log_probs = yield contexts
            usage.seconds += self._row_seconds * len(contexts)
