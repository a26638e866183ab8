"""Presents a server as a model that predicts one token at a time, so that every method can run on it.

The server samples a chunk of tokens ahead, and `predict` hands that chunk out one token at a time. When a
method departs from the chunk, to insert a marker or to start another fork, a new one is requested from there.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ctg_lib.decoding.backend import Backend, SystemPrompt
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.remote.pieces import Piece, split_pieces
from ctg_lib.decoding.sampler import Sampler

_STOP, _END_OF_TURN, _SYSTEM = 0, 1, 2  # token ids
# A chunk is twice as long as the last one if all of that was used.
_MIN_CHUNK_TOKENS, _MAX_CHUNK_TOKENS = 16, 256


class CompletionRequest(NamedTuple):
    """A request for the next tokens of an answer.

    Attributes:
        turns: The chat, from the user's first message to the user's last.
        prefill: The answer so far, which the server is to continue.
        sampler: The sampling parameters.
        max_tokens: How many tokens to sample at most.
        seed: The seed for the server's sampling.
    """

    turns: Sequence[str]
    prefill: str
    sampler: Sampler
    max_tokens: int
    seed: int


class _Chunk(NamedTuple):
    """The unused pieces of a reply, and the parameters with which they were requested."""

    pieces: Sequence[Piece]
    sampler: Sampler
    max_tokens: int


class _LogProbs(np.ndarray):
    """Log-probabilities of the next token, together with the token that the server sampled from them."""

    sampled: int
    sampler: Sampler | None  # that the server used, or None if it reported no alternatives


class ServedModel(Backend):
    """The back end for one text at a server. Its vocabulary grows with the pieces that it meets.

    Args:
        sample: Sends requests to the server, and returns the pieces of each reply.
        seed: The seed from which each request's own seed is drawn.
    """

    can_score_text = False

    def __init__(self, sample: Callable[[Sequence[CompletionRequest]], list[list[Piece]]], seed: int) -> None:
        self.context_length = sys.maxsize
        self.stop_tokens, self.special_tokens = [_STOP], {_STOP, _END_OF_TURN, _SYSTEM}
        self._sample, self._seeds = sample, random.Random(seed)
        self._last_sampler = Sampler()  # the next draw will most likely use it too
        self._id_to_text = ["", "", ""]
        self._text_to_id: dict[str | None, int] = {None: _STOP}
        # For a context and the token after it, the chunks that go on from there.
        self._unused: WeakKeyDictionary[Context | None, defaultdict[int, list[_Chunk]]] = WeakKeyDictionary()

    def predict(self, contexts: Sequence[Context]) -> np.ndarray:
        """The next token's log-probabilities for each context, from an unused chunk or a new request."""
        chunks = [self._pop_chunk(context) for context in contexts]
        requests = {
            i: self._request(contexts[i], chunk.max_tokens)
            for i, chunk in enumerate(chunks)
            if not chunk.pieces
        }
        for (i, request), pieces in zip(requests.items(), self._sample(list(requests.values())), strict=True):
            # Empty pieces move an answer that neither grows nor stops on towards its token limit.
            filler = [Piece("", {"": 0.0})] * request.max_tokens
            chunks[i] = _Chunk(pieces or filler, request.sampler, request.max_tokens)
        rows = np.empty(len(contexts), dtype=object)
        for i, (context, chunk) in enumerate(zip(contexts, chunks, strict=True)):
            rows[i] = self._first_log_probs(chunk)
            rest = chunk._replace(pieces=chunk.pieces[1:])
            self._unused.setdefault(context, defaultdict(list))[rows[i].sampled].append(rest)
        return rows

    def draw(
        self, sampler: Sampler, log_probs: np.ndarray, rng: random.Random, banned: Collection[int]
    ) -> int:
        """The token that the server sampled, or a new draw from its top log-probabilities.

        A new draw is needed if the server's token is banned, or was sampled with other parameters.
        """
        assert isinstance(log_probs, _LogProbs)
        self._last_sampler = sampler
        has_choice = any(token not in banned for token in np.flatnonzero(np.isfinite(log_probs)))
        if not has_choice or (log_probs.sampled not in banned and log_probs.sampler in (sampler, None)):
            return log_probs.sampled
        return super().draw(sampler, np.asarray(log_probs), rng, banned)

    def encode(self, text: str) -> list[int]:
        return list(map(self._token_id, split_pieces(text)))

    def decode(self, tokens: Sequence[int]) -> str:
        return "".join(self._id_to_text[token] for token in tokens)

    def encode_chat(self, turns: Sequence[str]) -> list[int]:
        tokens = [token for turn in turns for token in (*self.encode(turn), _END_OF_TURN)]
        return [_SYSTEM] * isinstance(turns[0], SystemPrompt) + tokens

    def _token_id(self, text: str | None) -> int:
        """The id of a piece, which is added to the vocabulary if it is new."""
        if text not in self._text_to_id:
            self._text_to_id[text] = len(self._id_to_text)
            self._id_to_text.append(str(text))
        return self._text_to_id[text]

    def _pop_chunk(self, context: Context) -> _Chunk:
        """Take a chunk that continues the context, or an empty one. No two forks get the same chunk."""
        chunks = context.parent in self._unused and self._unused[context.parent][context.token]
        return chunks.pop() if chunks else _Chunk((), self._last_sampler, _MIN_CHUNK_TOKENS // 2)

    def _request(self, context: Context, last_max_tokens: int) -> CompletionRequest:
        """Turn a context's tokens back into a chat and the answer so far."""
        turns: list[list[int]] = [[]]
        for prefix in context.lineage():
            if prefix.token == _END_OF_TURN:
                turns.append([])
            else:
                turns[-1].append(prefix.token)
        *chat, prefill = (
            SystemPrompt(self.decode(turn)) if _SYSTEM in turn[:1] else self.decode(turn) for turn in turns
        )
        max_tokens = min(2 * last_max_tokens, _MAX_CHUNK_TOKENS)
        return CompletionRequest(chat, prefill, self._last_sampler, max_tokens, self._seeds.getrandbits(31))

    def _first_log_probs(self, chunk: _Chunk) -> _LogProbs:
        """The log-probabilities at a chunk's first piece. Tokens that were not reported get -inf."""
        text, log_probs = chunk.pieces[0]
        tokens = list(map(self._token_id, log_probs))
        row = np.full(len(self._id_to_text), -np.inf).view(_LogProbs)
        row[tokens] = list(log_probs.values())
        row.sampled, row.sampler = self._token_id(text), chunk.sampler if len(tokens) > 1 else None
        return row
