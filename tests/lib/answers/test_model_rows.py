"""A model is compared row by row, however its rows are ordered or labelled."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

import curvework as cw
from curvework_grader.keys import Model, ols, orthogonal, powers
from judging import diagnosis, outcome

X = np.linspace(0, 240, 25)
TRIAL = pd.DataFrame({"x": X, "y": (3 + X / 30 - X**2 / 9000 + cw.Draw("rows").normal("e", 0, 0.4, 25)).round(1)})
MODELS = [("x", X), ("x + I(x**2)", powers(X, 2)), ("poly(x, 2)", powers(X, 2)), ("poly(x, 16)", orthogonal(X, 16))]


@pytest.mark.parametrize(("terms", "columns"), MODELS, ids=[terms for terms, _ in MODELS])
class TestOnAnEvenlySpacedPredictor:
    def test_a_reversed_response_is_wrong(self, terms, columns):
        data = TRIAL.assign(y=TRIAL.y.to_numpy()[::-1])
        for rows in (data, data.sample(frac=1, random_state=1)):
            found = diagnosis(cw.fit(f"y ~ {terms}", rows), Model(ols(TRIAL.y, columns)))
            assert found.outcome == "wrong" and "right rows" in found.message

    def test_rows_in_any_order_with_any_index_are_right(self, terms, columns):
        for rows in (TRIAL[::-1], TRIAL.sort_values("y"), TRIAL.sample(frac=1, random_state=0)):
            renamed = rows.set_axis([f"field {number}" for number in range(25)])
            for data in (rows, rows.reset_index(drop=True), renamed, rows.set_axis([7] * 25)):
                assert outcome(cw.fit(f"y ~ {terms}", data), Model(ols(TRIAL.y, columns))) == "right"


@given(st.permutations(range(25)), st.sampled_from([1, -1]))
def test_arrays_in_any_order_and_basis(order, sign):
    x, y = TRIAL.to_numpy()[order].T
    if sign == 1 or not np.array_equal(x, X[::-1]):  # that one is the reversed response, number for number
        fit = sm.OLS(y * (1 + 1e-13 * np.cos(x)), np.vander(sign * (x - 100), 3)).fit()
        assert outcome(fit, Model(ols(TRIAL.y, X, X**2))) == "right"


def test_responses_moved_between_groups_of_one_size_are_wrong():
    data = pd.DataFrame({"group": np.repeat([0, 1, 2], 8), "y": TRIAL.y[:24]})
    means = Model(ols(data.y, data.group == 1, data.group == 2))
    assert outcome(smf.ols("y ~ C(group, Sum)", data[::-1].reset_index()).fit(), means) == "right"
    assert outcome(smf.ols("y ~ C(group)", data.assign(y=np.roll(data.y, 8))).fit(), means) == "wrong"


def test_a_response_rounded_too_little_to_move_the_fit_is_right():
    wages = cw.load("wages").assign(y=lambda d: np.log(d.wage).round(5))
    for rows in (wages, wages.sample(frac=1, random_state=0, ignore_index=True)):
        assert outcome(cw.fit("y ~ educ", rows), Model(ols(np.log(wages.wage), wages.educ))) == "right"


def test_another_response_with_the_same_fitted_values_is_wrong():
    line = ols(TRIAL.y, X)
    mirrored = TRIAL.assign(y=line.fitted - line.residuals)
    assert outcome(cw.fit("y ~ x", mirrored), Model(line)) == "wrong"
