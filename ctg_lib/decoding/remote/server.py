"""A chat model at an OpenAI-compatible server, which is asked to continue its own half-written message."""

import atexit
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from multiprocessing.pool import ThreadPool
from typing import NamedTuple

import openai

from ctg_lib import defaults
from ctg_lib.decoding.backend import Backend
from ctg_lib.decoding.remote.endpoint import BadRequest, Endpoint, Reply
from ctg_lib.decoding.remote.pieces import Piece, align_pieces, drop_leading_space
from ctg_lib.decoding.remote.served_model import CompletionRequest, ServedModel
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Predictor, Task, steps_in_threads
from ctg_lib.errors import InputError, Refusal

_MAX_CONCURRENT_REQUESTS = 32
_TOP_LOGPROBS = 10
_NO_THINKING = {"reasoning_effort": "none"}  # for Ollama, which ignores chat_template_kwargs
# No model would open like this by itself, so an echo cannot be mistaken for a fresh start.
_PREFILL_TRIAL = CompletionRequest(
    turns=["Count from one to ten, in words."],
    prefill="Counting, as a walrus would: one, two, three, four,",
    sampler=Sampler(temperature=0),
    max_tokens=4,
    seed=0,
)
# A model that needs more tokens than these for this question is thinking, even if it shows no tag.
_THINKING_TRIAL = _PREFILL_TRIAL._replace(
    turns=["What is the capital of France?"], prefill="", max_tokens=256
)


@cache
def _request_pool() -> ThreadPool:
    """The threads that send requests. They are daemons, so that Ctrl-C does not wait for a slow server."""
    atexit.register((pool := ThreadPool(_MAX_CONCURRENT_REQUESTS)).terminate)
    return pool


class _Capabilities(NamedTuple):
    """What the trial requests showed about a server."""

    continuation_error: str = ""  # why it cannot continue a message; empty if it can
    echoes_prefill: bool = False
    always_thinks: bool = False


class Server:
    """The source of models for texts that are written at a server. Nothing is sent until it is used.

    Args:
        url: The server's address, such as http://localhost:8080/v1.
        model: The model's name there. The library's default name means the server's only model.
    """

    def __init__(self, url: str, model: str) -> None:
        self._endpoint, self._requested_model = Endpoint(url, "server"), model
        self.key = url, model

    @property
    def settings(self) -> dict[str, str]:
        """What a run record stores about the model."""
        return {"model": self.model, "device": "server", "dtype": "as served"}

    @property
    def continuation_error(self) -> str:
        """Why the server cannot continue a half-written message, or an empty string if it can."""
        return self._capabilities.continuation_error

    def model_for(self, seed: int) -> Backend:
        """A back end for one text."""
        return ServedModel(self.sample, seed)

    def steps[T](self, work: Iterable[tuple[Predictor, Task[T]]], batch_size: int) -> Iterator[list[T]]:
        """Run `batch_size` tasks at a time, each in its own thread, and yield their results in order."""
        return steps_in_threads(work, batch_size)

    @cached_property
    def model(self) -> str:
        """The name of the model to ask for: the one that the user named, or else the server's only one."""
        if self._requested_model not in (defaults.MODEL, defaults.STUDY_MODEL):
            return self._requested_model
        served = self._endpoint.list_models()
        if len(served) != 1 and self._requested_model not in served:
            raise InputError(f"name the server's model: it lists {', '.join(served[:10]) or 'none'}")
        return served[0] if len(served) == 1 else self._requested_model

    def sample(self, requests: Sequence[CompletionRequest]) -> list[list[Piece]]:
        """Send the requests concurrently, and return the pieces that continue each answer."""
        sample_one = self._sample_whole_answer if self.continuation_error else self._sample_continuation
        return _request_pool().map(sample_one, requests, chunksize=1)

    @cached_property
    def _capabilities(self) -> _Capabilities:
        """Try the server out. Many accept a prefill and silently start again, so only a trial can tell."""
        try:
            text = self._request_continuation(_PREFILL_TRIAL).text
            echoes_prefill = text.lstrip().startswith(_PREFILL_TRIAL.prefill)
            if not (echoes_prefill or text.startswith((" five", " and five", " 5"))):
                return _Capabilities("it starts a new answer")
            reply = self._request_continuation(_THINKING_TRIAL)
        except (BadRequest, Refusal) as error:
            return _Capabilities(str(error))
        return _Capabilities("", echoes_prefill, always_thinks=reply.has_thoughts or not reply.is_finished)

    def _sample_continuation(self, request: CompletionRequest) -> list[Piece]:
        """The next chunk of an answer, from a server that continues a prefill."""
        # Many chat templates strip a message, so we send no trailing space, and account for it below.
        prefill = request.prefill.strip()
        trailing_space = request.prefill[len(request.prefill.rstrip()) :]
        request = request._replace(prefill=prefill)
        # Thoughts cannot be continued, so a model that thinks gets no token limit.
        is_limited = bool(prefill) or not self._capabilities.always_thinks
        reply = self._request_continuation(request, is_limited)
        if is_limited and reply.has_thoughts and not (reply.text.strip() or reply.is_finished):
            reply = self._request_continuation(request, is_limited=False)
        text = _answer_of(reply)
        if prefill and self._capabilities.echoes_prefill:
            if not text.lstrip().startswith(prefill):
                raise InputError(
                    "the server changed the message that it was to continue: use the method revise"
                )
            text = text.lstrip().removeprefix(prefill)
        if not reply.is_finished:
            text = text.rstrip("\ufffd")  # half a character, which the next chunk will write again
        return drop_leading_space(align_pieces(text, reply.tokens, reply.is_finished), trailing_space)

    def _sample_whole_answer(self, request: CompletionRequest) -> list[Piece]:
        """A whole answer, from a server that cannot continue one. If it was cut short, nothing is added."""
        if request.prefill:
            return []
        optional = {**_NO_THINKING, "temperature": request.sampler.temperature, "seed": request.seed}
        reply = self._endpoint.chat(self.model, request.turns, optional)
        return align_pieces(_answer_of(reply), (), reply.is_finished)

    def _request_continuation(self, request: CompletionRequest, is_limited: bool = True) -> Reply:
        """Send a request with the parameters that llama.cpp and vLLM need to continue a message."""
        return self._endpoint.chat(
            self.model,
            [*request.turns, request.prefill] if request.prefill else request.turns,
            optional=_NO_THINKING,
            temperature=request.sampler.temperature,
            top_p=1,
            seed=request.seed,
            max_tokens=request.max_tokens if is_limited else openai.omit,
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


def _answer_of(reply: Reply) -> str:
    """The text of a reply. Thoughts without an answer are raised as a refusal."""
    if reply.has_thoughts and not reply.text.strip():
        raise Refusal("the server's model thought and gave no answer: turn its thinking off there")
    return reply.text
