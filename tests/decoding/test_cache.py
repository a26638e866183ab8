import random

import numpy as np
import pytest
import torch
import transformers as hf

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.torch_runner import TorchRunner
from tests.models import FAMILIES, byte_tokenizer, plain_log_probs, tiny_model, tiny_network

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("family", FAMILIES)
def test_cached_equals_uncached_through_forks_rewinds_and_forced_tokens(family, device):
    model, stock = (
        LocalModel(TorchRunner(tiny_network(family).to(device)), byte_tokenizer()),
        tiny_network(family),
    )
    assert model.has_kv_cache
    rng = random.Random(0)
    alive = [Context.start([1]), Context.start(range(10))]
    for _ in range(25):
        starts = [rng.choice(rng.choice(alive).lineage()[-4:]) for _ in range(4)]
        asked = [start.extend(rng.choices(range(256), k=rng.choice([0, 1, 1, 6]))) for start in starts]
        for context, log_probs in zip(asked, model.predict(asked), strict=True):
            np.testing.assert_allclose(log_probs, plain_log_probs(stock, context), atol=1e-4)
        alive = alive[:2] + rng.sample(alive + asked, 3)


def test_discarded_forks_give_their_slots_back():
    model, prompt = tiny_model(), Context.start(range(10))
    for _ in range(20):
        model.predict([prompt.extend([token, token]) for token in range(4)])
    assert len(prompt.tree.positions) == 10 + 4 * 2


def test_forks_that_agree_are_read_once():
    model, prompt = tiny_model(), Context.start(range(10))
    forks = [prompt.extend(tokens) for tokens in ([1, 2], [1, 3], [1, 2])]
    for fork, log_probs in zip(forks, model.predict(forks), strict=True):
        np.testing.assert_allclose(log_probs, plain_log_probs(tiny_network("llama"), fork), atol=1e-4)
    assert len(prompt.tree.positions) == 10 + 3


def test_a_finished_text_gives_its_slots_to_the_next():
    model = tiny_model()
    for _ in range(30):
        model.predict([Context.start(range(100))])
    assert len(model.runner.cache.buffers[0]) == 1024


def test_buffers_grow_without_losing_anything():
    model, context = tiny_model(), Context.start([1])
    for _ in range(6):
        context = context.extend(range(200))
        [log_probs] = model.predict([context])
    np.testing.assert_allclose(log_probs, plain_log_probs(tiny_network("llama"), context), atol=1e-4)


def test_branching_reuses_the_shared_beginning():
    context = Context.start([1, 2, 3, 4])
    branch = context.branch_to([1, 2, 9])
    assert [prefix.token for prefix in branch.lineage()] == [1, 2, 9]
    assert branch.parent is context.lineage()[1]


def test_examples_are_read_once_and_change_no_prediction():
    model, examples = tiny_model(), ["One?", "Yes."]
    for message in ("Two?", "Three?"):
        context = model.few_shot_context(examples, message)
        assert sum(prefix.slot is None for prefix in context.lineage()) == len(message) + 1
        fresh = Context.start(model.encode_chat([*examples, message]))
        np.testing.assert_allclose(model.predict([context]), model.predict([fresh]), atol=1e-4)


def test_a_context_that_outlives_the_modules_goes_quietly(monkeypatch):
    context = Context.start([1, 2])
    tiny_model().predict([context])
    tree = context.tree
    monkeypatch.setattr("ctg_lib.decoding.cache.heapq", None)
    del context
    assert sorted(tree.free_slots) == [0, 1]


def test_a_transformers_without_the_stateful_flag_still_caches(monkeypatch):
    monkeypatch.delattr(hf.PreTrainedModel, "_is_stateful", raising=False)
    assert tiny_model().has_kv_cache
