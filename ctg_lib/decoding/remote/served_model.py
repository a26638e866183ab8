"""A server, made to look like a model that gives one token at a time, so that every method runs on it.

The server samples a stretch ahead, and the stretch is handed out piece by piece. Once a method leaves it,
for a marker or another fork, the server is asked again from there.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ctg_lib.decoding.backend import Backend
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.remote.pieces import Piece, split_pieces
from ctg_lib.decoding.sampler import Sampler

_STOP, _TURN = 0, 1
_SHORTEST, _LONGEST = 16, 256  # tokens in a stretch: it doubles while none is wasted


class Ask(NamedTuple):
    turns: Sequence[str]
    begun: str  # the answer so far
    sampler: Sampler
    tokens: int
    seed: int


class _Stretch(NamedTuple):
    pieces: Sequence[Piece]
    sampler: Sampler
    tokens: int


class _Row(np.ndarray):
    """Log-probabilities, with the token that the server drew from them."""

    drawn: int
    sampler: Sampler | None  # by which it drew; None if it told of no other token


class ServedModel(Backend):
    """For one request. Its vocabulary is the pieces that it has met."""

    can_score_text = False

    def __init__(self, sample: Callable[[Sequence[Ask]], list[list[Piece]]], seed: int) -> None:
        self.context_length, self.stop_tokens, self.special_tokens = sys.maxsize, [_STOP], {_STOP, _TURN}
        self._sample, self._seeds = sample, random.Random(seed)
        self._sampler = Sampler()  # the one last drawn with, which the next draw will most likely use
        self._texts = ["", ""]
        self._tokens: dict[str | None, int] = {None: _STOP}
        self._ahead: WeakKeyDictionary[Context | None, defaultdict[int, list[_Stretch]]] = WeakKeyDictionary()

    def predict(self, contexts: Sequence[Context]) -> np.ndarray:
        stretches = [self._take_stretch(context) for context in contexts]
        asks = {i: self._ask(contexts[i], own.tokens) for i, own in enumerate(stretches) if not own.pieces}
        for (i, ask), pieces in zip(asks.items(), self._sample(list(asks.values())), strict=True):
            # An empty piece moves a silent answer on towards its token ceiling.
            stretches[i] = _Stretch(pieces or [Piece("", {"": 0.0})] * ask.tokens, ask.sampler, ask.tokens)
        rows = np.empty(len(contexts), dtype=object)
        for i, (context, stretch) in enumerate(zip(contexts, stretches, strict=True)):
            rows[i] = self._row(stretch)
            rest = stretch._replace(pieces=stretch.pieces[1:])
            self._ahead.setdefault(context, defaultdict(list))[rows[i].drawn].append(rest)
        return rows

    def draw(
        self, sampler: Sampler, log_probs: np.ndarray, rng: random.Random, banned: Collection[int]
    ) -> int:
        """The server's own draw if it will do, and otherwise one of the rivals that it told of."""
        assert isinstance(log_probs, _Row)
        self._sampler = sampler
        has_choice = any(token not in banned for token in np.flatnonzero(np.isfinite(log_probs)))
        if not has_choice or (log_probs.drawn not in banned and log_probs.sampler in (sampler, None)):
            return log_probs.drawn
        return super().draw(sampler, np.asarray(log_probs), rng, banned)

    def encode(self, text: str) -> list[int]:
        return list(map(self._token, split_pieces(text)))

    def decode(self, tokens: Sequence[int]) -> str:
        return "".join(self._texts[token] for token in tokens)

    def encode_chat(self, turns: Sequence[str]) -> list[int]:
        return [token for turn in turns for token in (*self.encode(turn), _TURN)]

    def _token(self, text: str | None) -> int:
        if text not in self._tokens:
            self._tokens[text] = len(self._texts)
            self._texts.append(str(text))
        return self._tokens[text]

    def _take_stretch(self, context: Context) -> _Stretch:
        """Each is handed to one fork only, so that forks differ."""
        waiting = context.parent in self._ahead and self._ahead[context.parent][context.token]
        return waiting.pop() if waiting else _Stretch((), self._sampler, _SHORTEST // 2)

    def _ask(self, context: Context, tokens_before: int) -> Ask:
        turns: list[list[int]] = [[]]
        for prefix in context.lineage():
            if prefix.token == _TURN:
                turns.append([])
            else:
                turns[-1].append(prefix.token)
        *chat, begun = map(self.decode, turns)
        return Ask(chat, begun, self._sampler, min(2 * tokens_before, _LONGEST), self._seeds.getrandbits(31))

    def _row(self, stretch: _Stretch) -> _Row:
        text, log_probs = stretch.pieces[0]
        tokens = list(map(self._token, log_probs))
        row = np.full(len(self._texts), -np.inf).view(_Row)
        row[tokens] = list(log_probs.values())
        row.drawn, row.sampler = self._token(text), stretch.sampler if len(tokens) > 1 else None
        return row
