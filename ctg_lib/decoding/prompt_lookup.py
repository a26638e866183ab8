"""Guessing the next tokens from an earlier stretch that began the same way (prompt lookup).

A rewrite copies its draft, and a small model repeats itself. Reading a few guesses in one pass costs little
more than reading one token. Every token is still drawn as before, so a guess changes only the time.
"""

from ctg_lib.decoding.cache import Context

_KEY, _MOST_GUESSES = 3, 10


class PromptLookup:
    """For one text, as it grows."""

    def __init__(self) -> None:
        self._known: Context | None = None
        self._tokens: list[int] = []
        self._followers: dict[tuple[int, ...], int] = {}  # the place of the token after each key

    def after(self, context: Context, context_length: int) -> list[Context]:
        """Ever longer guesses. The further back the likeness goes, the more there are."""
        self._catch_up(context)
        tokens = self._tokens
        place = self._followers.get(tuple(tokens[-_KEY:]))
        if place is None:
            return []
        guesses: list[Context] = []
        for step in range(min(_MOST_GUESSES, context_length - context.length, place - _KEY + 1)):
            if tokens[place - _KEY - step] != tokens[-_KEY - step]:
                break
            context = context.extend([tokens[place + step % (len(tokens) - place)]])  # a loop goes round
            guesses.append(context)
        return guesses

    def _catch_up(self, context: Context) -> None:
        new: list[int] = []
        prefix: Context | None = context
        while prefix and prefix is not self._known:
            new.append(prefix.token)
            prefix = prefix.parent
        if prefix is None:  # the text was rewound, or is new
            self._tokens, self._followers = [], {}
        for token in reversed(new):
            if len(self._tokens) >= _KEY:
                self._followers[tuple(self._tokens[-_KEY:])] = len(self._tokens)
            self._tokens.append(token)
        self._known = context
