"""An OpenAI-compatible endpoint. Its key comes from OPENAI_API_KEY, and is never shown or stored."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import openai
from openai.types.chat.chat_completion import Choice

from ctg_lib.decoding.backend import chat_messages
from ctg_lib.errors import InputError

TIMEOUT, RETRIES = 300, 2  # the client retries time-outs, lost connections, 429 and 5xx, and nothing else
_LONGEST_REASON = 300


class Refusal(InputError):
    """The server understood the request, and will not serve it."""


def connect(url: str) -> openai.OpenAI:
    try:
        address = urlsplit(url)
        is_whole = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:
        raise InputError("give the server's whole address, as in http://localhost:8080/v1")
    if not _key().isascii():
        raise InputError("OPENAI_API_KEY has a character that no key has: paste it without quotation marks")
    if "@" in address.netloc or address.query:  # the command line goes into records
        raise InputError("leave keys and queries out of the server's address, and set OPENAI_API_KEY")
    base = url if address.path.strip("/") else f"{url.rstrip('/')}/v1"
    return openai.OpenAI(base_url=base, api_key=_key() or "none", timeout=TIMEOUT, max_retries=RETRIES)


def _key() -> str:
    return os.environ.get("OPENAI_API_KEY", "").strip()


@contextmanager
def asking(role: str) -> Iterator[None]:
    """Turn the client's failures into one line about the `role`, a server or a judge."""
    try:
        yield
    except (openai.AuthenticationError, openai.PermissionDeniedError):  # their messages quote the key
        raise InputError(f"the {role} refused the key: check OPENAI_API_KEY") from None
    except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
        raise Refusal(f"the {role} refused a request: {_reason(error)}") from None
    except openai.NotFoundError as error:
        raise InputError(f"check the {role}'s address and the model's name: {_reason(error)}") from None
    except openai.APIStatusError as error:
        raise InputError(f"the {role} failed: {_reason(error)}") from None
    except openai.APITimeoutError:
        raise InputError(f"the {role} did not answer in {TIMEOUT} s: try a lower batch size") from None
    except openai.APIError:
        raise InputError(f"the {role} cannot be reached: check its address, and that it is running") from None
    except (ValueError, AttributeError, TypeError, IndexError) as error:  # the client trusts any reply of 200
        raise InputError(f"the {role}'s reply is not in OpenAI's form: check its address") from error


def complete(client: openai.OpenAI, role: str, model: str, turns: Sequence[str], **options: Any) -> Choice:
    with asking(role):
        choice = client.chat.completions.create(
            model=model, messages=chat_messages(turns), **options
        ).choices[0]
        text, extras = choice.message.content, choice.message.model_extra or {}
    if choice.finish_reason in ("content_filter", "abort", "error"):
        raise InputError(f"the {role} broke off an answer ({choice.finish_reason})")
    if not text and (extras.get("reasoning") or extras.get("reasoning_content")):
        raise InputError(f"the {role}'s model thinks instead of answering: turn its thinking off there")
    return choice


def _reason(error: openai.APIStatusError) -> str:
    message = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body)
    hidden = message.replace(_key(), "[key]") if _key() else message
    return f"HTTP {error.status_code}, {' '.join(hidden.split())[:_LONGEST_REASON]}"
