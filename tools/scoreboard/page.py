"""The page, in Markdown that both the book and a repository's own viewer can show."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ctg_study.shared.verdicts import FAILS, HOLDS, UNTOLD
from tools.scoreboard import linggen, markergen
from tools.scoreboard.claims import NOT_RUN, Claim

_ROOT = Path(__file__).parents[2]
PAGE = _ROOT / "book" / "scoreboard.md"


def _chapter(number: int) -> str:
    [notebook] = (_ROOT / "notebooks").glob(f"{number:02}_*.ipynb")
    return f"[Chapter {number}](../notebooks/{notebook.name})"


def _table(claims: Sequence[Claim]) -> str:
    counts = Counter(claim.verdict for claim in claims)
    tally = "; ".join(f"{verdict}, {counts[verdict]}" for verdict in (HOLDS, FAILS, UNTOLD, NOT_RUN))
    summary = f"The verdicts on {len(claims)} claims: {tally}."
    lines = [summary, "", "| Claim | Verdict | Evidence |", "|---|---|---|"]
    for claim in claims:
        verdict = f"**{claim.verdict}**" if claim.verdict in (HOLDS, FAILS) else claim.verdict
        evidence = "<br>".join(
            filter(None, [*map(str, claim.evidence if claim.is_listed else ()), claim.note])
        )
        lines.append(f"| {claim.text}. {_chapter(claim.chapter)} | {verdict} | {evidence} |")
    return "\n".join(lines)


def scoreboard() -> str:
    tables = {"markergen": _table(markergen.claims()), "linggen": _table(linggen.claims())}
    template = Path(__file__).with_name("template.md").read_text("utf-8")
    return template.format(landing=_chapter(4), steering=_chapter(12), **tables)
