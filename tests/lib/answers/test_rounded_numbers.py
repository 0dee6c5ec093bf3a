import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from curvework.answers.capture import capture
from curvework.answers.kinds.number import NumberForm, NumbersTarget


def said(given, true):
    target, answer = NumbersTarget(values=np.ravel(true)), capture(given)
    return "right" if target.matches(answer, NumberForm()) else target.clue(answer, NumberForm()) or ""


@example(0.975, 2)
@given(st.floats(-1, 1), st.integers(2, 4))
def test_a_right_number_that_is_rounded_is_never_simply_wrong(true, places):
    assert said(round(true, places), true).startswith(("right", "You have rounded too far"))


@pytest.mark.parametrize(("given", "true"), [(0.04, 0.0312), (0, 0.04), ([0.03, 7], [0.0312, 5])])
def test_a_wrong_number_is_not_put_down_to_rounding(given, true):
    assert "rounded" not in said(given, true)


def test_the_values_of_a_dictionary_are_a_list():
    assert said({"line": 0.5, "curve": 0.7}.values(), [0.5, 0.7]) == "right"
