"""A server's reply, cut into the pieces that stand in for tokens."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import regex
from openai.types.chat.chat_completion_token_logprob import ChatCompletionTokenLogprob, TopLogprob

from ctg_lib.text.counting import UNSPACED

_PIECE = regex.compile(rf" ?(?:[{UNSPACED}]|(?:(?![{UNSPACED}])\w)+|\S)|\s")
_STOP = regex.compile(r"<[|｜].*[|｜]>|</s>|<eos>|<end_of_turn>")
_UNREPORTED = 8  # characters: servers leave out, or garble, a token that is part of a character

type _Token = ChatCompletionTokenLogprob | TopLogprob


class Piece(NamedTuple):
    """A `text` of None is the end of the answer."""

    text: str | None
    log_probs: Mapping[str | None, float]  # of itself, and of its rivals if the server told them


def split_pieces(text: str) -> list[str]:
    return _PIECE.findall(text)


def _certain(text: str | None) -> Piece:
    return Piece(text, {text: 0.0})


def _is_stop(token: _Token) -> bool:
    """vLLM shows a special token by its name. llama.cpp, which alone gives ids, shows it as nothing."""
    return (hasattr(token, "id") and not (token.token or token.bytes)) or bool(_STOP.fullmatch(token.token))


def _reported(token: ChatCompletionTokenLogprob) -> Piece:
    rivals: list[_Token] = [*reversed(token.top_logprobs or ()), token]
    log_probs = {
        None if _is_stop(rival) else rival.token: rival.logprob
        for rival in rivals
        if _is_stop(rival) or (rival.token and "\ufffd" not in rival.token)
    }
    return Piece(None if _is_stop(token) else token.token, log_probs)


def read_pieces(text: str, tokens: Sequence[ChatCompletionTokenLogprob], is_finished: bool) -> list[Piece]:
    """The pieces always spell `text`. They have probabilities wherever the reported `tokens` match it."""
    pieces = []
    for piece in map(_reported, tokens):
        if piece.text and piece.text in piece.log_probs:
            start = text.find(piece.text, 0, _UNREPORTED + len(piece.text))
            if start >= 0:
                pieces += [*map(_certain, split_pieces(text[:start])), piece]
                text = text[start + len(piece.text) :]
    pieces += map(_certain, split_pieces(text))
    if is_finished:
        pieces.append(_reported(tokens[-1]) if tokens and _is_stop(tokens[-1]) else _certain(None))
    return pieces


def after_gap(pieces: Sequence[Piece], gap: str) -> list[Piece]:
    """Without the opening space that repeats, or contradicts, a `gap` that is already written."""
    text = "".join(piece.text or "" for piece in pieces)
    extra = len(gap) if text.startswith(gap) else len(text) - len(text.lstrip())
    for place, (own, log_probs) in enumerate(pieces):
        if own is None or len(own) > extra:
            rest = {rival and rival.removeprefix((own or "")[:extra]): p for rival, p in log_probs.items()}
            return [Piece(own and own[extra:], rest), *pieces[place + 1 :]]
        extra -= len(own)
    return []
