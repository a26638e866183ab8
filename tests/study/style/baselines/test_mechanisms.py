"""Each baseline's mechanism, on a toy language."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from ctg_lib import InputError
from ctg_lib.decoding.scheduler import run
from ctg_lib.linggen.batches import Examples
from ctg_study.style.baselines import perturbation
from ctg_study.style.baselines.bolt import BOLT
from ctg_study.style.baselines.cold import COLD
from ctg_study.style.baselines.guided import Guided, normalized_scores
from ctg_study.style.baselines.job import Batched
from ctg_study.style.baselines.mctune import MCTune, Tags
from ctg_study.style.baselines.mix_match import MixMatch
from ctg_study.style.baselines.pilm import PiLM
from ctg_study.style.baselines.pplm import PPLM
from ctg_study.style.baselines.prefixed import PrefixedModel
from ctg_study.style.baselines.ptg import PTG, Bins
from ctg_study.style.baselines.uncontrolled import Nearest, Typical


def test_the_discriminator_learns_is_causal_and_is_loaded_again(kit):
    examples = Examples.prepare(kit, kit.validation)
    estimates = kit.discriminator.estimates(examples)
    assert np.mean((estimates - examples.values) ** 2) < 0.15  # guessing the mean gives 1
    text = examples.tokens[0][:-1]
    torch.testing.assert_close(
        kit.discriminator.predict_prefixes([text])[0, 2], kit.discriminator.predict_texts([text[:3], text])[0]
    )
    np.testing.assert_array_equal(replace(kit).discriminator.estimates(examples), estimates)
    with pytest.raises(InputError, match="other epochs"):
        replace(kit, discriminator_epochs=1).discriminator  # noqa: B018


def test_a_soft_text_costs_the_mean_of_the_texts_that_it_may_become(kit, job_for):
    job, (space, a, b) = job_for(a=1, b=5), kit.encode_text("ab")
    tokens = torch.tensor([a, b, kit.end_token])
    steps = torch.tensor([[1.0, 0, 0], [0, 0.75, 0.25], [0, 0, 1], [1, 0, 0]])
    short, long = job.errors([[space, a], [space, a, b]])
    assert job.soft_error([space], steps, tokens) == pytest.approx(
        float(0.25 * short + 0.75 * long), abs=1e-4
    )
    assert job_for(a=1).errors([[space, a, b, b]]) < long


def test_a_sure_stop_is_weighed_against_a_real_token(kit, job_for):
    job, (space, a) = job_for(a=5), kit.encode_text("a")
    stop = torch.tensor([[0.0, 1.0]], requires_grad=True)
    job.soft_error([space, a], stop, torch.tensor([a, kit.end_token])).backward()
    assert stop.grad[0, 0] == pytest.approx(job.errors([[space, a], [space, a, a]]).diff().item(), abs=1e-3)


def test_a_batch_has_one_number_of_tags():
    rng = np.random.default_rng(0)
    masks = np.array([MCTune.masking.visible(16, 40, rng) for _ in range(50)])
    assert not np.ptp(masks.sum(axis=2), axis=1).any()
    assert masks.sum(axis=2).min() == 1 and masks.sum(axis=2).max() > 30
    assert (masks[:, 0] != masks[:, 1]).any()


@pytest.mark.parametrize(
    ("errors", "expected"), [([1, 2, 4], [1, 1 / 3, 0]), ([0, 1, 4], [1, 0, 0]), ([2, 2, 2], [0, 0, 0])]
)
def test_favour(errors, expected):
    np.testing.assert_allclose(normalized_scores(np.array(errors, float)), expected, atol=1e-6)


def test_reading_with_a_past_equals_reading_at_once(kit):
    ids = torch.tensor([[kit.start_token, *kit.encode_text("abba")]])
    _, past = perturbation.forward_with_past(kit.network, ids[:, :3], None)
    hidden, _ = perturbation.forward_with_past(kit.network, ids[:, 3:].expand(2, -1), past)
    expected = kit.network(ids).logits[0, 3:].log_softmax(-1)
    torch.testing.assert_close(perturbation.log_probs(kit.network, hidden[1]), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("method", [PPLM(step_size=0.3), PiLM(step_size=1, updates=6, futures=32)])
def test_moving_the_past_favours_the_letter_that_is_wanted(kit, job_for, method):
    written = kit.encode_text("ab")
    _, past = perturbation.forward_with_past(
        kit.network, torch.tensor([[kit.start_token, *written[:-1]]]), None
    )

    def next_token(past):
        return perturbation.log_probs(
            kit.network,
            perturbation.forward_with_past(kit.network, torch.tensor([written[-1:]]), past)[0][0, 0],
        )

    def odds_of_a(**targets):
        extra = [next_token(past)] if isinstance(method, PPLM) else []
        after = next_token(method.perturb(job_for(**targets), written, past, *extra) if targets else past)
        return after[written[1]] - after[written[2]]

    assert odds_of_a(a=1, b=8) < odds_of_a() < odds_of_a(a=8, b=1)


def test_langevin_steps_lower_the_energy(job_for):
    method, job = COLD(iterations=40, length=12), job_for(a=8, b=0)
    logits, tokens = method.start(job)
    assert method.energy(job, method.optimize(job, logits, tokens), tokens) < 0.7 * method.energy(
        job, logits, tokens
    )


def test_tuning_the_biases_lowers_the_energy(job_for):
    energies = np.array(
        [[energy for energy, _ in BOLT(0.2).attempts(job_for(seed, a=4, b=4))] for seed in range(4)]
    )
    assert energies[:, -3:].mean() < 0.7 * energies[:, 0].mean()


def test_a_chain_follows_the_targets_only_if_they_have_weight(kit, job_for):
    def mean_count_of_a(strength):
        method = MixMatch(strength=strength, masked_model=str(kit.folder / "masked"))
        return np.mean([method.run_chain(job_for(seed, a=10, b=0), "b" * 10).count("a") for seed in range(5)])

    assert 2.5 < mean_count_of_a(0) < 7.5 < mean_count_of_a(100)


@pytest.mark.parametrize("kind", [Tags, Bins])
@torch.no_grad()
def test_a_prefix_is_read_in_writing_as_in_training(kit, kind):
    network = kind(kit.architecture, kit.scaler).eval()
    values, ids = torch.tensor([[1.5, -1.0], [0.5, torch.nan]]), torch.tensor([[kit.start_token, 5, 6]] * 2)
    trained = network(ids, values.nan_to_num(), ~values.isnan()).log_softmax(-1)
    runner = network.inference_runner("cpu", "float32", Path())
    model = PrefixedModel(network, runner)
    for row, expected in zip(values, trained, strict=True):
        written = model.predict([model.begin(row).extend(tokens) for tokens in ([], [5], [5, 6])])
        np.testing.assert_allclose(written, expected, atol=1e-4)


def test_lookups(job_for):
    assert sorted(Nearest()(job_for(a=3, b=2))) == list("aaabb")
    assert Typical()(job_for(a=0)) == Typical()(job_for(a=12))
    assert 5 <= len(Typical()(job_for(a=0))) <= 8


@pytest.mark.slow
@pytest.mark.parametrize(
    "method",
    [
        Guided(),
        PPLM(step_size=2, iterations=2),
        PiLM(step_size=1, updates=4, horizon=3, futures=16),
        COLD(step_size=0.3, iterations=30, length=14),
        BOLT(0.2),
        MixMatch(sweeps=3),
        MCTune(5e-3),
        PTG(5e-3),
    ],
    ids=lambda method: type(method).__name__,
)
def test_every_baseline_writes_more_of_what_is_asked_for(kit, job_for, method):
    if isinstance(method, MixMatch):
        method = replace(method, masked_model=str(kit.folder / "masked"))
    jobs = [job_for(seed, a=a, b=8 - a) for a in (7, 1) for seed in range(8)]
    if isinstance(method, Batched):
        text_sampler = method.text_sampler(kit)
        samples = run(text_sampler.model.predict, [method.task(job, text_sampler) for job in jobs])
    else:
        samples = map(method, jobs)
    leads = np.reshape([text.count("a") - text.count("b") for text, *_ in samples], (2, -1)).mean(axis=1)
    assert leads[0] - leads[1] > 4
