"""Sends chat requests to an OpenAI-compatible endpoint, and turns its failures into one-line errors."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import openai
from openai.types.chat import ChatCompletionTokenLogprob
from openai.types.chat.chat_completion import Choice

from ctg_lib.decoding.backend import chat_messages
from ctg_lib.decoding.remote.client import Role, key_variable, make_client, read_key
from ctg_lib.decoding.remote.thinking import split_thoughts
from ctg_lib.errors import InputError, Refusal

# The client's waits double from 0.5 s to 8 s, so this many add up to about a minute.
RATE_LIMIT_RETRIES = 11
_CONTENT_FILTER_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")
_MAX_QUOTED_CHARACTERS = 300


class BadRequest(InputError):
    """The endpoint does not accept the form of a request: HTTP 400 or 422."""


class Reply(NamedTuple):
    """What the model wrote.

    Attributes:
        text: The answer, without any thoughts.
        is_finished: Whether the model stopped by itself, and not at the token limit.
        has_thoughts: Whether the model thought before it answered.
        tokens: The log-probabilities of the answer's tokens, if the endpoint reported them.
    """

    text: str
    is_finished: bool
    has_thoughts: bool
    tokens: Sequence[ChatCompletionTokenLogprob]


class Endpoint:
    """An OpenAI-compatible endpoint. Its key appears in no message.

    Args:
        url: The address, such as http://localhost:8080/v1.
        role: What it is used as, which chooses the key and names the endpoint in messages.
    """

    def __init__(self, url: str, role: Role) -> None:
        self._client, self._role = make_client(url, role), role
        self._key_variable = key_variable(url, role)
        self._key = read_key(self._key_variable)
        self._unsupported: set[str] = set()

    def list_models(self) -> list[str]:
        """The names of the models that the endpoint serves."""
        return self._send(lambda client: [model.id for model in client.models.list().data])

    def chat(self, model: str, turns: Sequence[str], optional: Mapping[str, Any], **required: Any) -> Reply:
        """Request one chat completion.

        Args:
            model: The model's name at the endpoint.
            turns: The user's and the assistant's messages in turn. A final assistant message is a prefill.
            optional: Parameters that are dropped, from now on, if the endpoint rejects them. If its error
                names none of them, they are dropped in this order until the request is accepted.
            required: Parameters that are always sent.

        Raises:
            Refusal: If the model or a content filter declines to answer.
            BadRequest: If the request is rejected even without the optional parameters.
        """
        wanted = {name: value for name, value in optional.items() if name not in self._unsupported}
        sent = dict(wanted)
        while True:
            try:
                reply = self._complete(model, turns, **sent, **required)
            except BadRequest as error:
                if not sent:
                    raise
                named = [name for name in sent if name in str(error)]
                del sent[(named or list(sent))[0]]
            else:
                self._remember_unsupported(wanted.keys() - sent.keys())
                return reply

    def quote(self, text: object) -> str:
        """The endpoint's own words on one short line, with the key hidden."""
        hidden = str(text).replace(self._key, "[key]") if self._key else str(text)
        return " ".join(hidden.split())[:_MAX_QUOTED_CHARACTERS]

    def _remember_unsupported(self, names: set[str]) -> None:
        self._unsupported |= names
        # Models that do not reason reject reasoning_effort, and lose nothing by it.
        if lost := " or ".join(sorted(names - {"reasoning_effort"})):
            warnings.warn(f"the {self._role} takes no {lost}, so it uses its own", stacklevel=1)

    def _complete(self, model: str, turns: Sequence[str], **parameters: Any) -> Reply:
        def call(client: openai.OpenAI) -> Reply:
            messages = chat_messages(turns)
            response = client.chat.completions.create(model=model, messages=messages, **parameters)
            return self._read(response.choices[0], is_prefilled=messages[-1]["role"] == "assistant")

        return self._send(call)

    def _read(self, choice: Choice, is_prefilled: bool) -> Reply:
        """The reply in a response, unless the response is a refusal or was broken off."""
        message, is_finished = choice.message, choice.finish_reason != "length"
        if message.refusal:
            raise Refusal(f"the {self._role}'s model refused: {self.quote(message.refusal)}")
        if choice.finish_reason == "content_filter":
            raise Refusal(f"the {self._role}'s content filter stopped the answer")
        if choice.finish_reason in ("abort", "error"):
            raise InputError(f"the {self._role} broke off an answer ({choice.finish_reason})")
        thoughts, text = split_thoughts(message.content or "")
        extras = message.model_extra or {}
        has_thoughts = bool(thoughts or extras.get("reasoning") or extras.get("reasoning_content"))
        # After a prefill, no content only means that the answer was already complete.
        if message.content is None and is_finished and not (is_prefilled or has_thoughts):
            raise Refusal(f"the {self._role} sent no content (finish reason: {choice.finish_reason})")
        # The thoughts' tokens are reported too, and could be mistaken for the answer's.
        tokens = choice.logprobs.content if choice.logprobs and not has_thoughts else None
        return Reply(text, is_finished, has_thoughts, tokens or ())

    def _send[T](self, call: Callable[[openai.OpenAI], T]) -> T:
        """Call the client, and raise any failure as an InputError."""
        role = self._role
        try:
            return self._with_backoff(call)
        except InputError:
            raise
        except openai.APIStatusError as error:
            raise self._status_error(error) from None
        except openai.APITimeoutError:
            seconds = self._client.timeout
            raise InputError(f"the {role} did not answer in {seconds} s: try a lower batch size") from None
        except openai.APIError:
            raise InputError(
                f"the {role} cannot be reached: check its address, and that it is running"
            ) from None
        except (ValueError, AttributeError, TypeError, IndexError) as error:  # the client trusts any 200
            raise InputError(f"the {role}'s reply is not in OpenAI's form: check its address") from error

    def _with_backoff[T](self, call: Callable[[openai.OpenAI], T]) -> T:
        """Give a rate limit, which usually lasts a minute, more retries than other failures get."""
        try:
            return call(self._client)
        except openai.RateLimitError as error:
            if error.code == "insufficient_quota":  # waiting will not help
                raise
            return call(self._client.with_options(max_retries=RATE_LIMIT_RETRIES))

    def _status_error(self, error: openai.APIStatusError) -> InputError:
        """The error to show for an HTTP status."""
        role, status = self._role, error.status_code
        if status in (401, 403):  # their messages quote parts of the key
            return InputError(f"the {role} refused the key: check {self._key_variable}")
        message = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        reason = f"HTTP {status}, {self.quote(message)}"
        if error.code in _CONTENT_FILTER_CODES:
            return Refusal(f"the {role}'s content filter refused the prompt: {reason}")
        if status in (400, 422):
            return BadRequest(f"the {role} refused a request: {reason}")
        if status == 404:
            return InputError(f"check the {role}'s address and the model's name: {reason}")
        return InputError(f"the {role} failed: {reason}")
