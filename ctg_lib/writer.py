"""`Writer`, which checks requests, gives each a seed, and runs a method on them in batches."""

import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import batched, chain, groupby
from typing import Any, NamedTuple

from tqdm.auto import tqdm

from ctg_lib import defaults
from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job, Usage
from ctg_lib.decoding.method import Method, MethodCall
from ctg_lib.decoding.sampler import item_seed
from ctg_lib.decoding.scheduler import Task
from ctg_lib.decoding.sources import find_source
from ctg_lib.decoding.timing import PassTimer
from ctg_lib.editing.limits import check_editable
from ctg_lib.errors import InputError, Refusal, check_choice, check_whole
from ctg_lib.landing.search import Landing
from ctg_lib.methods import call_for, find_method, method_settings
from ctg_lib.parallel import parallel_map
from ctg_lib.request import Request
from ctg_lib.result import Result
from ctg_lib.text.attributes.style import Style, achieved, style_of
from ctg_lib.text.changes import diff
from ctg_lib.text.counting import COUNTERS, count, count_characters

type Length = int | str | None


class _PreparedJob(NamedTuple):
    """A checked request that is ready to run."""

    job: Job
    method: MethodCall
    seed: int
    forks: int
    is_rewrite: bool


class Writer:
    """Writes texts of a given length and style with a causal language model, which loads on first use.

    Args:
        model: A Hugging Face id or a folder. With a `server`, it is the name of one of the server's models.
        method: A method's name, such as "landing", "markergen" or "plain"; a `Landing`, `Markers` or
            `MarkerGen` with your own settings; or a function of yours, which may be named as
            "package:function".
        counter: What counts as a word: "writer", "whitespace" or "ifeval".
        device: "auto", which is a GPU if there is one, or "cpu", "cuda", "cuda:1" or "mps".
        dtype: "auto", "int8", "float32", "bfloat16" or "float16".
        batch_size: The most texts to write at once. Fewer are written if memory is short.
        progress: Whether to show a progress bar on standard error.
        server: The address of an OpenAI-compatible server that runs the model, or "" to run it here.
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
        """The method that was asked for, or count-then-revise if the server cannot support it."""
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
        """All that decides the texts apart from the request and the seed, as a run record stores it."""
        return settings_for(self, ())

    def write(
        self,
        prompt: str,
        words: Length = None,
        *,
        style: Style | None = None,
        like: str | None = None,
        chars: Length = None,
        seed: int = 0,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        system: str = "",
        source: str = "",
        alternatives: int = 1,
    ) -> Result:
        """Write one text.

        Args:
            prompt: What to write.
            words: The length in words: 60, "100-150", "50+-10%", "<100" or ">500".
            style: Target values for attributes, such as `{"readability": 5}`.
            like: A sample text. Its reading grade, sentence length and vocabulary fill in whatever `style`
                leaves out.
            chars: A limit on characters with spaces, such as 280, or a range such as "200-280". It can stand
                alone or beside `words`.
            seed: The seed of the sampling. Another seed gives another text.
            include: Phrases that the text must have, as whole words and in any case.
            exclude: Phrases that it must not have.
            system: A system prompt, such as "You write for a bakery."
            source: Material to write from. The text takes its names and numbers from it.
            alternatives: How many different texts to write. The others are in `Result.alternatives`.
        """
        request = Request(
            prompt,
            words,
            style=style_of(style, like, words),
            chars=chars,
            include=include,
            exclude=exclude,
            system=system,
            source=source,
            alternatives=alternatives,
        )
        [result] = self.write_many([request], seed=seed)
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
        instruction: str = "",
        keep: Sequence[str] = (),
        edits: str = "reword",
    ) -> Result:
        """Bring your own text to another length or style, by small edits that keep what it says.

        If safe edits cannot reach the length, the result is the closest text, and its `met` is false.

        Args:
            text: The text to rewrite. If it meets the targets already, it is returned unchanged.
            words: The length in words: 60, "100-150", "50+-10%", "<100" or ">500".
            style: Target values for attributes, such as `{"readability": 5}`.
            like: A sample text. Its reading grade, sentence length and vocabulary fill in whatever `style`
                leaves out.
            chars: A limit on characters with spaces, such as 280, or a range such as "200-280". It can stand
                alone or beside `words`.
            seed: The seed of the sampling. Another seed gives another text.
            instruction: What to tell the model that rewords the sentences, such as "Be formal."
            keep: Phrases of the text that no edit may touch.
            edits: "reword" to allow every kind of edit, or "delete" to allow only deletions.
        """
        request = Request(
            text,
            words,
            rewrite=True,
            style=style_of(style, like, words),
            chars=chars,
            instruction=instruction,
            keep=keep,
            edits=edits,
        )
        [result] = self.write_many([request], seed=seed)
        return result

    def write_many(
        self, requests: Iterable[Request | tuple[str, int | str]], *, seed: int = 0
    ) -> list[Result]:
        """Write a text for each request, in batches, and return the results in order.

        Args:
            requests: Each is a `Request` or a (prompt, words) pair. All are checked before any is written.
            seed: The seed from which each item's own seed is derived.
        """
        return list(self.write_each(requests, seed=seed))

    def write_each(
        self, requests: Iterable[Request | tuple[str, int | str]], *, seed: int = 0
    ) -> Iterator[Result]:
        """As `write_many`, but yield each result as soon as it and those before it are done.

        Args:
            requests: Each is a `Request` or a (prompt, words) pair. All are checked before any is written.
            seed: The seed from which each item's own seed is derived.
        """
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
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        system: str = "",
        source: str = "",
    ) -> Iterator[str]:
        """Yield the text of `write` in pieces, each once it will not be taken back.

        Landing may change any sentence until the end, so it yields a text whole, and a long one by sections.

        Args:
            prompt: What to write.
            words: The length in words: 60, "100-150", "50+-10%", "<100" or ">500".
            style: Target values for attributes, such as `{"readability": 5}`.
            like: A sample text. Its reading grade, sentence length and vocabulary fill in whatever `style`
                leaves out.
            chars: A limit on characters with spaces, such as 280, or a range such as "200-280". It can stand
                alone or beside `words`.
            seed: The seed of the sampling. Another seed gives another text.
            include: Phrases that the text must have, as whole words and in any case.
            exclude: Phrases that it must not have.
            system: A system prompt, such as "You write for a bakery."
            source: Material to write from. The text takes its names and numbers from it.
        """
        request = Request(
            prompt,
            words,
            style=style_of(style, like, words),
            chars=chars,
            include=include,
            exclude=exclude,
            system=system,
            source=source,
        )
        [prepared] = self._prepare([request], seed)
        job = prepared.job

        def pieces() -> Iterator[str]:
            sent = 0
            for _ in self._run([prepared], progress=False):
                if new := job.settled[sent:]:  # read once: a server's text grows meanwhile
                    sent += len(new)
                    yield new

        return pieces()

    def _prepare(self, requests: Iterable[Request | tuple[str, int | str]], seed: int) -> list[_PreparedJob]:
        """Check every request and make its job, so that bad input fails before the first token is written."""
        check_whole("seed", seed, minimum=0)
        checked = [_as_request(request) for request in requests]
        if any(request.style or self._is_edited(request) for request in checked):
            achieved({"sentences": 1}, "")  # a missing parser shows before the model loads
        prepared_jobs = []
        for index, request in enumerate(checked):
            method = self._asked if self._is_edited(request) else self._method
            own_seed = item_seed(seed, index, request.id)
            where = f"item {request.id or index + 1}: " * (len(checked) > 1)
            is_open = not _is_done_already(request, self._counter)
            with _errors_at(where):
                call = call_for(request, method)
                if is_open and self._is_edited(request):
                    check_editable(request.prompt)
            model = self._source.model_for(own_seed)
            job = Job(model, request.message, request.target, self._counter, random.Random(own_seed))
            job.style, job.chars = request.style, request.character_target
            job.instruction, job.keep, job.edits = request.instruction, request.keep, request.edits
            job.include, job.exclude, job.system = request.include, request.exclude, request.system
            job.has_source, job.alternatives = bool(request.source.strip()), request.alternatives
            if is_open and not self._is_edited(request):  # the editor shows the model a sentence at a time
                with _errors_at(where):
                    job.check_fits()
            prepared_jobs.append(_PreparedJob(job, call, own_seed, method.max_forks, request.rewrite))
        return prepared_jobs

    def _is_edited(self, request: Request) -> bool:
        """Whether a request goes to our editor, which any server can run, as it continues no answer."""
        return request.rewrite and isinstance(self._asked, Landing)

    def _run(self, prepared_jobs: Sequence[_PreparedJob], progress: bool) -> Iterator[list[Result]]:
        """Run the jobs. After each forward pass, yield the results that have become ready, in order."""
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


def settings_for(writer: Writer, requests: Sequence[Request]) -> dict[str, Any]:
    """A writer's settings, with the method that will really serve these requests."""
    is_editing = bool(requests) and all(map(writer._is_edited, requests))
    method = writer._asked if is_editing else writer._method
    return writer._source.settings | method_settings(method) | {"counter": writer._counter}


