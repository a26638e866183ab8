"""Makes the OpenAI client for an address, with the key that belongs to that address and no other."""

import os
import re
from typing import Any, Literal
from urllib.parse import urlsplit

import openai

from ctg_lib.errors import InputError

type Role = Literal["server", "judge"]

TIMEOUT = 300  # seconds
RETRIES = 2  # the client retries time-outs, lost connections, 429 and 5xx
_OPENAI_KEY = "OPENAI_API_KEY"
_OPENAI_URL = re.compile(r"https://([a-z]+\.)?api\.openai\.com(:443)?(/|\Z)", re.IGNORECASE | re.ASCII)


class _ThirdPartyClient(openai.OpenAI):
    """A client with a fixed set of headers.

    The stock client adds headers from OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS. Listing
    what is sent, and not what is withheld, also covers the variables that later versions may read.
    """

    @property
    def default_headers(self) -> dict[str, Any]:
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
            "Authorization": f"Bearer {self.api_key}",
        }


def key_variable(url: str, role: Role) -> str:
    """The name of the environment variable that holds the key for a server or a judge at `url`."""
    if _OPENAI_URL.match(url):
        return _OPENAI_KEY
    return {"server": "CTG_SERVER_KEY", "judge": "CTG_JUDGE_KEY"}[role]


def read_key(variable: str) -> str:
    """The key in an environment variable, or an empty string if it is not set."""
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} has a character that no key has: paste it without quotation marks")
    return key


def make_client(url: str, role: Role) -> openai.OpenAI:
    """Check the address and make a client for it. Nothing is sent yet."""
    try:
        address = urlsplit(url)
        is_whole = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:
        raise InputError(f"give the {role}'s whole address, as in http://localhost:8080/v1")
    variable = key_variable(url, role)
    if "@" in address.netloc or address.query:  # the command line goes into records
        raise InputError(f"leave keys and queries out of the {role}'s address, and set {variable}")
    client_class = openai.OpenAI if variable == _OPENAI_KEY else _ThirdPartyClient
    return client_class(
        base_url=url if address.path.strip("/") else f"{url.rstrip('/')}/v1",
        api_key=read_key(variable) or "none",  # without one, the client would read OPENAI_API_KEY
        timeout=TIMEOUT,
        max_retries=RETRIES,
    )
