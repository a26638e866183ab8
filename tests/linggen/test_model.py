from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from ctg_lib import InputError
from ctg_lib.linggen.backend import LingGenBackend
from ctg_lib.linggen.batches import IGNORED, Examples
from ctg_lib.linggen.config import INJECTIONS, ModelConfig
from ctg_lib.linggen.encoder import AttributeEncoder
from ctg_lib.linggen.feedback import apply_guidance
from ctg_lib.linggen.generation import check_targets
from ctg_lib.linggen.model import LingGenModel
from ctg_lib.linggen.sampling import repeated_ngram_tokens
from ctg_lib.linggen.scaler import Scaler
from tests.models import END, tiny_network

SCALER = Scaler.fit(
    pd.DataFrame({"total_words": [1, 30], "sentences": [1, 5], "words_per_sentence": [1.5, 20]})
)
VALUES, VISIBLE = torch.tensor([[0.5, -1.0, 2.0]]), torch.tensor([[True, False, True]])
IDS = torch.tensor([[END, 5, END, 7, 8]])


def shaken(module):
    """As if trained, since a new one adds exactly nothing."""
    torch.manual_seed(0)
    for parameter in module.parameters():
        if parameter.requires_grad:
            parameter.data += 0.1 * torch.randn_like(parameter)
    return module.eval()


def network(base, **options):
    return LingGenModel(ModelConfig(base, encoder_width=10, **options), SCALER).eval()


@torch.no_grad()
def test_hidden_attributes_have_no_effect_in_either_mode():
    encoder = shaken(AttributeEncoder(3, 10, 4))
    expected = encoder(VALUES, VISIBLE)
    encoder.types.weight[1] += 5
    for is_training in (True, False):
        torch.testing.assert_close(
            encoder.train(is_training)(VALUES.where(VISIBLE, torch.nan), VISIBLE), expected
        )
    assert not torch.allclose(encoder(VALUES + 1, VISIBLE), expected)


@torch.no_grad()
def test_the_order_of_attributes_has_no_effect():
    encoder, order = shaken(AttributeEncoder(3, 10, 4)), [2, 0, 1]
    expected = encoder(VALUES, VISIBLE)
    encoder.types.weight.copy_(encoder.types.weight[order])
    torch.testing.assert_close(encoder(VALUES[:, order], VISIBLE[:, order]), expected)


@pytest.mark.parametrize("family", ["gpt2", "opt", "llama"])
@pytest.mark.parametrize(
    ("injection", "feedback"), [*((point, False) for point in INJECTIONS), ("bos", True)]
)
@torch.no_grad()
def test_starts_as_its_base_and_decodes_as_it_trains(bases, family, injection, feedback):
    styled = network(bases[family], injection=injection, feedback=feedback)
    torch.testing.assert_close(styled(IDS, VALUES, VISIBLE), tiny_network(family)(IDS).logits)
    if feedback:
        tracker = styled.feedback.tracker
        tracker.increments.uniform_(0, 1)
        tracker.explained[:], tracker.distinct[0], tracker.averaged[2] = 1, True, True
    expected = shaken(styled)(IDS, VALUES, VISIBLE)[0].log_softmax(-1)
    assert not torch.allclose(styled(IDS, -VALUES, VISIBLE)[0, -1].log_softmax(-1), expected[-1], atol=1e-4)

    runner = styled.inference_runner("cpu", "float32", Path())
    model = LingGenBackend(styled, runner)
    ours, other = model.begin(VALUES.where(VISIBLE, torch.nan)[0].numpy()), model.begin(np.ones(3))
    for place, token in enumerate([*IDS[0, 1:].tolist(), 0]):
        np.testing.assert_allclose(model.predict([other, ours])[1], expected[place], atol=1e-4)
        ours, other = ours.extend([token]), other.extend([1, 2])


def test_guidance_reorders_plausible_tokens_and_lifts_no_other():
    logits = torch.tensor([[0.0, -1.0, -20.0, -20.0], [-20.0, -1.0, 0.0, -20.0]])
    push = torch.tensor([[0.0, 2.0, 50.0, 50.0], [50.0, 0.5, 0.0, 50.0]])
    guided = apply_guidance(logits, lambda tokens: push[:, tokens]).softmax(-1)
    expected = torch.tensor([[0.0, 1.0, -torch.inf, -torch.inf], [-torch.inf, -0.5, 0.0, -torch.inf]])
    torch.testing.assert_close(guided, expected.softmax(-1))


