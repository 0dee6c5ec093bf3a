import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import curvework as cw
from curvework import bspline

KNOTS = [15, 20, 30, 40]


@pytest.mark.parametrize(
    ("entry", "terms"),
    [
        ("truncated_power", "poly(times, 3, raw=True) + truncated_powers(times, KNOTS)"),
        ("bs", "bspline(times, knots=KNOTS)"),
        ("bs", "cw.bspline(times, KNOTS[::-1])"),
        ("linear_spline", "bspline(times, knots=KNOTS, degree=1)"),
        ("linear_spline", "times + hinge(times, 15) + truncated_powers(times, KNOTS[1:], 1)"),
    ],
)
def test_splines_agree_with_r(r, entry, terms):
    expected, fit = r[f"mcycle.{entry}"], cw.fit(f"accel ~ {terms}", cw.load("mcycle"))
    assert r["mcycle.knots"] == KNOTS
    assert fit.df_resid == expected["df"]
    assert_allclose([fit.ssr, cw.loo_error(fit)], [expected["rss"], expected["loocv"]], rtol=1e-8)
    assert_allclose(fit.fittedvalues, expected["fitted"], rtol=1e-8)
    assert_allclose(fit.predict(pd.DataFrame({"times": expected["new_x"]})), expected["predicted"], rtol=1e-8)
    if "coef" in expected:
        assert_allclose(fit.params, expected["coef"], rtol=1e-8)


def test_df_puts_the_knots_where_r_does(r):
    times = cw.load("mcycle")["times"]
    assert_allclose(bspline(times, df=10), bspline(times, knots=r["mcycle.ns_df8"]["knots"]), atol=1e-12)


@pytest.mark.parametrize("degree", [1, 2, 3, 4])
def test_the_columns_are_those_of_patsys_bs(degree):
    x = np.random.default_rng(degree).gamma(2, size=60)
    assert_allclose(bspline(x, df=7, degree=degree), patsy.bs(x, df=7, degree=degree), atol=1e-12)


def test_the_outer_pieces_carry_on_beyond_the_data():
    data, far = cw.load("mcycle"), pd.DataFrame({"times": [-5, 0, 60, 90]})
    powers = cw.fit("accel ~ poly(times, 3) + truncated_powers(times, KNOTS)", data)
    assert_allclose(smf.ols("accel ~ bspline(times, KNOTS)", data).fit().predict(far), powers.predict(far), rtol=1e-8)


@pytest.mark.parametrize(
    "terms",
    [
        "cw.bspline(times, df=6)",
        "cw.poly(times, 3)",
        "center(cw.poly(times, 2))",
        "cw.poly(center(times), 2)",
        "I(cw.poly(times, 1) + cw.poly(times**3, 1)) + cw.poly(times**2, 1)",
    ],
)
def test_statsmodels_remembers_a_basis_that_is_called_by_a_dotted_name(terms):
    data = cw.load("mcycle")
    fits = [smf.ols(f"accel ~ {terms}", rows).fit() for rows in (data, data[20:])]
    for fit in fits:
        assert_allclose(fit.predict(data[60:63]), fit.fittedvalues.loc[60:62], rtol=1e-9)


@pytest.mark.parametrize("dtype", ["float64", "Int64"])
def test_missing_values_stay_missing_and_labels_are_kept(dtype):
    x = pd.Series([1, None, 3, 5, 9], index=list("abcde"), dtype=dtype)
    for columns in (cw.hinge(x, 4).to_frame(), cw.truncated_powers(x, [2, 4]), bspline(x, knots=[4])):
        assert columns.isna().all(axis=1).to_dict() == columns.isna().any(axis=1).to_dict() == x.isna().to_dict()


def test_integers_neither_wrap_nor_overflow():
    assert cw.hinge(np.array([3, 20], dtype=np.uint8), 12).tolist() == [0, 8]
    assert cw.hinge(15, 12) == 3
    assert_allclose(cw.truncated_powers([1970], 0, degree=6), [[1970.0**6]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: cw.hinge(x, [1, 2]), "one knot"),
        (lambda x: cw.hinge(x, np.nan), "finite"),
        (lambda x: cw.truncated_powers(x, [2, 2]), "each given once"),
        (lambda x: cw.truncated_powers(x, [2], degree=0), "whole number"),
        (lambda x: cw.truncated_powers([x, x], [2]), "one column"),
        (lambda x: bspline(x, knots=[2], df=5), "not both"),
        (lambda x: bspline(x, df=2), "at least the degree"),
        (lambda x: bspline(x, knots=[12]), "inside the data"),
        (lambda x: bspline(x.clip(7), df=6), "Lower df"),
        (lambda x: bspline(x * 0), "two different values"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.arange(10))
