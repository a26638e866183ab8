import re
from pathlib import Path

from pybtex.database import parse_file

ROOT = Path(__file__).parents[2]
ENTRIES = parse_file(ROOT / "book" / "references.bib").entries


def test_every_reference_has_a_link():
    links = ("url", "eprint", "doi")
    assert [key for key, entry in ENTRIES.items() if not any(link in entry.fields for link in links)] == []


def test_every_reference_is_cited_since_only_those_are_listed():
    pages = [*(ROOT / "book").rglob("*.md"), *(ROOT / "notebooks").glob("*.md")]
    cited = re.findall(r"\{cite:\w+\}`([^`]+)`", "".join(page.read_text("utf-8") for page in pages))
    assert {key.strip() for keys in cited for key in keys.split(",")} == set(ENTRIES)
