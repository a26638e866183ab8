"""Dividing the time of shared forward passes among the tasks that took part in them."""

import time
from collections.abc import Sequence

import numpy as np

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.job import Usage
from ctg_lib.decoding.scheduler import Predictor, Task


class PassTimer:
    """Charges each task for its own code, and for each forward pass in proportion to its rows in it."""

    def __init__(self, predict: Predictor) -> None:
        self._predict, self._row_seconds = predict, 0.0

    def predict(self, contexts: Sequence[Context]) -> np.ndarray:
        """Run a forward pass, and note the time that it took for each row."""
        began = time.perf_counter()
        log_probs = self._predict(contexts)
        self._row_seconds = (time.perf_counter() - began) / len(contexts)
        return log_probs

    def timed[T](self, task: Task[T], usage: Usage) -> Task[T]:
        """The same task, with its time added to `usage` as it runs."""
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
