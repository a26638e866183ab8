import pytest

from ctg_lib import Writer
from tests.models import Scripted


@pytest.fixture
def editor(monkeypatch):
    """Makes a writer whose model answers by a script, and whose entailment model believes anything.

    So what these tests see refused, the code refused. By default the model repeats the sentence it is given.
    """

    def make(script=lambda sentence: sentence, entailment=1.0):
        model = Scripted(lambda turns: script(turns[-1].rpartition("\n\n")[2]))
        monkeypatch.setattr("ctg_lib.decoding.sources.load_model", lambda *_: model)
        monkeypatch.setattr("ctg_lib.landing.entailment.entailment", lambda pairs: [entailment] * len(pairs))
        return Writer(progress=False)

    return make
