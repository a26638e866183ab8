import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

from ctg_study.style.interactions import effects

NAMES = ["sentences", "words_per_sentence", "dependent_clauses", "characters_per_sentence"]
NAMES += [f"other_{n}" for n in range(36)]


@pytest.fixture(scope="module")
def errors():
    """Setting `sentences` halves the next two errors. Nothing else is real."""
    rng = np.random.default_rng(0)
    is_set = rng.random((4000, 40)).argsort(axis=1) < 20
    values = rng.normal(size=(4000, 40)) ** 2
    values[is_set[:, 0], 1:3] /= 2
    return pd.DataFrame(values, columns=NAMES).where(is_set)


def test_each_pair_is_welchs_test(errors):
    table, is_set = effects.interactions(errors), errors.sentences.notna()
    expected = ttest_ind(*(errors.other_3[side].dropna() for side in (is_set, ~is_set)), equal_var=False)
    found = table.loc["other_3", "sentences"]
    assert (found.p, found.low, found.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )
    assert len(table) == 40 * 39


def test_correction_keeps_the_planted_effects_and_drops_the_chance_ones(errors):
    table = effects.interactions(errors)
    assert table.loc["words_per_sentence", "sentences"].change == pytest.approx(-0.5, abs=0.15)
    assert set(effects.strongest(table, 2)["Changes the error of"]) == set(NAMES[1:3])
    counts = effects.discoveries(errors, shuffles=20)
    assert 50 < counts.Found.iloc[0] < 110
    assert 2 <= counts.Found.iloc[1] <= 4
    assert counts.iloc[1, 1].startswith("0 [0, ")


def test_verdicts(errors):
    assert effects.claim_table(effects.interactions(errors)).Verdict.to_dict() == {
        "sentences helps words_per_sentence": "holds",
        "sentences helps characters_per_sentence": "cannot be told",
        "sentences hinders dependent_clauses": "fails",
    }


def test_rows_are_scaled_and_empty_rows_stay_blank(errors):
    scaled = effects.row_normalised(effects.interactions(errors), "q", NAMES)
    assert scaled.loc["words_per_sentence", "sentences"] == -1
    assert scaled.notna().any(axis=1).sum() <= 4
    assert np.isnan(np.diag(scaled)).all()


@pytest.mark.filterwarnings("error")
def test_too_few_texts_or_a_constant_error_test_nothing(errors):
    assert effects.interactions(errors.head(12)).empty
    assert effects.row_normalised(effects.interactions(errors.head(12)), "p", NAMES).isna().all(axis=None)
    assert "other_0" not in effects.interactions(
        errors.assign(other_0=0 * errors.other_0 + 0.3)
    ).index.unique("of")