def write_together(batches: Sequence[tuple[Writer, Sequence[Request]]], seed: int) -> Iterator[Result]:
    """Write each writer's requests, in order. Writers with the same model share its forward passes."""
    for _, group in groupby(batches, key=lambda batch: batch[0]._source.key):
        writers, requests = zip(*group, strict=True)
        prepared_jobs = [
            prepared for w, own in zip(writers, requests, strict=True) for prepared in w._prepare(own, seed)
        ]
        yield from chain.from_iterable(writers[0]._run(prepared_jobs, writers[0]._progress))


def write_apart(
    batches: Sequence[tuple[Writer, Sequence[Request]]], seed: int, workers: int
) -> Iterator[Result]:
    """As `write_together`, but spread over Ray's workers. Each request needs an id, for its seed."""
    devices = {writer._source.settings["device"] for writer, _ in batches}
    if "server" in devices:
        raise InputError("a server needs no workers: raise the batch size instead")
    parts = [(writer, some) for writer, requests in batches for some in batched(requests, writer._batch_size)]
    gpus = int("cuda" in devices)
    return chain.from_iterable(
        parallel_map(lambda part: part[0].write_many(part[1], seed=seed), parts, workers, gpus)
    )


def watch(writer: Writer, request: Request, seed: int) -> Iterator[Job | Result]:
    """Write one text, and yield its job after every forward pass and its result at the end."""
    [prepared] = writer._prepare([request], seed)
    for ready in writer._run([prepared], progress=False):
        yield ready[0] if ready else prepared.job