@pytest.mark.parametrize("reads_targets", [True, False])
@torch.no_grad()
def test_guidance_exaggerates_only_what_the_targets_cause(bases, reads_targets):
    styled = shaken(network(bases["gpt2"], feedback=True))
    styled.feedback.tracker.increments.uniform_(0, 1)
    styled.feedback.layers[0].weight *= reads_targets
    runner = styled.inference_runner("cpu", "float32", Path())
    models = [LingGenBackend(styled, runner, guidance) for guidance in (0, 1, 2)]
    plain, once, twice = (model.predict([model.begin(np.ones(3))])[0] for model in models)
    first, second = ((guided - plain)[once > -100] for guided in (once, twice))
    assert (np.ptp(first) > 0.01) == reads_targets
    np.testing.assert_allclose(second - second.mean(), 2 * (first - first.mean()), atol=1e-3)


def test_a_run_of_six_tokens_cannot_come_twice():
    assert repeated_ngram_tokens([1, 2, 3, 4, 5, 6, 9, 1, 2, 3, 4, 5]) == {6}
    assert repeated_ngram_tokens([1, 2, 3, 4, 5, 6, 9, 2, 3, 4, 5]) == set()
    assert repeated_ngram_tokens([7] * 6) == {7}


@torch.no_grad()
def test_the_vector_goes_in_by_position_and_not_by_token(bases):
    styled, seen = shaken(network(bases["gpt2"])), []
    styled.base.register_forward_pre_hook(
        lambda _, __, given: seen.append(given["inputs_embeds"]), with_kwargs=True
    )
    styled(IDS, VALUES, VISIBLE)
    changed = (seen[0] != styled.base.get_input_embeddings()(IDS)).any(dim=-1)
    assert changed.tolist() == [[True, False, False, False, False]]


def test_the_end_token_is_learnt_and_padding_is_not():
    inputs, labels, _ = Examples([[END, 5, END], [END, 5, 6, END]], np.zeros((2, 1))).tensors([0, 1])
    assert inputs[1].tolist() == [END, 5, 6]
    assert labels.tolist() == [[5, END, IGNORED], [5, 6, END]]


def test_buckets_cover_every_text_once_with_little_padding():
    rng = np.random.default_rng(0)
    examples = Examples([[0] * n for n in rng.integers(3, 100, 1001)], np.zeros((1001, 1)))
    batches = examples.batches(8, rng)
    assert sorted(place for batch in batches for place in batch) == list(range(1001))
    padded = sum(len(batch) * max(len(examples.tokens[place]) for place in batch) for batch in batches)
    assert padded < 1.05 * sum(map(len, examples.tokens))


@pytest.mark.parametrize(("injection", "feedback"), [("logits", False), ("bos", True)])
@torch.no_grad()
def test_a_shortlist_gets_the_logits_of_the_whole_vocabulary(bases, injection, feedback):
    styled = shaken(network(bases["gpt2"], injection=injection, feedback=feedback))
    if feedback:
        styled.feedback.tracker.increments.uniform_(0, 1)
    tokens = torch.tensor([2, 7, END])
    torch.testing.assert_close(
        styled(IDS, VALUES, VISIBLE, tokens), styled(IDS, VALUES, VISIBLE)[..., tokens]
    )


def test_scaling_of_constant_and_rare_attributes():
    with pytest.warns(UserWarning, match="never vary.*flat"):
        scaler = Scaler.fit(pd.DataFrame({"flat": 2.5, "rare": [1] + [0] * 99}))
    target, achieved = pd.DataFrame({"rare": [0]}), pd.DataFrame({"flat": [9], "rare": [1]})
    assert scaler.deviation[0] == 1
    np.testing.assert_allclose(scaler.squared_errors(target, achieved), [[np.nan, 1]])
    np.testing.assert_allclose(scaler.squared_errors(target, achieved, floor=False), [[np.nan, 1 / 0.0099]])


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ({"total_words": 300}, "total_words=300 is outside"),
        ({"sentences": 1.5}, "impossible for a count"),
        ({"total_words": 2, "sentences": 4}, "sentences=4 is impossible with total_words=2"),
        (
            {"total_words": 20, "sentences": 2, "words_per_sentence": 20},
            "words_per_sentence=20 is impossible",
        ),
    ],
)
def test_impossible_requests_are_named(targets, message):
    with pytest.warns(UserWarning, match=message):
        check_targets(targets, SCALER)


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ({}, "at least one"),
        ({"sentence": 1}, "did you mean 'sentences'"),
        ({"sentences": "2"}, "must be a number"),
    ],
)
def test_unreadable_requests_are_refused(targets, message):
    with pytest.raises(InputError, match=message):
        check_targets(targets, SCALER)
