import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import curvework as cw

WAGES = cw.load("wages")


def test_poly_is_orthonormal_and_ends_positive():
    basis = cw.poly(WAGES.educ, 4)
    assert_allclose(basis.T @ basis, np.eye(4), atol=1e-12)
    assert (basis[WAGES.educ.argmax()] > 0).all()
    assert_allclose(cw.poly([1970, 2], 6, raw=True)[:, -1], [1970.0**6, 64])


def test_contrast_codes_are_the_printed_ones():
    five = [[-2, -1, 0, 1, 2], [2, -1, -2, -1, 2], [-1, 2, 0, -2, 1], [1, -4, 6, -4, 1]]
    assert cw.contrast_codes(5).T.to_numpy().tolist() == five
    assert cw.contrast_codes(np.arange(5) * 0.1).T.to_numpy().tolist() == five
    assert cw.contrast_codes(["low", "mid", "high"]).linear.to_dict() == {"low": -1, "mid": 0, "high": 1}
    with pytest.raises(ValueError, match="from 2 to 30"):
        cw.contrast_codes(1)
    with pytest.raises(ValueError, match="infinite level"):
        cw.contrast_codes([1, 2, np.inf])


@pytest.mark.parametrize("levels", [[0, 1, 2, 4, 8], [0.137, 1.91, np.pi, 7.7]])
def test_contrast_codes_keep_unequal_steps(levels):
    codes = cw.contrast_codes(levels[::-1]).to_numpy(float)
    assert_allclose(codes / np.linalg.norm(codes, axis=0), cw.poly(levels, len(levels) - 1), atol=1e-10)


@pytest.mark.parametrize("seed", range(12))
def test_polynomial_recovers_a_curve_from_any_basis(seed):
    random, degree = np.random.default_rng(seed), 1 + seed % 6
    truth = np.polynomial.Polynomial(random.uniform(1, 2, degree + 1))
    x = random.uniform(-1, 3, 40)
    powers = {f"x{k}": x**k for k in range(2, degree + 1)}
    data = {"x": x, "y": truth(x), **powers}
    for terms in (f"poly(x, {degree})", f"poly(x - 1, {degree}, raw=True)", " + ".join(["x", *powers])):
        assert_allclose(cw.polynomial(cw.fit(f"y ~ {terms}", data), "x").coef, truth.coef, rtol=1e-8)


def test_polynomial_holds_other_predictors_still():
    fit = smf.ols("wage ~ (exper + I(exper**2)) * gender + educ", WAGES).fit()
    b = fit.params
    women = [b["Intercept"] + b["educ"] * WAGES.educ.mean(), b["exper"], b["I(exper ** 2)"]]
    assert_allclose(cw.polynomial(fit, "exper", at={"gender": "female"}).coef, women)


def test_a_rare_group_is_not_taken_for_a_function_of_x():
    nile = cw.load("nile").eval("drought = year == 1913")
    fit = cw.fit("volume ~ year + drought", nile)
    assert_allclose(cw.polynomial(fit, "year").coef, fit.params[["Intercept", "year"]])


@pytest.mark.parametrize(
    "terms",
    ["log(year)", "exp(year / 1000)", "year + hinge(year, 1898)", "year * late", "bs(year, df=5)", "I(1 / year)"],
)
def test_other_curves_are_not_passed_off_as_polynomials(terms):
    with pytest.raises(ValueError, match="not a polynomial in year"):
        cw.polynomial(cw.fit(f"volume ~ {terms}", cw.load("nile").eval("late = year > 1898")), "year")


def test_a_formula_that_recentres_on_new_rows_is_refused():
    with pytest.raises(ValueError, match="something else on new rows"):
        cw.polynomial(smf.ols("wage ~ I(educ - educ.mean())", WAGES).fit(), "educ")


def test_vif():
    fit = cw.fit("wage ~ educ + I(educ**2)", WAGES)
    assert_allclose(cw.vif(fit), 1 / (1 - WAGES.educ.corr(WAGES.educ**2) ** 2))
    assert_allclose(cw.vif(cw.fit("wage ~ poly(educ, 3)", WAGES, cov_type="HC3")), 1)
    with pytest.raises(ValueError, match="intercept"):
        cw.vif(cw.fit("wage ~ 0 + educ + age", WAGES))
