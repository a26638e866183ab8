"""Length targets: exact, within a tolerance, a range, less than and more than."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from ctg_lib.errors import InputError

_FORMS = "60, 100-150, 50+-10%, <100, <=100 or >500"
_NUMBER = r"\s*(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?:[.,]00?)?\s*"
_OPEN_MARGIN = 0.1
_DATE = re.compile(r"\d+-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d+|\d+([-/.])\d+\1\d+(?: 00:00:00)?")
_NO_DATES = "a spreadsheet has taken the range for a date, so type it as in 10 to 20"


@dataclass(frozen=True)
class Target:
    """The lengths that a request accepts.

    Attributes:
        low: The lowest accepted count.
        high: The highest accepted count, or None if there is no limit.
        aim: The count that a method steers to.
    """

    low: int
    high: int | None
    aim: int

    @classmethod
    def parse(cls, words: "int | str | Target", unit: str = "words") -> "Target":
        """Read a length such as 60, "100-150", "50+-10%", "<100" or ">=500". `unit` names it in an error."""
        if isinstance(words, Target):
            return words
        target = cls._read(str(words).lower().strip().removesuffix(unit))
        if target is None or target.aim < 1 or not target.accepts(target.aim):
            fix = (
                _NO_DATES if _DATE.fullmatch(str(words)) else f"give whole numbers from 1 up, as in {_FORMS}"
            )
            raise InputError(f"cannot write {words!r} {unit}: {fix}")
        return target

    @classmethod
    def parse_characters(cls, chars: int | str) -> "Target":
        """As `parse`, except that a lone number is a limit. An exact count is a range, as in 280-280."""
        target = cls.parse(chars, "characters")
        is_limit = re.fullmatch(rf"{_NUMBER}(?:characters\s*)?", str(chars).lower())
        return cls.parse(f"<{target.aim + 1}") if is_limit else target

    @classmethod
    def _read(cls, text: str) -> "Target | None":
        def numbers(pattern: str) -> list[int]:
            match = re.fullmatch(pattern, text)
            return [int(group.replace(",", "")) for group in match.groups()] if match else []

        if n := numbers(_NUMBER):
            return cls(n[0], n[0], n[0])
        if n := numbers(rf"{_NUMBER}(?:-|–|—|to){_NUMBER}"):
            return cls(max(n[0], 1), n[1], (n[0] + n[1] + 1) // 2)
        if n := numbers(rf"{_NUMBER}(?:±|\+/?-){_NUMBER}%?\s*"):
            slack = math.floor(Fraction(n[0] * n[1], 100)) if "%" in text else n[1]
            return cls(max(n[0] - slack, 1), n[0] + slack, n[0])
        if n := numbers(rf"<{_NUMBER}"):
            return cls(1, n[0] - 1, n[0] - math.ceil(n[0] * _OPEN_MARGIN))
        if n := numbers(rf">{_NUMBER}"):
            return cls(n[0] + 1, None, n[0] + max(math.ceil(n[0] * _OPEN_MARGIN), 1))
        if n := numbers(rf"(?:<=|≤){_NUMBER}"):
            return cls._read(f"<{n[0] + 1}")
        if n := numbers(rf"(?:>=|≥){_NUMBER}"):
            return cls._read(f">{max(n[0] - 1, 0)}")
        return None

    @property
    def accepts_any(self) -> bool:
        """Whether every count meets it, as for the words of a request that limits only characters."""
        return (self.low, self.high) == (1, None)

    def as_characters(self) -> str:
        """Return the target as a string that `parse_characters` reads back."""
        return f"{self.low}-{self.high}" if self.low == self.high else str(self)

    def miss(self, words: int) -> int:
        """How many words lie between `words` and the nearest accepted count."""
        return max(self.low - words, 0 if self.high is None else words - self.high, 0)

    def accepts(self, words: int) -> bool:
        """Whether that count meets the target."""
        return self.miss(words) == 0

    def error(self, words: int) -> float:
        """The paper's E (eq. 6) as a fraction. Inside a range it is 0."""
        return self.miss(words) / self.aim

    def phrase(self, chinese: bool = False) -> str:
        """The target as a prompt states it."""
        low, high = self.low, self.high
        if self.accepts_any:
            return f"大约{self.aim}字" if chinese else f"about {self.aim} words"
        if high is None:
            return f"多于{low - 1}字" if chinese else f"more than {low - 1} words"
        if low == high:
            return f"正好{low}字" if chinese else f"exactly {low} word{'s' * (low != 1)}"
        if low == 1:
            return f"少于{high + 1}字" if chinese else f"fewer than {high + 1} words"
        return f"{low}到{high}字" if chinese else f"between {low} and {high} words"

    def __str__(self) -> str:
        if self.high is None:
            return f">{self.low - 1}"
        if self.low == self.high:
            return str(self.low)
        return f"<{self.high + 1}" if self.low == 1 else f"{self.low}-{self.high}"
