"""A chat model at an OpenAI-compatible server, which is asked to continue its own half-written message."""

import atexit
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

from ctg_lib import defaults
from ctg_lib.decoding.backend import Backend
from ctg_lib.decoding.remote.endpoint import Refusal, asking, complete, connect
from ctg_lib.decoding.remote.pieces import Piece, align_pieces, drop_leading_space
from ctg_lib.decoding.remote.served_model import CompletionRequest, ServedModel
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Predictor, Task, steps_in_threads
from ctg_lib.errors import InputError

_IN_FLIGHT, _TOP_LOGPROBS = 32, 10
# No model would open like this by itself, so an echo cannot be mistaken for a fresh start.
_TRIAL = "Count from one to ten, in words.", "Counting, as a walrus would: one, two, three, four,"


@cache
def _requests() -> ThreadPool:
    """Its threads are daemons, so that Ctrl-C does not wait for a slow server."""
    atexit.register((pool := ThreadPool(_IN_FLIGHT)).terminate)
    return pool


class _Manner(NamedTuple):
    continuation_error: str  # why the server cannot continue a message; empty if it can
    echoes: bool = False


class Server:
    def __init__(self, url: str, model: str) -> None:
        self._client, self._named = connect(url), model
        self._takes_options = True
        self.key = url, model

    @property
    def settings(self) -> dict[str, str]:
        return {"model": self.model, "device": "server", "dtype": "as served"}

    @property
    def continuation_error(self) -> str:
        return self._manner.continuation_error

    def model_for(self, seed: int) -> Backend:
        return ServedModel(self.sample, seed)

    def steps[T](self, work: Iterable[tuple[Predictor, Task[T]]], batch_size: int) -> Iterator[list[T]]:
        return steps_in_threads(work, batch_size)

    @cached_property
    def model(self) -> str:
        """Unless one was named, it is whichever the server has."""
        if self._named != defaults.MODEL:
            return self._named
        with asking("server"):
            served = [model.id for model in self._client.models.list().data]
        if len(served) != 1 and self._named not in served:
            raise InputError(f"name the server's model: it lists {', '.join(served[:10]) or 'none'}")
        return served[0] if len(served) == 1 else self._named

    def sample(self, requests: Sequence[CompletionRequest]) -> list[list[Piece]]:
        """How each answer goes on, asked side by side."""
        return _requests().map(
            self._whole if self.continuation_error else self._continuation, requests, chunksize=1
        )

    @cached_property
    def _manner(self) -> _Manner:
        """Many servers accept a half-written message and silently start again, so only a trial can tell."""
        prompt, prefill = _TRIAL
        try:
            reply = (
                self._continue(CompletionRequest([prompt], prefill, Sampler(0), 4, 0)).message.content or ""
            )
        except Refusal as refusal:
            return _Manner(str(refusal))
        if reply.startswith((prefill, " five", " and five", " 5")):
            return _Manner("", echoes=reply.startswith(prefill))
        return _Manner("it starts a new answer")

    def _continuation(self, request: CompletionRequest) -> list[Piece]:
        prefill = request.prefill.strip()  # as many chat templates would, so a gap at its end is ours to keep
        choice = self._continue(request._replace(prefill=prefill))
        text, is_finished = choice.message.content or "", choice.finish_reason != "length"
        if self._manner.echoes:
            if not text.startswith(prefill):
                raise InputError(
                    "the server changed the message that it was to continue: use the method revise"
                )
            text = text.removeprefix(prefill)
        tokens = getattr(choice.logprobs, "content", None) or ()
        pieces = align_pieces(text if is_finished else text.rstrip("\ufffd"), tokens, is_finished)
        return drop_leading_space(pieces, request.prefill[len(request.prefill.rstrip()) :])

    def _whole(self, request: CompletionRequest) -> list[Piece]:
        """An answer that was cut short never ends."""
        if request.prefill:
            return []
        options = (
            {"temperature": request.sampler.temperature, "seed": request.seed} if self._takes_options else {}
        )
        try:
            choice = self._complete(request.turns, **options)
        except Refusal:
            if not options:
                raise
            choice, self._takes_options = self._complete(request.turns), False
            warnings.warn("this server takes no temperature or seed, so it uses its own", stacklevel=1)
        return align_pieces(choice.message.content or "", (), choice.finish_reason != "length")

    def _continue(self, request: CompletionRequest) -> Any:
        return self._complete(
            [*request.turns, request.prefill] if request.prefill else request.turns,
            temperature=request.sampler.temperature,
            top_p=1,
            seed=request.seed,
            max_tokens=request.max_tokens,
            logprobs=True,
            top_logprobs=_TOP_LOGPROBS,
            extra_body={
                "top_k": -1,
                "min_p": request.sampler.min_p,
                "continue_final_message": bool(request.prefill),
                "add_generation_prompt": not request.prefill,
                "chat_template_kwargs": {"enable_thinking": False},
            },
        )

    def _complete(self, turns: Sequence[str], **options: Any) -> Any:
        return complete(self._client, "server", self.model, turns, **options)
