"""What a user asks for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ctg_lib import limits
from ctg_lib.errors import InputError
from ctg_lib.steering.style import check_style
from ctg_lib.text.counting import count
from ctg_lib.text.language import characters_in_a_word, is_chinese
from ctg_lib.text.targets import Target

_ABOUT_AS_LONG = 15  # percent


@dataclass(frozen=True)
class Request:
    """A prompt and its length. In a batch, the `id` names the item in records and gives it its own seed.

    With `rewrite`, the prompt is not answered: it is the text to bring to that length.
    `style` holds targets for any of the 40 attributes, and `chars` a limit on characters, spaces included.
    """

    prompt: str
    words: int | str | None = None
    id: str | None = None
    rewrite: bool = False
    style: Mapping[str, float] = field(default_factory=dict, hash=False, kw_only=True)
    chars: int | str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        self._check_prompt()
        check_style(self.style, Target(1, None, 1))
        target, chars = self.target, self.character_target
        if chars:
            limits.check_limit(
                "the length", chars.low, limits.TARGET_CHARACTERS, "characters", "ask for parts"
            )
        limits.check_limit("the length", target.low, limits.TARGET_WORDS, "words", "ask for it in parts")
        if chars and chars.high and target.low * characters_in_a_word(self.prompt) > 2 * chars.high + 4:
            raise InputError(f"{target} words cannot fit in {chars.high} characters: change one of them")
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

    @property
    def target(self) -> Target:
        """In words. Beside a target in characters alone, any number will do."""
        if self.words is not None:
            return Target.parse(self.words)
        if "total_words" in self.style:
            return Target.parse(self.style["total_words"])  # type: ignore[arg-type]
        if chars := self.character_target:
            return Target(1, None, max(round(chars.aim / characters_in_a_word(self.prompt)), 1))
        if self.rewrite and self.style:
            return Target.parse(f"{count(self.prompt)}+-{_ABOUT_AS_LONG}%")
        raise InputError("there is no length: give one in words, such as 60, or in characters")

    @property
    def character_target(self) -> Target | None:
        return None if self.chars is None else Target.parse_characters(self.chars)
