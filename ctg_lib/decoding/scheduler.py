"""The scheduler, which batches the model calls of many texts (continuous batching).

A method is written as if it had the model to itself, as a generator that we call a task:

    [log_probs] = yield [context]

The scheduler gathers what all running tasks yield into one forward pass, and starts a waiting task whenever
one finishes.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import islice
from multiprocessing.pool import ThreadPool
from threading import Event

import numpy as np

from ctg_lib.decoding.cache import Context
from ctg_lib.errors import Refusal

_POLL_SECONDS = 0.05

type Task[T] = Generator[list[Context], np.ndarray, T]
type Predictor = Callable[[Sequence[Context]], np.ndarray]


class _Batch[T]:
    """Tasks that advance in step. Results are keyed by the order in which the tasks came."""

    def __init__(self, tasks: Iterable[Task[T]], size: int) -> None:
        self.results: dict[int, T] = {}
        self._waiting, self._size = enumerate(tasks), size
        self._running: dict[int, tuple[Task[T], list[Context]]] = {}

    def pending_contexts(self) -> list[Context]:
        """Start waiting tasks while there is room, and return the contexts that the running ones yielded."""
        while admitted := list(islice(self._waiting, self._size - len(self._running))):
            for number, task in admitted:
                self._resume(number, task, None)
        return [context for _, contexts in self._running.values() for context in contexts]

    def send_log_probs(self, log_probs: np.ndarray) -> None:
        """Give each running task its rows, and run it up to its next yield."""
        for number, (task, contexts) in list(self._running.items()):
            self._resume(number, task, log_probs[: len(contexts)])
            log_probs = log_probs[len(contexts) :]

    def _resume(self, number: int, task: Task[T], log_probs: np.ndarray | None) -> None:
        try:
            self._running[number] = task, next(task) if log_probs is None else task.send(log_probs)
        except StopIteration as finished:
            self._running.pop(number, None)
            self.results[number] = finished.value


def together[T](tasks: Sequence[Task[T]]) -> Task[list[T]]:
    """Run several tasks side by side in shared forward passes, and return their results in order.

    A method calls it as `results = yield from together(tasks)`.

    Args:
        tasks: Generators that each yield lists of contexts, as a method does.
    """
    batch = _Batch(tasks, len(tasks))
    while contexts := batch.pending_contexts():
        batch.send_log_probs((yield contexts))
    return [batch.results[number] for number in range(len(tasks))]


def steps[T](predict: Predictor, tasks: Iterable[Task[T]], batch_size: int) -> Iterator[list[T]]:
    """Run the tasks. After each forward pass, yield the results that have become ready, in order."""
    batch, due = _Batch(tasks, batch_size), 0
    while (contexts := batch.pending_contexts()) or batch.results:
        if contexts:
            batch.send_log_probs(predict(contexts))
        ready = []
        while due in batch.results:
            ready.append(batch.results.pop(due))
            due += 1
        yield ready


def run[T](predict: Predictor, tasks: Iterable[Task[T]], batch_size: int = 8) -> list[T]:
    """Run the tasks to their end, and return their results in order."""
    return [result for ready in steps(predict, tasks, batch_size) for result in ready]


def steps_in_threads[T](work: Iterable[tuple[Predictor, Task[T]]], threads: int) -> Iterator[list[T]]:
    """As `steps`, but each task has a thread and a predictor of its own, so that none waits for another."""
    is_abandoned = Event()

    def finish(predict: Predictor, task: Task[T]) -> list[T]:
        try:
            return next(ready for ready in steps(predict, [task], 1) if ready or is_abandoned.is_set())
        except Refusal as refusal:
            try:
                task.throw(refusal)  # the task may catch it and return, so that the others go on
            except StopIteration as finished:
                return [finished.value]
            raise

    with ThreadPool(threads) as pool:  # of daemons, so that Ctrl-C waits for none
        try:
            for outcome in [pool.apply_async(finish, pair) for pair in work]:
                while not outcome.ready():
                    yield []
                    outcome.wait(_POLL_SECONDS)
                yield outcome.get()
        finally:
            is_abandoned.set()