def _task(prepared: _PreparedJob, running: list[Job], timer: PassTimer) -> Task[Result]:
    """Run one job's method, and turn its final draft into a result."""
    job, method, seed, _, is_rewrite = prepared
    running.append(job)
    try:
        draft = yield from timer.timed(method(job), job.usage)
    except Refusal as refusal:
        warnings.warn(f"no text for {job.prompt[:60]!r}: {refusal}", stacklevel=1)
        draft = job.draft_from_text("", "refused")
    running.remove(job)
    job.settled = draft.text
    if is_rewrite:
        changes = diff(job.prompt, draft.text) if job.changes is None else job.changes
        return replace(_result(job, draft, seed), changes=tuple(changes), source=job.prompt)
    unspent = replace(job, usage=Usage(), stages=[])
    others = tuple(_result(unspent, other, seed) for other in job.other_drafts)
    return replace(_result(job, draft, seed), alternatives=others)


def _result(job: Job, draft: Draft, seed: int) -> Result:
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
        phrase_faults=tuple(job.phrase_faults(draft.text)),
    )


def _is_done_already(request: Request, counter: str) -> bool:
    """Whether a text to rewrite already has the target length, so that the model need not read it."""
    if not request.rewrite or request.style or request.instruction:
        return False
    chars = request.character_target
    return request.target.accepts(count(request.prompt, counter)) and (
        not chars or chars.accepts(count_characters(request.prompt.rstrip()))
    )


@contextmanager
def _errors_at(where: str) -> Iterator[None]:
    """Begin the message of an `InputError` with the item that caused it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}{error}") from None


def _as_request(item: object) -> Request:
    if isinstance(item, tuple | list) and len(item) == 2:
        return Request(*item)
    if not isinstance(item, Request):
        raise InputError(
            f"each request must be a (prompt, words) pair or a Request, not {type(item).__name__}"
        )
    return item
