import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import curvework as cw

WAGES, PENGUINS = cw.load("wages"), cw.load("penguins")


def test_a_comparison_ignores_basis_and_order():
    line, quadratic = cw.fit("wage ~ educ", WAGES), cw.fit("wage ~ poly(educ, 2)", WAGES.sort_values("age"))
    step = cw.compare(quadratic, line).iloc[1]
    assert_allclose([step.f, step.p], [quadratic.tvalues.iloc[2] ** 2, quadratic.pvalues.iloc[2]])
    assert_allclose([step.r2, step.r2_change], [quadratic.rsquared, quadratic.rsquared - line.rsquared])


def test_robust_fits_get_a_robust_comparison():
    cubic = smf.ols("wage ~ educ + I(educ**2) + I(educ**3)", WAGES).fit(cov_type="HC3", use_t=True)
    expected = cubic.f_test(np.eye(4)[2:])
    orthogonal = cw.fit("wage ~ poly(educ, 3)", WAGES, cov_type="HC3")
    step = cw.compare(cw.fit("wage ~ educ", WAGES), orthogonal).iloc[1]
    assert step.errors == "HC3"
    assert_allclose([step.f, step.p], [expected.fvalue, expected.pvalue], rtol=1e-7)
    assert_allclose(cw.joint_test(cubic, "I(educ**2)", "I(educ ** 3)")["f"], expected.fvalue)


@pytest.mark.parametrize(
    ("small", "large", "reason"),
    [
        ("body_mass ~ bill_len", "body_mass ~ bill_len + sex", r"different rows \(342 and 333\)"),
        ("body_mass ~ bill_len", "np.log(body_mass) ~ bill_len + bill_dep", "different responses"),
        ("body_mass ~ bill_len", "body_mass ~ flipper_len + bill_dep", "not nested"),
        ("body_mass ~ bill_len", "body_mass ~ I(2 * bill_len)", "same model"),
    ],
)
@pytest.mark.parametrize("fit", [cw.fit, lambda formula, data: smf.ols(formula, data).fit()])
def test_unfair_comparisons_are_refused(fit, small, large, reason):
    with pytest.raises(ValueError, match=reason):
        cw.compare(fit(small, PENGUINS), fit(large, PENGUINS))


def test_other_refusals():
    line, robust = cw.fit("wage ~ educ", WAGES), cw.fit("wage ~ educ", WAGES, cov_type="HC3")
    for call, reason in [
        (lambda: cw.compare(line), "two or more"),
        (lambda: cw.compare(robust, cw.fit("wage ~ educ + age", WAGES)), "same cov_type"),
        (lambda: cw.compare(line, cw.fit("wage ~ educ + age", WAGES[::-1].reset_index())), "different rows"),
        (lambda: cw.coefficients(smf.ols("wage ~ educ", WAGES)), "add .fit()"),
        (lambda: cw.coefficients(line, level=95), "between 0 and 1"),
        (lambda: cw.joint_test(line, "age"), "Choose from: Intercept, educ"),
        (lambda: cw.lack_of_fit(robust), "equal variances"),
        (lambda: cw.lack_of_fit(cw.fit("volume ~ year", cw.load("nile"))), "share their predictor values"),
        (lambda: cw.lack_of_fit(cw.fit("wage ~ C(educ)", WAGES)), "every group's mean"),
    ]:
        with pytest.raises(ValueError, match=reason):
            call()


def test_lack_of_fit_uses_the_rows_that_statsmodels_kept():
    formula, repeated = "body_mass ~ flipper_len + sex", PENGUINS.set_index("species")
    assert_allclose(cw.lack_of_fit(smf.ols(formula, repeated).fit()), cw.lack_of_fit(cw.fit(formula, PENGUINS)))
