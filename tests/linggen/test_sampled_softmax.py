import numpy as np
import pytest
import torch

from ctg_lib.linggen.sampled_softmax import SampledSoftmax

WEIGHTS, LABELS = 1 / np.arange(1, 501), torch.tensor([3, 499, 499])


def test_the_sum_is_unbiased_and_the_labels_are_always_listed():
    shortlist, rng = SampledSoftmax(WEIGHTS, 60), np.random.default_rng(0)
    terms = torch.tensor(WEIGHTS * rng.uniform(0.2, 5, 500))
    draws = [shortlist.draw(LABELS, rng) for _ in range(2000)]
    assert all({3, 499} <= set(tokens.tolist()) for tokens, _ in draws)
    assert np.mean([len(tokens) for tokens, _ in draws]) == pytest.approx(61, abs=1)
    sums = [(terms[tokens] * corrections.exp()).sum() for tokens, corrections in draws]
    assert np.mean(sums) == pytest.approx(terms.sum().item(), rel=0.01)


def test_a_small_vocabulary_is_listed_whole():
    tokens, corrections = SampledSoftmax(WEIGHTS, 4000).draw(LABELS, np.random.default_rng(0))
    assert tokens.tolist() == list(range(500))
    assert not corrections.any()
