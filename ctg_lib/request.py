"""What a user asks for."""

from dataclasses import dataclass

from ctg_lib.errors import InputError
from ctg_lib.text.counting import count
from ctg_lib.text.targets import Target


@dataclass(frozen=True)
class Request:
    """A prompt and its length. In a batch, the `id` names the item in records and gives it its own seed.

    With `rewrite`, the prompt is not answered: it is the text to bring to that length.
    """

    prompt: str
    words: int | str
    id: str | None = None
    rewrite: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.prompt, str):
            raise InputError(f"the prompt must be text, not {type(self.prompt).__name__}")
        if self.rewrite and not count(self.prompt):
            raise InputError("the text has no words: give one to rewrite")
        if not self.prompt.strip():
            raise InputError("the prompt is empty: say what to write about")
        Target.parse(self.words)

    @property
    def target(self) -> Target:
        return Target.parse(self.words)
