import sys

import numpy as np
import pandas as pd
import pytest

from curvework_grader.keys import Function, Mistake, Number, question
from judging import diagnosis, in_turn, outcome

INPUTS = {"x": [0, 1.5, 4, [1, 2, 5]], "knot": [1, 1, 2, 3]}
HINGE = Function(lambda x, knot: np.maximum(x - knot, 0) / 3, Mistake("unbent", lambda x, knot: (x - knot) / 3, ""))


def spoils_its_argument(values, at):
    values -= at
    print("a line for debugging", file=sys.stderr)
    return pd.Series(np.atleast_1d(values)).clip(lower=0) / 3


def test_it_is_judged_by_what_it_returns(capsys):
    for right in (lambda a, b: np.round((a > b) * (a - b) / 3, 3), spoils_its_argument, spoils_its_argument):
        assert outcome(right, HINGE, inputs=INPUTS) == "right"
    assert capsys.readouterr().err == ""
    assert outcome(lambda x, knot: (x - knot) / 3, HINGE, inputs=INPUTS) == "unbent"
    said = diagnosis(lambda x, knot: np.maximum(x - 1, 0) / 3, HINGE, inputs=INPUTS).message
    assert said == "Your function is right in 2 of the 4 calls. It first goes wrong given `x=4, knot=2`."
    assert (
        "It should return 3" in diagnosis(lambda x, k: np.max(np.maximum(x - k, 0)) / 3, HINGE, inputs=INPUTS).message
    )


@pytest.mark.parametrize(
    ("value", "said"),
    [
        (lambda x, knot: print(x), "returns nothing"),
        (lambda x: x, "stops with `TypeError"),
        (lambda x, knot: max(x - knot, 0), "given `x=[1, 2, 5], knot=3`, stops with `ValueError"),
        (lambda x, knot: sys.exit(), "SystemExit"),
        (lambda x, knot: "0", "does not return 1 to 1,000 numbers"),
        (lambda x, knot: np.log(x), "infinite"),
        (lambda x, knot: np.ones(1001), "1,000 numbers"),
        ([0, 0.167], "Define it with `def`"),
    ],
)
def test_what_lacks_the_form(value, said):
    found = diagnosis(value, HINGE, inputs=INPUTS)
    assert found.outcome == "wrong-form" and said in found.message


@pytest.mark.parametrize("inputs", [[1, 2], {}, {"x": 3}, {"x": [1]}, {"x": [1, 2], "y": [1, 2, 3]}, {"x": range(51)}])
def test_bad_inputs_are_refused(inputs):
    with pytest.raises(ValueError, match="each parameter"):
        diagnosis(len, HINGE, inputs=inputs)


@question(points=1)
def slope() -> Number:
    return Number(2.5)


@question(points=1, inputs={"x": np.array([1.0, 2.0, 3.0])})
def line(slope) -> Function:
    return Function(lambda x: 1 + slope * x, Mistake("no-one", lambda x: slope * x, ""))


@question(points=1, size=2)
def heights(line) -> Number:
    return Number([line(2), line(3)])


def test_it_follows_and_is_followed():
    assert in_turn({}, (slope, 2.7), (line, lambda x: 1 + 2.7 * x)).outcome == "right"
    for own, expected in [(lambda x: 2.5 * x, "right"), (lambda x: 1.1 * x**2, "right"), (lambda x: 1.23, "wrong")]:
        assert in_turn({}, (slope, 2.5), (line, own), (heights, [own(2), own(3)])).outcome == expected
    assert in_turn({}, (slope, 2.5), (line, lambda x: 1.1 * x**2), (heights, [4.4, 7])).outcome == "wrong"
