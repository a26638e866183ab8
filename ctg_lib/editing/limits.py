"""Which texts the editor takes. This module loads no parser, so a refusal comes at once."""

from ctg_lib import limits
from ctg_lib.errors import InputError
from ctg_lib.text.counting import count
from ctg_lib.text.language import is_english


def is_editable(text: str) -> bool:
    """Whether `check_editable` passes a text."""
    return count(text) <= limits.EDITED_WORDS and is_english(text)


def check_editable(text: str) -> None:
    """Raise unless a text is in English, which alone the parser and the checks know, and is not too long."""
    limits.check_limit("the text", count(text), limits.EDITED_WORDS, "words", "edit it in parts")
    if not is_english(text):
        raise InputError(
            "only an English text can be edited safely: "
            "the method revise rewrites any language, but does not check the meaning"
        )
