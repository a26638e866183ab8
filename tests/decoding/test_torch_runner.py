"""Families that the cache cannot simply serve. Each gives its own logits, or goes on the slow path."""

import numpy as np
import pytest
import torch
import transformers as hf

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.torch_runner import TorchRunner, load_on_torch
from tests.models import LLAMA, byte_tokenizer, plain_log_probs, tiny_network

LONGROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [8.0] * 4, "rope_theta": 1e4}
# Each with the longest context that may be cached.
UNUSUAL = {
    "longrope": (
        lambda: hf.Phi3Config(
            **LLAMA, rope_parameters=LONGROPE, original_max_position_embeddings=16, max_position_embeddings=64
        ),
        16,
    ),
    "window only in the mask": (
        lambda: hf.PhimoeConfig(**LLAMA, num_local_experts=2, sliding_window=12),
        12,
    ),
    "recurrent": (lambda: hf.MambaConfig(vocab_size=258, hidden_size=16, num_hidden_layers=1), 0),
}
CONTEXTS = [list(range(length)) for length in (5, 30, 11)]


def network_of(config):
    torch.manual_seed(0)
    return hf.AutoModelForCausalLM.from_config(config).eval()


def assert_gives_plain_logits(runner):
    found = LocalModel(runner, byte_tokenizer()).predict(list(map(Context.start, CONTEXTS)))
    expected = [plain_log_probs(runner.network, Context.start(tokens)) for tokens in CONTEXTS]
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("name", UNUSUAL)
def test_what_the_cache_would_get_wrong_takes_the_slow_path(name):
    config, cached_length = UNUSUAL[name]
    with pytest.warns(UserWarning, match="without a cache"):
        runner = load_on_torch(network_of(config()))
    assert runner.info.cached_length == cached_length
    assert_gives_plain_logits(runner)


def test_layers_of_different_widths_are_cached():
    config = hf.Gemma4TextConfig(
        **LLAMA,
        head_dim=8,
        global_head_dim=16,
        sliding_window=5,
        layer_types=["sliding_attention", "full_attention"],
        vocab_size_per_layer_input=258,
        hidden_size_per_layer_input=4,
    )
    runner = TorchRunner(network_of(config))
    assert runner.info.cached_length and LocalModel(runner, byte_tokenizer()).max_batch_size(100, 16) > 1
    assert_gives_plain_logits(runner)


def test_an_unknown_way_of_mixing_tokens_is_caught_on_loading():
    network = tiny_network("llama")
    network.model.layers[0].mlp.register_forward_hook(lambda _, __, states: states.cumsum(dim=1))
    runner = TorchRunner(network)
    assert runner.info.cached_length == 0
    assert_gives_plain_logits(runner)


def test_a_soft_cap_is_kept_though_the_default_attention_drops_it():
    network = tiny_network("gemma2")
    expected = plain_log_probs(network, Context.start(range(9)))
    network.set_attn_implementation("sdpa")
    model = LocalModel(TorchRunner(network), byte_tokenizer())
    assert model.has_kv_cache
    np.testing.assert_allclose(model.predict([Context.start(range(9))])[0], expected, atol=1e-4)


def test_the_slow_path_computes_only_the_last_logits():
    runner, rows = TorchRunner(tiny_network("llama")), []
    runner.info = runner.info._replace(cached_length=0)
    runner.network.lm_head.register_forward_hook(lambda _, __, logits: rows.append(logits.shape[1]))
    assert_gives_plain_logits(runner)
    assert rows[:3] == [1, 1, 1]
