import numpy as np
import pytest
from scipy.stats import kstest

from ctg_lib import InputError
from ctg_lib.linggen.masking import Masking, pareto_rates


def shown(masking):
    return masking.visible(20_000, 40, np.random.default_rng(0))


@pytest.mark.parametrize("b", [1, 5, 20])
def test_rates_follow_the_cdf_of_equation_1(b):
    rates = pareto_rates(b, 20_000, np.random.default_rng(0))
    assert kstest(rates, lambda x: (1 - (1 + x) ** -b) / (1 - 2.0**-b)).pvalue > 0.01
    assert 0 <= rates.min() < rates.max() < 1


def test_pareto_shows_all_often_few_rarely_and_never_none():
    visible = shown(Masking())
    counts = visible.sum(axis=1)
    assert (counts == 40).mean() == pytest.approx(0.120, abs=0.01)
    assert (counts <= 5).mean() == pytest.approx(0.012, abs=0.003)
    assert counts.min() == 1
    assert np.ptp(visible.mean(axis=0)) < 0.02


def test_the_other_strategies():
    assert shown(Masking("none")).all()
    assert set(shown(Masking("fixed")).sum(axis=1)) == {28}
    dropout = shown(Masking("dropout")).sum(axis=1)
    assert (dropout.mean(), dropout.var()) == pytest.approx((28, 40 * 0.3 * 0.7), rel=0.05)
    assert (shown(Masking("none", sparse_share=0.4)).sum(axis=1) <= 5).mean() == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize("options", [{"b": 0}, {"rate": 1}, {"strategy": "paretto"}])
def test_settings_are_checked(options):
    with pytest.raises(InputError):
        Masking(**options)
