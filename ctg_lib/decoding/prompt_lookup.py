"""Prompt-lookup decoding: proposing the next tokens from an earlier run of tokens that began the same way.

A rewrite copies its draft, and a small model repeats itself. Scoring a few proposed tokens in one pass costs
little more than scoring one. Every token is still sampled as before, so a proposal changes only the time.
"""

from ctg_lib.decoding.cache import Context

_NGRAM_SIZE, _MAX_PROPOSED = 3, 10


class PromptLookup:
    """An index of the n-grams of one growing context."""

    def __init__(self) -> None:
        self._known: Context | None = None
        self._tokens: list[int] = []
        self._followers: dict[tuple[int, ...], int] = {}  # the index of the token after each n-gram

    def propose(self, context: Context, context_length: int) -> list[Context]:
        """The context extended by one proposed token, by two, and so on. A longer match proposes more."""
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
        """Index the tokens that were added since the last call."""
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
