"""Splits a server's reply into pieces: strings that stand in for the tokens of its hidden tokenizer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import regex
from openai.types.chat.chat_completion_token_logprob import ChatCompletionTokenLogprob, TopLogprob

from ctg_lib.text.counting import UNSPACED

_PIECE = regex.compile(rf" ?(?:[{UNSPACED}]|(?:(?![{UNSPACED}])\w)+|\S)|\s")
# Special tokens by shape: <|im_end|>, Gemma 4's <turn|> and <|turn>, EXAONE's [|endofturn|], and others.
_STOP = regex.compile(
    r"<[|｜].*[|｜]>|<\w+\|>|<\|\w+>|\[\|\w+\|\]|</s>|<(?:\w+:)?eos>|<(?:start|end)_of_\w+>"
)
# Servers omit or garble a token that is only part of a character, so the next one is sought this far on.
_MAX_SKIPPED_CHARACTERS = 8

type _Token = ChatCompletionTokenLogprob | TopLogprob


class Piece(NamedTuple):
    """One token of a reply, as a string.

    Attributes:
        text: The token's text, or None for the stop token.
        log_probs: The log-probability of this token and of the top alternatives to it, by their text.
    """

    text: str | None
    log_probs: Mapping[str | None, float]


def split_pieces(text: str) -> list[str]:
    """Split a text into words, punctuation marks and white space, which approximate its tokens."""
    return _PIECE.findall(text)


def _unscored(text: str | None) -> Piece:
    """A piece for which the server gave no log-probabilities. It is taken to have probability 1."""
    return Piece(text, {text: 0.0})


def _is_stop(token: _Token) -> bool:
    """Whether a token ends the answer.

    vLLM shows a special token by its name. llama.cpp, which alone gives ids, shows it as an empty string.
    """
    return (hasattr(token, "id") and not (token.token or token.bytes)) or bool(_STOP.fullmatch(token.token))


def _scored(token: ChatCompletionTokenLogprob) -> Piece:
    """The piece for a sampled token, with its top log-probabilities. Parts of characters are left out."""
    candidates: list[_Token] = [*reversed(token.top_logprobs or ()), token]
    log_probs = {
        None if _is_stop(candidate) else candidate.token: candidate.logprob
        for candidate in candidates
        if _is_stop(candidate) or (candidate.token and "\ufffd" not in candidate.token)
    }
    return Piece(None if _is_stop(token) else token.token, log_probs)


def align_pieces(text: str, tokens: Sequence[ChatCompletionTokenLogprob], is_finished: bool) -> list[Piece]:
    """Split a reply into pieces that join up to exactly its text.

    Args:
        text: The text of the reply.
        tokens: The server's log-probabilities, which the pieces get wherever these tokens match the text.
        is_finished: Whether the model ended its answer, so that the last piece is the stop token.
    """
    pieces = []
    for piece in map(_scored, tokens):
        if piece.text and piece.text in piece.log_probs:
            start = text.find(piece.text, 0, _MAX_SKIPPED_CHARACTERS + len(piece.text))
            if start >= 0:
                pieces += [*map(_unscored, split_pieces(text[:start])), piece]
                text = text[start + len(piece.text) :]
    pieces += map(_unscored, split_pieces(text))
    if is_finished:
        pieces.append(_scored(tokens[-1]) if tokens and _is_stop(tokens[-1]) else _unscored(None))
    return pieces


def drop_leading_space(pieces: Sequence[Piece], written_space: str) -> list[Piece]:
    """Remove the white space at the start of a continuation that repeats or contradicts `written_space`."""
    text = "".join(piece.text or "" for piece in pieces)
    to_drop = len(written_space) if text.startswith(written_space) else len(text) - len(text.lstrip())
    for index, piece in enumerate(pieces):
        if piece.text is None or len(piece.text) > to_drop:
            dropped = (piece.text or "")[:to_drop]
            log_probs = {token and token.removeprefix(dropped): p for token, p in piece.log_probs.items()}
            return [Piece(piece.text and piece.text[to_drop:], log_probs), *pieces[index + 1 :]]
        to_drop -= len(piece.text)
    return []
