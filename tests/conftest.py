import pytest
from hypothesis import settings

from tests.models import REAL_MODEL, Babbler, byte_tokenizer, tiny_network

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_model():
    from ctg_lib.decoding.local_model import load_model

    return load_model(REAL_MODEL, "cpu")


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    """A random Llama on disk, to be loaded as a user's own model is."""
    folder = tmp_path_factory.mktemp("tiny")
    tiny_network("llama").save_pretrained(folder)
    byte_tokenizer().save_pretrained(folder)
    return str(folder)


@pytest.fixture
def babbler(monkeypatch):
    """Every `Writer` in the test gets this model, whichever it names."""
    model = Babbler()
    monkeypatch.setattr("ctg_lib.decoding.sources.load_model", lambda *_: model)
    return model
