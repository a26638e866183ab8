import pytest

from ctg_lib import InputError
from ctg_lib.text.targets import Target


@pytest.mark.parametrize(
    ("words", "accepted", "refused", "aim"),
    [
        (60, [60], [59, 61], 60),
        ("60.0", [60], [59, 61], 60),
        ("1,000 words", [1000], [1], 1000),
        ("50+-10%", [45, 55], [44, 56], 50),
        ("50 ± 2", [48, 52], [47, 53], 50),
        ("100-150", [100, 150], [99, 151], 125),
        ("100 – 150", [100, 150], [99, 151], 125),
        ("<100", [1, 99], [0, 100, 101], 90),
        ("<=80", [1, 80], [0, 81], 72),
        ("≤ 1", [1], [0, 2], 1),
        (">=80", [80, 9999], [79], 87),
        (">=1", [1], [0], 1),
        ("<2", [1], [0, 2], 1),
        (">100", [101, 9999], [99, 100], 110),
    ],
)
def test_forms(words, accepted, refused, aim):
    target = Target.parse(words)
    assert all(map(target.accepts, accepted))
    assert not any(map(target.accepts, refused))
    assert target.aim == aim
    again = Target.parse(str(target))
    assert (again.low, again.high) == (target.low, target.high)


@pytest.mark.parametrize(
    "words", [0, -5, 2.5, True, None, "", "many", "150-100", "<1", "1.000", "1,5", "9" * 5000]
)
def test_refusals(words):
    with pytest.raises(InputError, match="whole numbers"):
        Target.parse(words)


def test_error_is_relative_to_the_aim():
    assert Target.parse(50).error(45) == Target.parse(50).error(55) == 0.1
    assert Target.parse("40-60").error(45) == 0
