import pytest

from curvework.answers.kinds.number import NumbersAnswer, looks_computed


@pytest.mark.parametrize(
    ("value", "truth", "whole", "expected"),
    [
        (0.0456, 0.01, False, True), (0.5, 0.01, False, False), (0, 0.01, False, False), (1, 1.1, False, False),
        (80, 93.2, False, True), (10, 93.2, False, False), (4, 2, True, True), (0, 2, True, False),
        (999, 2, True, False),
    ],
)  # fmt: skip
def test_which_wrong_numbers_are_built_on(value, truth, whole, expected):
    assert looks_computed(NumbersAnswer(values=[value]), truth, whole) is expected
