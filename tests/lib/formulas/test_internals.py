"""With a version of statsmodels or patsy that nobody has tested, a result is right or refused."""

import copy

import patsy
import pytest
import statsmodels
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import curvework as cw

WAGES = cw.load("wages")
FORMULA = "log(wage) ~ cw.poly(exper, 2) + I(educ - educ.mean()) + gender"


@pytest.mark.parametrize("options", [{}, {"cov_type": "cluster", "cov_kwds": {"groups": WAGES.index % 9}}])
def test_an_untested_statsmodels_does_the_work_itself(monkeypatch, options):
    def results():
        fit = cw.fit(FORMULA, WAGES, **options)
        new = WAGES.head(2)
        tables = [cw.coefficients(fit), cw.turning_points(fit, "exper")[["x", "lower"]]]
        return [*tables, fit.predict(new), copy.deepcopy(fit).predict(new), cw.holdout_error(fit, new)]

    expected = results()
    monkeypatch.setattr(statsmodels, "__version__", "0.99.0")
    for found, tested in zip(results(), expected, strict=True):
        assert_allclose(found, tested, rtol=1e-8)


def test_an_untested_statsmodels_is_not_trusted_with_badly_scaled_columns(monkeypatch):
    monkeypatch.setattr(statsmodels, "__version__", "0.99.0")
    with pytest.raises(ValueError, match="Centre and rescale"):
        cw.fit("volume ~ year + I(year**2) + I(year**3)", cw.load("nile"))


def test_an_untested_patsy_is_refused_with_the_remedy(monkeypatch):
    monkeypatch.setattr(patsy, "__version__", "2.0.0")
    with pytest.raises(ValueError, match="pip install"):
        cw.fit("wage ~ educ", WAGES)
    with pytest.raises(patsy.PatsyError, match="pip install"):
        smf.ols("wage ~ cw.poly(educ, 2)", WAGES)
    assert cw.poly(WAGES.educ, 2).shape == (len(WAGES), 2)


def test_a_basis_is_not_remembered_outside_a_model():
    environment = patsy.EvalEnvironment([{"cw": cw}])
    for x in ([1, 2, 4], [10, 30, 35]):
        assert_allclose(environment.eval("cw.poly(x, 2)", inner_namespace={"x": x}), cw.poly(x, 2))


def test_a_fits_formula_is_plain_text():
    knot = 12  # noqa: F841 (the formula reads it)
    assert type(cw.fit("wage ~ hinge(educ, knot)", WAGES).model.formula) is str
