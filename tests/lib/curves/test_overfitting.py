import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.polynomial import Chebyshev
from numpy.testing import assert_allclose

import curvework as cw


def sample(seed, rows=20):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, rows)
    return pd.DataFrame({"x": x, "y": np.sin(x) + random.normal(0, 0.3, rows)})


def error(train, test, degree):
    return np.mean((test.y - Chebyshev.fit(train.x, train.y, degree)(test.x)) ** 2)


@pytest.mark.parametrize("seed", range(3))
def test_errors_match_refitting(seed):
    train, test = sample(seed), sample(seed + 100)
    table = cw.errors_by_degree(train, "x", "y", [0, 2, 9, 16], holdout=test)
    for degree, row in table.iterrows():
        loo = np.mean([error(train.drop(i), train.loc[[i]], degree) for i in train.index])
        assert_allclose(row, [error(train, train, degree), loo, error(train, test, degree)], rtol=1e-4)
    fit = cw.fit("y ~ poly(x, 16)", train)
    assert_allclose([cw.loo_error(fit), cw.holdout_error(fit, test)], table.loc[16, ["loo", "holdout"]], rtol=1e-4)


def test_a_curve_through_every_point_has_no_leave_one_out_error():
    row = cw.errors_by_degree(sample(0, 6), "x", "y", [5]).loc[5]
    assert row.training < 1e-20
    assert np.isnan(row.loo)
    with pytest.raises(ValueError, match="no leave-one-out"):
        cw.loo_error(cw.fit("y ~ poly(x, 5)", sample(0, 6)))


@pytest.mark.parametrize("terms", ["1", "flipper_len * sex"])
@pytest.mark.parametrize("fitter", [cw.fit, lambda formula, data: smf.ols(formula, data).fit()])
def test_holdout_error_is_on_the_responses_scale_and_skips_incomplete_rows(fitter, terms):
    train, test = cw.load("penguins")[::2], cw.load("penguins")[1::2]
    fit = fitter(f"np.log(body_mass) ~ {terms}", train)
    assert_allclose(cw.holdout_error(fit, test), ((np.log(test.body_mass) - fit.predict(test)) ** 2).mean())
    with pytest.raises(ValueError, match="no column 'body_mass'"):
        cw.holdout_error(fit, test.drop(columns="body_mass"))


@pytest.mark.parametrize(
    ("x", "degrees", "reason"),
    [("sex", 2, "finite numbers"), ("year", 3, "at most 2"), ("Year", 1, "no column"), ("year", [1.5], "whole")],
)
def test_bad_input(x, degrees, reason):
    with pytest.raises(ValueError, match=reason):
        cw.errors_by_degree(cw.load("penguins"), x, "body_mass", degrees)
