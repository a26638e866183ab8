import numpy as np
import pytest

from ctg_lib import Landing, MarkerGen, Writer
from ctg_lib.decoding import memory
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.sources import find_source
from ctg_study.length.diagnosis.recounting import IMPLICIT, Probe, recount_each
from tests.models import tiny_model


@pytest.fixture
def passes(monkeypatch):
    seen, read = [], LocalModel.forward
    monkeypatch.setattr(
        LocalModel, "forward", lambda self, batch: seen.append(batch.tokens) or read(self, batch)
    )
    return seen


def test_a_token_takes_its_keys_and_values_in_every_layer():
    layers, heads, width, float_bytes = 2, 2, 8, 4
    assert tiny_model("llama").runner.cache.bytes_per_token == 2 * layers * heads * width * float_bytes


@pytest.mark.parametrize("family", ["llama", "mistral", "gpt2"])
def test_a_bounded_pass_changes_no_prediction_and_reads_nothing_twice(family, passes, monkeypatch):
    def contexts():
        prompt = Context.start(range(30))
        forks = [prompt.extend([fork, 7]) for fork in range(12)]
        return [forks[0], Context.start([5, 6]), *forks, prompt, prompt.parent]

    model = tiny_model(family)
    whole = model.predict(contexts())
    monkeypatch.setattr("ctg_lib.decoding.local_model._CPU_PASS", 8)
    np.testing.assert_allclose(model.predict(contexts()), whole, atol=1e-4)
    first, *bounded = map(len, passes)
    assert first == sum(bounded) == 56 and max(bounded) == 8


def test_scarce_memory_shrinks_the_batch_and_changes_no_text(babbler, passes, monkeypatch):
    def write(free):
        monkeypatch.setattr(memory, "free_bytes", lambda _: free)
        passes.clear()
        writer = Writer(method="truncate")
        texts = [result.text for result in writer.write_many([("Hi", 2)] * 4)]
        return texts, max(len({token.tree for token in tokens}) for tokens in passes)

    (texts, at_once), (same, fewer) = write(2**40), write(1)
    assert (same, at_once, fewer) == (texts, 4, 1)


def test_scarce_memory_shrinks_the_diagnosis_too(babbler, passes, monkeypatch):
    def recount(free):
        monkeypatch.setattr(memory, "free_bytes", lambda _: free)
        passes.clear()
        asked = [(Probe("word", IMPLICIT), id, "One two three.") for id in "abc"]
        replies = list(recount_each(find_source("babbler"), asked, 0, 8))
        return replies, max(len({token.tree for token in tokens}) for tokens in passes)

    (replies, at_once), (same, fewer) = recount(2**40), recount(1)
    assert (same, at_once, fewer) == (replies, 3, 1)


def test_forks_count_against_memory(monkeypatch):
    monkeypatch.setattr(memory, "free_bytes", lambda _: 2**24)
    methods = MarkerGen(), Landing(), MarkerGen(landing=Landing(forks=256))
    unforked, usual, many = (tiny_model().max_batch_size(500, method.max_forks) for method in methods)
    assert unforked > usual > many
