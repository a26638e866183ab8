"""MarkerGen's eight findings, each as differences that it says are positive."""

from collections.abc import Callable, Mapping

import pandas as pd

from ctg_lib.evaluation.statistics import mean
from ctg_study.length.diagnosis.error_analysis import Diagnosis
from ctg_study.length.diagnosis.recounting import IMPLICIT
from ctg_study.shared.tables import (
    build_table,
)
from ctg_study.shared.verdicts import verdict_of

LARGE = 0.1  # the paper puts no number on "significant" or "strong", so this line is ours

type Test = Callable[[Diagnosis], pd.Series]  # gives a difference for each item

FINDINGS: dict[str, dict[str, Test]] = {
    "1. Words and tokens are misidentified": {
        "words − letters": lambda d: d.identifying("word"),
        "tokens − letters": lambda d: d.identifying("token"),
    },
    "2. Words are easier than tokens": {
        "tokens − words": lambda d: d.miscount("token", 1) - d.miscount("word", 1),
    },
    "3. An implicit count is far off": {
        "implicit − 10%": lambda d: d.miscount("word", IMPLICIT) - LARGE,
    },
    "4. Counting aloud, in small steps, helps": {
        "implicit − interval 1": lambda d: d.miscount("word", IMPLICIT) - d.miscount("word", 1),
    },
    "5. Plans add up": {
        "10% − planning": lambda d: LARGE - d.planning(),
    },
    "6. Planning first helps": {
        "direct − planned": lambda d: d.written("plain").error - d.written("planned").error,
    },
    "7. Small steps harm aligning": {
        "interval 1 − widest": lambda d: d.aligning(1) - d.aligning(d.intervals[-1]),
    },
    "8. Counting > identifying > aligning > planning": {
        "counting − identifying": lambda d: d.counting(d.intervals[-1]) - d.miscount("word", 1),
        "identifying − aligning": lambda d: d.miscount("word", 1) - d.aligning(d.intervals[-1]),
        "aligning − planning": lambda d: d.aligning(d.intervals[-1]) - d.planning(),
    },
}


def verdict(differences: list[pd.Series]) -> str:
    """Rule on a finding, from the differences that it says are positive."""
    return verdict_of([(mean(values.dropna()), values.count()) for values in differences])


def verdict_table(diagnoses: Mapping[str, Diagnosis]) -> pd.DataFrame:
    """Each finding's verdict, for each model."""

    def cell(tests: Mapping[str, Test]) -> Callable[[Diagnosis], str]:
        return lambda d: verdict([test(d) for test in tests.values()])

    return build_table(diagnoses, {claim: cell(tests) for claim, tests in FINDINGS.items()}).T


def evidence_table(diagnoses: Mapping[str, Diagnosis]) -> pd.DataFrame:
    """The differences behind the verdicts, in points, over the items that have both values."""

    def cell(test: Test) -> Callable[[Diagnosis], str]:
        return lambda d: f"{mean(100 * test(d).dropna()):+.0f}, n = {test(d).count()}"

    tests = {f"{claim[0]}. {name}": test for claim, own in FINDINGS.items() for name, test in own.items()}
    return build_table(diagnoses, {name: cell(test) for name, test in tests.items()}).T
