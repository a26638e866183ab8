"""How much input is taken. Each limit is far above real use, and stops a mistake from filling memory."""

from ctg_lib.errors import InputError

TARGET_WORDS = 50_000
TARGET_CHARACTERS = 300_000
PROMPT_CHARACTERS = 1_000_000
INSTRUCTION_CHARACTERS = 2_000
ALTERNATIVES = 20
EDITED_WORDS = 10_000
REQUESTS = 100_000  # in one file
TEXTS = 10_000_000  # of a corpus that is held in memory
ROW_CHARACTERS = 20_000_000  # also of a line, and of a file that is one text
UNPACKED_BYTES = 500_000_000  # of a .json or .xlsx file, which cannot be streamed


def check_limit(what: str, size: int, limit: int, unit: str, fix: str) -> None:
    """Raise if `size` is over `limit`. The message ends with `fix`, which says what to do."""
    if size > limit:
        raise InputError(f"{what} is over the limit of {limit:,} {unit}: {fix}")
