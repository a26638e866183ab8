"""The front door: a prompt, a length, a method."""

import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import batched, chain, groupby
from typing import Any, NamedTuple

from tqdm.auto import tqdm

from ctg_lib import defaults
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method, MethodCall
from ctg_lib.decoding.sampler import item_seed
from ctg_lib.decoding.scheduler import Task
from ctg_lib.decoding.sources import find_source
from ctg_lib.decoding.timing import PassTimer
from ctg_lib.errors import InputError, check_choice, check_whole
from ctg_lib.methods import call_for, find_method
from ctg_lib.parallel import parallel_map
from ctg_lib.request import Request
from ctg_lib.result import Result
from ctg_lib.text.attributes.style import Style, achieved, style_of
from ctg_lib.text.counting import COUNTERS, count

type Length = int | str | None


class _PreparedJob(NamedTuple):
    job: Job
    method: MethodCall
    seed: int
    forks: int


class Writer:
    """Writes texts of a given length with a Hugging Face causal model, which loads on first use.

    `method` is a name in `METHODS`; a `Landing`, `Markers` or `MarkerGen` with your own settings; or a
    function of yours, which may be named as "package:function".
    With a `server`, the address of an OpenAI-compatible one, the model is the server's.
    `progress` shows a bar on standard error.
    """

    def __init__(
        self,
        model: str = defaults.MODEL,
        *,
        method: str | Callable[[Job], Any] = defaults.METHOD,
        counter: str = "writer",
        device: str = "auto",
        dtype: str = "auto",
        batch_size: int = defaults.BATCH_SIZE,
        progress: bool = True,
        server: str = "",
    ) -> None:
        self._asked = find_method(method)
        check_choice("counter", counter, COUNTERS)
        check_whole("batch_size", batch_size)
        if not isinstance(progress, bool):
            raise InputError(f"progress must be True or False, not {progress!r}")
        self._source = find_source(str(model), device, dtype, server)
        self._counter, self._batch_size, self._progress = counter, batch_size, progress

    @cached_property
    def _method(self) -> Method:
        if self._asked.needs_continuation and (continuation_error := self._source.continuation_error):
            warnings.warn(
                f"this server cannot continue a half-written answer ({continuation_error}), "
                "so count-then-revise is used, which may miss the length, and only asks for a style",
                stacklevel=2,
            )
            return find_method("revise")
        return self._asked

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides the texts, apart from the request and the seed."""
        return self._source.settings | {"method": repr(self._method), "counter": self._counter}

    def write(
        self,
        prompt: str,
        words: Length = None,
        *,
        style: Style | None = None,
        like: str | None = None,
        chars: Length = None,
        seed: int = 0,
    ) -> Result:
        """One text. `words` is 60, "100-150", "50+-10%", "<100" or ">500".

        `style` sets attributes, as in {"readability": 5}, and `like` is a sample to take the rest from.
        `chars` is a limit on characters, spaces included, or a range of them.
        """
        [result] = self.write_many(
            [Request(prompt, words, style=style_of(style, like, words), chars=chars)], seed=seed
        )
        return result

    def rewrite(
        self,
        text: str,
        words: Length = None,
        *,
        style: Style | None = None,
        like: str | None = None,
        chars: Length = None,
        seed: int = 0,
    ) -> Result:
        """Your own text at another length or in another style, with its content kept."""
        request = Request(text, words, rewrite=True, style=style_of(style, like, words), chars=chars)
        [result] = self.write_many([request], seed=seed)
        return result

    def write_many(
        self, requests: Iterable[Request | tuple[str, int | str]], *, seed: int = 0
    ) -> list[Result]:
        """A text for each request or (prompt, words) pair, in order, written in batches."""
        return list(self.write_each(requests, seed=seed))

    def write_each(
        self, requests: Iterable[Request | tuple[str, int | str]], *, seed: int = 0
    ) -> Iterator[Result]:
        """As `write_many`, but each result comes as soon as it and those before it are done."""
        prepared_jobs = self._prepare(requests, seed)
        return (result for ready in self._run(prepared_jobs, self._progress) for result in ready)

    def stream(
        self,
        prompt: str,
        words: Length = None,
        *,
        style: Style | None = None,
        like: str | None = None,
        chars: Length = None,
        seed: int = 0,
    ) -> Iterator[str]:
        """The text of `write` in pieces. Landing sends a sentence once it can no longer take it back."""
        [prepared] = self._prepare(
            [Request(prompt, words, style=style_of(style, like, words), chars=chars)], seed
        )
        job = prepared.job

        def pieces() -> Iterator[str]:
            sent = 0
            for _ in self._run([prepared], progress=False):
                if new := job.settled[sent:]:  # read once: a server's text grows meanwhile
                    sent += len(new)
                    yield new

        return pieces()

    def _prepare(self, requests: Iterable[Request | tuple[str, int | str]], seed: int) -> list[_PreparedJob]:
        """Check every request before the first token is written."""
        check_whole("seed", seed, minimum=0)
        checked = [_as_request(request) for request in requests]
        if any(request.style for request in checked):
            achieved({"sentences": 1}, "")  # a missing parser shows before the model loads
        prepared_jobs = []
        for index, request in enumerate(checked):
            method = call_for(request, self._method)
            own_seed = item_seed(seed, index, request.id)
            model = self._source.model_for(own_seed)
            job = Job(model, request.prompt, request.target, self._counter, random.Random(own_seed))
            job.style, job.chars = request.style, request.character_target
            try:
                if not _is_done_already(request, job.counter):
                    job.check_fits()
            except InputError as error:
                where = f"item {request.id or index + 1}: " if len(checked) > 1 else ""
                raise InputError(f"{where}{error}") from None
            prepared_jobs.append(_PreparedJob(job, method, own_seed, self._method.max_forks))
        return prepared_jobs

    def _run(self, prepared_jobs: Sequence[_PreparedJob], progress: bool) -> Iterator[list[Result]]:
        if not prepared_jobs:
            return
        jobs = [prepared.job for prepared in prepared_jobs]
        running: list[Job] = []
        timers = {job.model: PassTimer(job.model.predict) for job in jobs}
        work = [(timers[o.job.model].predict, _task(o, running, timers[o.job.model])) for o in prepared_jobs]
        total, finished, done = sum(job.target.aim for job in jobs), 0, 0
        fitting = jobs[0].model.max_batch_size(
            max(job.max_cached_tokens for job in jobs), max(prepared.forks for prepared in prepared_jobs)
        )
        with tqdm(total=total, unit="word", disable=not progress, leave=False) as bar:
            for ready in self._source.steps(work, min(self._batch_size, fitting)):
                finished += sum(job.target.aim for job in jobs[done : done + len(ready)])
                done += len(ready)
                if progress:
                    partial = sum(min(count(job.settled), job.target.aim) for job in running)
                    bar.update(max(finished + partial - bar.n, 0))
                yield ready


def write_together(batches: Sequence[tuple[Writer, Sequence[Request]]], seed: int) -> Iterator[Result]:
    """Each writer's `write_each` in turn, but one model's passes are shared, so none waits on a straggler."""
    for _, group in groupby(batches, key=lambda batch: batch[0]._source.key):
        writers, requests = zip(*group, strict=True)
        prepared_jobs = [
            prepared for w, own in zip(writers, requests, strict=True) for prepared in w._prepare(own, seed)
        ]
        yield from chain.from_iterable(writers[0]._run(prepared_jobs, writers[0]._progress))


def write_apart(
    batches: Sequence[tuple[Writer, Sequence[Request]]], seed: int, workers: int
) -> Iterator[Result]:
    """As `write_together`, with a batch for each worker in turn. Each request needs an id, for its seed."""
    devices = {writer._source.settings["device"] for writer, _ in batches}
    if "server" in devices:
        raise InputError("a server needs no workers: raise the batch size instead")
    parts = [(writer, some) for writer, requests in batches for some in batched(requests, writer._batch_size)]
    gpus = int("cuda" in devices)
    return chain.from_iterable(
        parallel_map(lambda part: part[0].write_many(part[1], seed=seed), parts, workers, gpus)
    )


def watch(writer: Writer, request: Request, seed: int) -> Iterator[Job | Result]:
    """The job after every pass of the model, and at last its result."""
    [prepared] = writer._prepare([request], seed)
    for ready in writer._run([prepared], progress=False):
        yield ready[0] if ready else prepared.job


def _task(prepared: _PreparedJob, running: list[Job], timer: PassTimer) -> Task[Result]:
    job, method, seed, _ = prepared
    running.append(job)
    draft = yield from timer.timed(method(job), job.usage)
    running.remove(job)
    job.settled = draft.text
    return Result(
        text=draft.text,
        words=draft.words,
        target=str(job.target),
        met=job.is_met_by(draft),
        ending=str(draft.ending),
        stop_probability=draft.stop_probability,
        markers=draft.markers,
        counter=job.counter,
        seed=seed,
        prompt_tokens=job.usage.prompt,
        generated_tokens=job.usage.generated,
        inserted_tokens=job.usage.inserted,
        seconds=round(job.usage.seconds, 3),
        stages=tuple(job.stages),
        chars=job.chars.as_characters() if job.chars else "",
        style={name: float(value) for name, value in job.style.items()},
        achieved=achieved(job.style, draft.text),
    )


def _is_done_already(request: Request, counter: str) -> bool:
    """Such a text comes back as it is, however long."""
    if not request.rewrite or request.style or request.chars is not None:
        return False
    return request.target.accepts(count(request.prompt, counter))


def _as_request(item: object) -> Request:
    if isinstance(item, tuple | list) and len(item) == 2:
        return Request(*item)
    if not isinstance(item, Request):
        raise InputError(
            f"each request must be a (prompt, words) pair or a Request, not {type(item).__name__}"
        )
    return item
