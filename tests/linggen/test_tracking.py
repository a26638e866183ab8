import numpy as np
import pytest
import torch

from ctg_lib.linggen.tracking import Tracker

PIECES = [" cat", "s", " the", ".", " another", "ing", " unseen", "", "." * 64]
WORDS, UNSEEN, START, DOTS = {0, 2, 4}, 6, 7, 8


def attributes(text):
    """A count, a count of distinct words, and a share."""
    return [sum(token in WORDS for token in text), len(WORDS & set(text)), text.count(2) / len(text)]


@pytest.fixture(scope="module")
def tracker():
    rng, tracker = np.random.default_rng(0), Tracker(len(PIECES), 4)
    texts = [rng.integers(6, size=rng.integers(2, 20)).tolist() for _ in range(900)]
    tracker.fit(PIECES, texts, np.array([[*attributes(text), rng.random()] for text in texts]))
    return tracker


def test_each_attribute_gets_its_rule_and_noise_gets_none(tracker):
    assert tracker.tracked.tolist() == [True, True, True, False]
    assert tracker.distinct.tolist() == [False, True, False, False]
    assert tracker.averaged.tolist() == [False, False, True, False]
    assert not tracker.increments[:, 3].any()


def test_every_prefix_is_estimated(tracker):
    text = [2, 0, 1, 2, 0, 3]
    expected = [[0, 0, 0], *(attributes(text[:end]) for end in range(1, 7))]
    np.testing.assert_allclose(tracker(torch.tensor([[START, *text]]))[0, :, :3], expected, atol=0.08)


def test_a_token_that_training_never_saw_counts_by_its_shape(tracker):
    assert tracker.increments[UNSEEN, 0].item() == pytest.approx(1, abs=0.05)


def test_a_freak_token_adds_no_more_than_a_real_one():
    rng, tracker = np.random.default_rng(0), Tracker(len(PIECES), 1)
    texts = [rng.integers(6, size=12).tolist() for _ in range(300)]
    tracker.fit(PIECES, texts, np.array([[text.count(3)] for text in texts]))
    assert tracker.increments[DOTS, 0].item() == pytest.approx(1, abs=0.05)


def test_a_gain_on_distinct_words_passes_over_those_already_used(tracker):
    ids, words = torch.tensor([[START, 0, 2]]), torch.tensor([0, 2, 4])
    used = tracker.used(ids, torch.arange(3)[None], words)
    on_all, on_distinct = (
        tracker.logit_bias(gain.expand(1, 3, 4), used, words)[0] for gain in tracker.spread.diag()[:2]
    )
    np.testing.assert_allclose(on_all, np.ones((3, 3)), atol=0.05)
    np.testing.assert_allclose(on_distinct, [[1, 1, 1], [0, 1, 1], [0, 0, 1]], atol=0.05)
