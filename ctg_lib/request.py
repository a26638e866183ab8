"""What a user asks for: a prompt, a length and a style, checked when the request is made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ctg_lib import limits
from ctg_lib.errors import InputError, check_choice
from ctg_lib.text.attributes.names import COUNTS
from ctg_lib.text.attributes.style import check_style
from ctg_lib.text.counting import count, count_characters
from ctg_lib.text.language import characters_in_a_word, is_chinese
from ctg_lib.text.prose import phrases_in
from ctg_lib.text.targets import Target

EDITS = ("reword", "delete")
_ABOUT_AS_LONG = 15  # percent


@dataclass(frozen=True)
class Request:
    """One text to write or rewrite, for `Writer.write_many`. Bad values raise `InputError` at once.

    Args:
        prompt: What to write. With `rewrite`, it is the text to bring to length.
        words: The length in words: 60, "100-150", "50+-10%", "<100" or ">500". It may be left out if
            `chars` is given, or if a text is only rewritten to a style or an instruction.
        id: The item's name in a run record. It also gives the item its own seed, so that its text does not
            depend on its position in a batch. By default, items are numbered from 1.
        rewrite: Whether to rewrite `prompt` rather than answer it.
        style: Target values for attributes, such as `{"readability": 5}`.
        chars: A limit on characters with spaces, such as 280, or a range such as "200-280".
        instruction: For a rewrite, what to tell the model that rewords the sentences, such as "Be formal."
        keep: For a rewrite, phrases of the text that no edit may touch.
        edits: For a rewrite, "reword" to allow every kind of edit, or "delete" to allow only deletions.
    """

    prompt: str
    words: int | str | None = None
    id: str | None = None
    rewrite: bool = False
    style: Mapping[str, float] = field(default_factory=dict, hash=False, kw_only=True)
    chars: int | str | None = field(default=None, kw_only=True)
    instruction: str = field(default="", kw_only=True)
    keep: Sequence[str] = field(default=(), kw_only=True)
    edits: str = field(default="reword", kw_only=True)

    def __post_init__(self) -> None:
        self._check_prompt()
        self._check_editing_options()
        check_style(self.style, Target(1, None, 1))
        target, chars = self.target, self.character_target
        if chars:
            limits.check_limit(
                "the length", chars.low, limits.TARGET_CHARACTERS, "characters", "ask for parts"
            )
        limits.check_limit("the length", target.low, limits.TARGET_WORDS, "words", "ask for it in parts")
        if chars:
            self._check_room(target, chars)
        check_style(self.style, target)
        if self.style and is_chinese(self.prompt):
            raise InputError("the attributes are measured in English only: leave out the style")

    def _check_prompt(self) -> None:
        if not isinstance(self.prompt, str):
            raise InputError(f"the prompt must be text, not {type(self.prompt).__name__}")
        what = "the text" if self.rewrite else "the prompt"
        limits.check_limit(what, len(self.prompt), limits.PROMPT_CHARACTERS, "characters", "split it")
        if self.rewrite and not count(self.prompt):
            raise InputError("the text has no words: give one to rewrite")
        if not self.prompt.strip():
            raise InputError("the prompt is empty: say what to write about")
        try:
            self.prompt.encode()
        except UnicodeEncodeError:
            raise InputError(f"{what} has half a character, or bytes that are not UTF-8: retype it") from None

    def _check_editing_options(self) -> None:
        phrases = [self.keep] if isinstance(self.keep, str) else self.keep
        if not isinstance(phrases, list | tuple) or not all(
            isinstance(own, str) and own.strip() for own in phrases
        ):
            raise InputError(f"keep must be a list of phrases from the text, not {self.keep!r}")
        object.__setattr__(self, "keep", tuple(phrases))
        if not isinstance(self.instruction, str):
            raise InputError(f"the instruction must be text, not {type(self.instruction).__name__}")
        limits.check_limit(
            "the instruction",
            len(self.instruction),
            limits.INSTRUCTION_CHARACTERS,
            "characters",
            "shorten it",
        )
        check_choice("kind of edits", self.edits, EDITS)
        if self.has_editing_options and not self.rewrite:
            raise InputError(
                "an instruction, keep and edits are for a text to rewrite: give one, or leave them out"
            )
        if self.instruction and self.edits == "delete":
            raise InputError("deletions alone cannot follow an instruction: leave out one of the two")
        found = phrases_in(self.prompt, self.keep)
        for phrase in self.keep:
            if phrase not in found:
                raise InputError(f"{phrase!r} is to be kept, but is not in the text: check its spelling")

    @property
    def has_editing_options(self) -> bool:
        """Whether any option is set that only our editor can follow."""
        return bool(self.instruction or self.keep or self.edits != "reword")

    def _check_room(self, words: Target, chars: Target) -> None:
        """Raise if the targets cannot all be met, even by words of half or twice the usual size."""
        size = characters_in_a_word(self.prompt)
        if chars.high and words.low * size > 2 * chars.high + 4:
            raise InputError(f"{words} words cannot fit in {chars.high} characters: change one of them")
        if words.high and 2 * words.high * size < chars.low:
            raise InputError(f"{words} words cannot fill {chars.low} characters: change one of them")
        for name, value in self.style.items():
            if name in COUNTS and chars.high and value * (1 if name == "characters" else 2) > chars.high:
                raise InputError(
                    f"{name}={value:g} cannot fit in {chars.high} characters: change one of them"
                )

    @property
    def target(self) -> Target:
        """The target in words. If only characters are limited, it accepts any number of words."""
        words, chars = self.words, self.character_target
        if words is None and "total_words" in self.style:
            words = int(self.style["total_words"])
        if chars:
            return self._aimed_at(chars, None if words is None else Target.parse(words))
        if words is None and self.rewrite and (self.style or self.instruction):
            words = f"{count(self.prompt)}+-{_ABOUT_AS_LONG}%"
        if words is None:
            raise InputError("there is no length: give one in words, such as 60, or in characters")
        return Target.parse(words)

    def _aimed_at(self, chars: Target, words: Target | None) -> Target:
        """The target `words`, with its aim moved to a count at which `chars` is likely to be met too."""
        own = count(self.prompt) if self.rewrite else 0
        size = count_characters(self.prompt.strip()) / own if own else characters_in_a_word(self.prompt)
        aim = words.aim if words else own
        if not aim or not chars.accepts(round(aim * size)):
            aim = round(chars.aim / size)
        low, high = (words.low, words.high) if words else (1, None)
        return Target(low, high, max(min(aim, high or aim), low))

    @property
    def character_target(self) -> Target | None:
        """The target in characters, or None if there is none."""
        return None if self.chars is None else Target.parse_characters(self.chars)
