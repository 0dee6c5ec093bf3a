import numpy as np
import pytest
import statsmodels.formula.api as smf

import curvework as cw
from curvework.writeup import apa_numbers

Y = "np.log(wage + 1) ~ "


@pytest.fixture(scope="module")
def wages():
    return cw.load("wages").assign(college=lambda data: (data.educ > 12) * 1)


def test_the_workbooks_numbers(oracle_data):
    data = oracle_data("wages").assign(college=lambda data: (data.educ > 12) * 1)
    line, quadratic = cw.fit(Y + "educ", data), cw.fit(Y + "educ + I(educ**2)", data)
    assert cw.apa(line) == "R² = .210, F(1, 398) = 106.08, p < .001"
    assert cw.apa(line, quadratic) == cw.apa(quadratic, line) == "ΔR² = .006, F(1, 397) = 2.93, p = .087"
    assert cw.apa(cw.fit(Y + "educ * college", data, cov_type="HC3"), "educ:college") == (
        "b = 0.0614, SE = 0.0246, t(396) = 2.50, p = .013, 95% CI [0.0131, 0.110] (HC3 standard errors)"
    )


@pytest.mark.parametrize("right", ["educ * college", "0 + gender + educ", "0 + educ"])
@pytest.mark.parametrize("errors", ["nonrobust", "HC3"])
def test_a_models_f_uses_its_own_covariance(wages, right, errors):
    fit = smf.ols(Y + right, wages).fit(cov_type=errors)
    same = smf.ols(Y + right.replace("0 + gender", "gender"), wages).fit(cov_type=errors)
    assert f"F({same.df_model:.0f}, {same.df_resid:.0f}) = {float(same.fvalue):.2f}, p < .001" in cw.apa(fit)
    assert cw.apa(fit).endswith("(HC3 Wald test)") == (errors == "HC3")


def test_a_robust_change_is_the_square_of_the_robust_t(wages):
    line, curve = (smf.ols(Y + right, wages).fit(cov_type="HC3") for right in ("educ", "educ + I(educ**2)"))
    t = curve.tvalues.iloc[2]
    assert f"F(1, 531) = {t**2:.2f}" in cw.apa(line, curve)
    assert f"t(531) = {t:.2f}" in cw.apa(curve, "I(educ**2)")


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (apa_numbers.estimate, 0.003985123, "0.00399"),
        (apa_numbers.estimate, -156.234, "−156.23"),
        (apa_numbers.estimate, -1.234e-12, "−1.23e−12"),
        (apa_numbers.statistic, -0.001, "0.00"),
        (apa_numbers.proportion, 0.00041, ".0004"),
        (apa_numbers.proportion, 1.0, "1.000"),
        (apa_numbers.proportion, -1e-17, ".000"),
        (apa_numbers.p_value, 0.00099, "< .001"),
        (apa_numbers.p_value, 0.0496, "= .0496"),
        (apa_numbers.p_value, 0.9999, "> .999"),
    ],
)
def test_numbers(write, value, text):
    assert write(value) == text


def test_a_notebook_gets_italics_and_escaped_signs(wages):
    line, curve = cw.fit(Y + "educ", wages), cw.fit(Y + "poly(educ, 2)", wages)
    assert cw.apa(line)._repr_html_().endswith("<i>p</i> &lt; .001")
    assert cw.apa(line, curve)._repr_html_().startswith("Δ<i>R</i>² = ")


def test_refusals_name_the_cause(wages):
    line = cw.fit(Y + "educ", wages)
    exact = cw.fit("y ~ x", {"x": np.array([1.0, 2.0]), "y": np.array([3.0, 5.0])})
    for arguments, cause in [
        ((line, "age"), "Choose from: Intercept, educ"),
        ((line, cw.fit(Y + "age + exper", wages.iloc[1:])), "different rows"),
        ((cw.fit(Y + "1", wages),), "only an intercept"),
        ((exact,), "every point"),
        ((line, 2), "Expected the result"),
    ]:
        with pytest.raises(ValueError, match=cause):
            cw.apa(*arguments)
