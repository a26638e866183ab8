"""Separates a reasoning model's thoughts from its answer, for servers that send both as one text."""

import re

_TAGS = (("<think>", "</think>"), ("[THINK]", "[/THINK]"), ("<|channel>thought", "<channel|>"))
# A block at the start, which may be cut off.
_BLOCKS = [rf"\s*{re.escape(start)}(.*?)(?:{re.escape(end)}|\Z)" for start, end in _TAGS]
# Some chat templates put the opening tag in the prompt, so the reply has only the closing one.
_OPENED_BY_TEMPLATE = r"((?:(?!<think>).)*?)(?:^</think>|</think>(?=\n))"
_THOUGHTS = re.compile(rf"(?:{'|'.join([*_BLOCKS, _OPENED_BY_TEMPLATE])})\n{{0,2}}", re.DOTALL | re.MULTILINE)


def split_thoughts(content: str) -> tuple[str, str]:
    """The thoughts at the start of a reply, and the answer after them. Either may be empty."""
    match = _THOUGHTS.match(content)
    return ("".join(match.groups("")).strip(), content[match.end() :]) if match else ("", content)
