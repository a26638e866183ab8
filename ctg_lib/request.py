"""What a user asks for: a prompt, a length and a style, checked when the request is made."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import product
from typing import Any

from ctg_lib import limits
from ctg_lib.errors import InputError, check_choice, check_whole
from ctg_lib.text.attributes.names import COUNTS
from ctg_lib.text.attributes.style import check_style
from ctg_lib.text.counting import count, count_characters, split_words
from ctg_lib.text.language import characters_in_a_word, is_chinese
from ctg_lib.text.phrases import has_phrase
from ctg_lib.text.prose import phrases_in
from ctg_lib.text.targets import Target

EDITS = ("reword", "delete")
WRITING_OPTIONS = ("include", "exclude", "system", "source", "alternatives")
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
        include: Phrases that a new text must have, as whole words and in any case.
        exclude: Phrases that it must not have.
        system: A system prompt, such as "You write for a bakery."
        source: Material to write from. The text takes its names and numbers from it.
        alternatives: How many different texts to write.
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
    include: Sequence[str] = field(default=(), kw_only=True)
    exclude: Sequence[str] = field(default=(), kw_only=True)
    system: str = field(default="", kw_only=True)
    source: str = field(default="", kw_only=True)
    alternatives: int = field(default=1, kw_only=True)

    def __post_init__(self) -> None:
        self._check_prompt()
        self._check_editing_options()
        self._check_writing_options()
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
        self._check_phrases_fit(target, chars)
        if self.style and is_chinese(self.prompt):
            raise InputError("the attributes are measured in English only: leave out the style")

    def _check_prompt(self) -> None:
        _check_text(
            "the text" if self.rewrite else "the prompt", self.prompt, limits.PROMPT_CHARACTERS, "split it"
        )
        if self.rewrite and not count(self.prompt):
            raise InputError("the text has no words: give one to rewrite")
        if not self.prompt.strip():
            raise InputError("the prompt is empty: say what to write about")

    def _check_phrases(self, name: str) -> None:
        """Check a field that holds phrases, or one phrase, and store it as a tuple."""
        given = getattr(self, name)
        phrases = [given] if isinstance(given, str) else given
        if not isinstance(phrases, list | tuple) or not all(
            isinstance(own, str) and own.strip() for own in phrases
        ):
            raise InputError(f"{name} must be a list of phrases, none of them empty, not {given!r}")
        object.__setattr__(self, name, tuple(phrases))

    def _check_editing_options(self) -> None:
        self._check_phrases("keep")
        _check_text("the instruction", self.instruction, limits.INSTRUCTION_CHARACTERS, "shorten it")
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

    def _check_writing_options(self) -> None:
        for name in ("include", "exclude"):
            self._check_phrases(name)
            phrases = tuple(dict.fromkeys(" ".join(phrase.split()) for phrase in getattr(self, name)))
            _check_text(name, "".join(phrases), limits.INSTRUCTION_CHARACTERS, "give fewer phrases")
            object.__setattr__(self, name, phrases)
        _check_text("the system prompt", self.system, limits.PROMPT_CHARACTERS, "shorten it")
        _check_text("the source", self.source, limits.PROMPT_CHARACTERS, "shorten it")
        check_whole("alternatives", self.alternatives)
        limits.check_limit(
            "the request", self.alternatives, limits.ALTERNATIVES, "alternatives", "ask for fewer"
        )
        if self.rewrite and self.writing_options:
            raise InputError(
                f"{next(iter(self.writing_options))} is for a new text, not a rewrite: leave it out"
            )
        for wanted, banned in product(self.include, self.exclude):
            if has_phrase(wanted, banned):
                raise InputError(f"{wanted!r} is required, but {banned!r} is banned: leave out one of them")

    def _check_phrases_fit(self, words: Target, chars: Target | None) -> None:
        """Raise if the required phrases are longer than the text. A word that they share counts once."""
        needed = Counter[str]()
        for phrase in self.include:
            needed |= Counter(word.casefold() for word in split_words(phrase))
        if words.high and needed.total() > words.high:
            raise InputError(f"the required phrases cannot fit in {words} words: change one of them")
        if chars and chars.high and count_characters("".join(needed.elements())) > chars.high:
            raise InputError(
                f"the required phrases cannot fit in {chars.high} characters: change one of them"
            )

    @property
    def writing_options(self) -> dict[str, Any]:
        """Those options of a new text that are set, by name."""
        return {
            own.name: getattr(self, own.name)
            for own in fields(self)
            if own.name in WRITING_OPTIONS and getattr(self, own.name) != own.default
        }

    @property
    def message(self) -> str:
        """What the model is asked: the prompt, after any source."""
        return f"{self.source.strip()}\n\n{self.prompt}" if self.source.strip() else self.prompt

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


def _check_text(what: str, text: object, limit: int, fix: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"{what} must be text, not {type(text).__name__}")
    limits.check_limit(what, len(text), limit, "characters", fix)
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} has half a character, or bytes that are not UTF-8: retype it") from None
