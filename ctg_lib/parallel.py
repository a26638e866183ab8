"""Spreading work over Ray's workers, on this machine or on the cluster that RAY_ADDRESS names."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ctg_lib.errors import InputError, check_whole

_WAITING = 4  # parts handed out for each worker: enough to outlast a slow one, and a bound on memory
_RETRIES = 3  # for a part whose worker died


def parallel_map[P, R](
    work: Callable[[P], R], parts: Iterable[P], workers: int, gpus: int = 0
) -> Iterator[R]:
    """Apply `work` to each part on so many workers, and yield the results in order, as `map` does.

    A part is done again if its worker dies, so `work` must be safe to repeat. Each worker gets `gpus` GPUs.
    """
    check_whole("workers", workers)
    return map(work, parts) if workers == 1 else _on_ray(work, parts, workers, gpus)


def _connect() -> Any:
    """Import Ray and start it, or connect to the cluster that RAY_ADDRESS names."""
    try:
        import ray
    except ImportError:
        raise InputError("more than one worker needs Ray: run pip install ray") from None
    if not ray.is_initialized():
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        ray.init(include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)
    return ray


def _on_ray[P, R](work: Callable[[P], R], parts: Iterable[P], workers: int, gpus: int) -> Iterator[R]:
    """Hand the parts to Ray a few at a time, so that a long input is never held in memory."""
    ray = _connect()
    errors = ray.exceptions
    task = ray.remote(num_gpus=gpus, max_retries=_RETRIES, max_calls=0)(lambda own, part: own(part))
    shared, pending = ray.put(work), deque[Any]()  # `work` may be large, so it is sent once
    try:
        for part in parts:
            if len(pending) >= workers:  # until one of them is free
                ray.wait(list(pending), num_returns=len(pending) - workers + 1)
            pending.append(task.remote(shared, part))
            while pending and (len(pending) >= _WAITING * workers or ray.wait([pending[0]], timeout=0)[0]):
                yield ray.get(pending.popleft())
        while pending:
            yield ray.get(pending.popleft())
    except errors.RayTaskError as error:
        raise error.cause from error
    except (errors.WorkerCrashedError, errors.OutOfMemoryError, errors.NodeDiedError):
        raise InputError(
            "a worker kept dying, perhaps for lack of memory: lower the workers or batch size"
        ) from None
    finally:
        for unwanted in pending:
            ray.cancel(unwanted)
