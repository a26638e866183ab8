"""Text files and standard input. This is the one place where a user's bytes are decoded."""

import io
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from ctg_lib import limits
from ctg_lib.errors import InputError

_ENCODING_FIX = "save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16"


def read_lines(source: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines of a file, or of standard input for "-", without byte-order marks."""
    encoding = encoding or "UTF-8"
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as file:
            text = io.TextIOWrapper(file, encoding)
            try:
                for line in iter(partial(text.readline, limits.ROW_CHARACTERS + 1), ""):
                    limits.check_limit(
                        f"a line of {source}", len(line), limits.ROW_CHARACTERS, "characters", "split it"
                    )
                    if "\0" in line:
                        raise InputError(f"{source} has a NUL character, as UTF-16 does: {_ENCODING_FIX}")
                    yield line.removeprefix("\ufeff")  # joined files have one in the middle too
            finally:
                text.detach()  # or it would close standard input
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}; check the path") from None
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}: name one such as cp1252 or utf-16") from None
    except UnicodeError:
        raise InputError(f"{source} is not {encoding} text: {_ENCODING_FIX}") from None
