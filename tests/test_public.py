import inspect
import re
from pathlib import Path

import ctg_lib
from tests.models import Scripted

REFERENCE = (Path(__file__).parents[1] / "book" / "reference" / "api.md").read_text("utf-8")


def test_every_public_name_resolves():
    assert [getattr(ctg_lib, name).__name__ for name in ctg_lib.__all__] == ctg_lib.__all__


def test_the_reference_has_exactly_those_names():
    assert sorted(re.findall(r"\.\. auto\w+:: (\w+)(?![\w.])", REFERENCE)) == sorted(ctg_lib.__all__)


def test_the_reference_explains_every_parameter_and_field():
    def parameters(thing):
        return set(inspect.signature(thing).parameters) - {"self", "cls"}

    unexplained = []
    for name in set(ctg_lib.__all__) - {"InputError", "LingGen"}:  # the last is never constructed by a user
        thing = getattr(ctg_lib, name)
        unexplained += [(name, own) for own in parameters(thing) if f"{own}:" not in thing.__doc__]
    for owner in (ctg_lib.Writer, ctg_lib.LingGen):
        for name, method in inspect.getmembers(owner, inspect.isroutine):
            if not name.startswith("_"):
                unexplained += [(name, own) for own in parameters(method) if f"{own}:" not in method.__doc__]
    assert not unexplained


def test_the_references_own_method_runs(monkeypatch, capsys):
    answer = "Cats purr when they are content."
    monkeypatch.setattr("ctg_lib.decoding.sources.load_model", lambda *_: Scripted(answer))
    [example] = re.findall(r"```python\n(.*?)```", REFERENCE, re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out == f"{answer}\n"
