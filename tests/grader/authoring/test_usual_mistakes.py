"""Each ready-made mistake catches what a student's code gives when they make it."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import curvework as cw
from curvework_grader.keys import Drawing, Model, Number, Plot, ols, usual
from judging import outcome

DATA = cw.load("wages")
X, Z = DATA.educ, DATA.exper
KEY, FIT = ols(DATA.wage, X, X**2, Z), cw.fit("wage ~ educ + I(educ**2) + exper", DATA)
ERROR = KEY.rss / KEY.n


def scatter(x, y):
    return Figure().add_subplot(xlabel="x", ylabel="y").scatter(x, y)


@pytest.mark.parametrize(
    ("kind", "right", "mistake", "made"),
    [
        (Model, KEY, usual.no_intercept(KEY), cw.fit("wage ~ 0 + educ + I(educ**2) + exper", DATA)),
        (Model, KEY, usual.square_alone(KEY, X, Z), cw.fit("wage ~ I(educ**2) + exper", DATA)),
        (Model, KEY, usual.square_vanished(KEY, X, Z), cw.fit("wage ~ educ + exper", DATA)),
        (Number, 1, usual.overall_f(KEY), FIT.fvalue),
        (Number, 1, usual.t_not_squared(KEY.term(Z).t ** 2), FIT.tvalues["exper"]),
        (Number, KEY.r2, usual.percentage(KEY.r2, name="percent"), 100 * FIT.rsquared),
        (Number, ERROR, usual.root(ERROR), np.std(FIT.resid)),
        (Number, ERROR, usual.summed(ERROR, KEY.n), FIT.ssr),
        (Number, 1, usual.training(KEY), np.mean(FIT.resid**2)),
        (Plot, Drawing((X, KEY.residuals)), usual.residuals_reversed(KEY, X), scatter(X, FIT.fittedvalues - DATA.wage)),
        (Plot, Drawing((X, KEY.residuals)), usual.against_observed(KEY), scatter(DATA.wage, FIT.resid)),
    ],
)
def test_it_is_named(kind, right, mistake, made):
    assert outcome(made, kind(right, mistake)) == mistake.name
