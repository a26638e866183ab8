import re
from pathlib import Path

import ctg_lib


def test_every_public_name_resolves():
    assert [getattr(ctg_lib, name).__name__ for name in ctg_lib.__all__] == ctg_lib.__all__


def test_the_reference_has_exactly_those_names():
    page = (Path(__file__).parents[1] / "book" / "reference" / "api.md").read_text("utf-8")
    assert sorted(re.findall(r"\.\. auto\w+:: (\w+)", page)) == sorted(ctg_lib.__all__)
