"""Guessing the next tokens from an earlier stretch that began the same way (prompt lookup).

A rewrite copies its draft, and a small model repeats itself. Reading a few guesses in one pass costs little
more than reading one token. Every token is still drawn as before, so a guess changes only the time.
"""

from ctg_lib.decoding.cache import Context

_NGRAM_SIZE, _MAX_PROPOSED = 3, 10


class PromptLookup:
    """For one text, as it grows."""

    def __init__(self) -> None:
        self._known: Context | None = None
        self._tokens: list[int] = []
        self._followers: dict[tuple[int, ...], int] = {}  # the place of the token after each key

    def propose(self, context: Context, context_length: int) -> list[Context]:
        """Ever longer guesses. The further back the likeness goes, the more there are."""
        self._catch_up(context)
        tokens = self._tokens
        index = self._followers.get(tuple(tokens[-_NGRAM_SIZE:]))
        if index is None:
            return []
        proposed: list[Context] = []
        for step in range(min(_MAX_PROPOSED, context_length - context.length, index - _NGRAM_SIZE + 1)):
            if tokens[index - _NGRAM_SIZE - step] != tokens[-_NGRAM_SIZE - step]:
                break
            context = context.extend([tokens[index + step % (len(tokens) - index)]])  # a loop goes round
            proposed.append(context)
        return proposed

    def _catch_up(self, context: Context) -> None:
        new: list[int] = []
        prefix: Context | None = context
        while prefix and prefix is not self._known:
            new.append(prefix.token)
            prefix = prefix.parent
        if prefix is None:  # the text was rewound, or is new
            self._tokens, self._followers = [], {}
        for token in reversed(new):
            if len(self._tokens) >= _NGRAM_SIZE:
                self._followers[tuple(self._tokens[-_NGRAM_SIZE:])] = len(self._tokens)
            self._tokens.append(token)
        self._known = context
