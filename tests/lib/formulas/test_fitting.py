import copy
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.stats.anova import anova_lm

import curvework as cw

pytestmark = pytest.mark.filterwarnings("error")
HAS_ENGINES = hasattr(statsmodels.formula, "options")  # before 0.15, statsmodels has patsy alone
WAGES, PENGUINS, NILE = cw.load("wages"), cw.load("penguins"), cw.load("nile")


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3"])
@pytest.mark.parametrize(
    "terms",
    [
        "(flipper_len + I(flipper_len**2)) * sex",
        "(bill_len + bill_dep)**2 + C(year)",
        "0 + species + np.log(bill_len)",
        "Q('bill_len') * I(bill_len > 45)",
        "bs(year, df=2, degree=1) + C(species, Treatment('Gentoo'))",
    ],
)
def test_results_are_those_of_statsmodels(terms, cov_type):
    ours = cw.fit(f"body_mass ~ {terms}", PENGUINS, cov_type=cov_type)
    theirs = smf.ols(f"body_mass ~ {terms}", PENGUINS).fit(cov_type=cov_type, use_t=True)
    assert type(ours) is type(theirs)
    assert not HAS_ENGINES or statsmodels.formula.options.formula_engine == "patsy"
    new = PENGUINS.dropna().iloc[::40]
    for view in (
        lambda fit: pd.concat([fit.params, fit.bse, fit.pvalues], axis=1),
        lambda fit: fit.get_prediction(new).summary_frame(),
        lambda fit: fit.resid,
        lambda fit: anova_lm(fit, typ=2),
        lambda fit: anova_lm(fit),
    ):
        pd.testing.assert_frame_equal(pd.DataFrame(view(ours)), pd.DataFrame(view(theirs)), rtol=1e-5)
    assert "body_mass" in str(ours.summary())
    assert_allclose(ours.f_test(np.eye(len(ours.params))[-1]).pvalue, theirs.pvalues.iloc[-1], rtol=1e-5)


@pytest.mark.parametrize(
    ("formula", "remedy"),
    [
        ("wage ~ educ + educ^2", "I(educ**2)"),
        ("wage ~ educ + I(educ ^ 3)", "I(educ**3)"),
        ("wage ~ I((educ - 12)^2)", "I((educ - 12)**2)"),
        ("wage ~ educ + educ**2", "I(educ**2)"),
        ("wage ~ (educ - 12)**2", "I((educ - 12)**2)"),
        ("wage ~ (educ + 1)**2", "I((educ + 1)**2)"),
        ("wage ~ gender * log(age)**2", "I(log(age)**2)"),
        ("wage**2 ~ educ", "I(wage**2)"),
        ("wage ~ educ * educ", "I(educ**2)"),
        ("wage ~ edcu", "'edcu', which is not a column"),
        ("educ + age", "needs a response"),
        ("wage ~ educ +", "Cannot use the formula"),
        ("gender ~ educ", "one numeric column"),
        ("wage ~ log(exper)", "log(exper) is infinite or undefined in 11"),
        ("sqrt(wage - 2) ~ educ", "undefined in 2"),
        ("wage ~ educ + I(2 * educ) + age", "I(2 * educ) is the same"),
        ("wage ~ educ + hinge(educ, 30)", "rank deficient"),
        ("wage ~ cr(age, df=8)", "rank deficient"),
        ("wage ~ poly(educ, 17)", "at most 16"),
        ("wage ~ poly(educ, age)", "whole degree"),
        ("wage ~ I(educ.map(lambda age: age**2))", "Make that column beforehand"),
    ],
)
def test_refusals_show_the_remedy(formula, remedy):
    with pytest.raises(ValueError, match=re.escape(remedy)) as error:
        cw.fit(formula, WAGES)
    assert "\n" not in str(error.value)


def test_unusable_data_and_options_are_refused():
    with pytest.raises(ValueError, match="no option 'weights'"):
        cw.fit("wage ~ educ", WAGES, weights=WAGES.age)
    with pytest.raises(ValueError, match="formula and then a DataFrame"):
        cw.fit(WAGES, "wage ~ educ")
    with pytest.raises(ValueError, match="No row"):
        cw.fit("wage ~ educ", WAGES.query("educ > 99"))
    with pytest.raises(ValueError, match="2 rows cannot"):
        cw.fit("wage ~ educ + age", WAGES.head(2))
    with pytest.raises(ValueError, match="overflowed"):
        cw.fit("volume ~ sixth", NILE.assign(sixth=NILE.year**6))
    with pytest.raises(ValueError, match="one row alone"):
        cw.fit("wage ~ I(wage > 40)", WAGES, cov_type="HC3")


def test_raw_powers_are_right_or_refused():
    assert_allclose(
        cw.fit("volume ~ year + I(year**2) + I(year**3)", NILE).fittedvalues,
        cw.fit("volume ~ poly(year, 3)", NILE).fittedvalues,
        rtol=1e-9,
    )
    with pytest.raises(ValueError, match=r"ill-conditioned.*poly\(x, degree\)"):
        cw.fit("volume ~ poly(year, 4, raw=True)", NILE)
    assert cw.fit("volume ~ poly(year, 4)", NILE).rsquared == pytest.approx(0.374, abs=5e-4)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_units_cost_no_digits(unit):
    formula = "wage ~ age + I(age**2) + I(age**3)"
    usual, scaled = (cw.fit(formula, WAGES.assign(age=WAGES.age * size), cov_type="HC3") for size in (1, unit))
    assert_allclose([*scaled.tvalues, scaled.fvalue], [*usual.tvalues, usual.fvalue], rtol=1e-8)
    assert_allclose(cw.joint_test(scaled)["p"], usual.f_pvalue, rtol=1e-7)


@pytest.mark.parametrize(
    "sixth", ["I(year**6)", "np.power(year, 6)", "I(year*year*year*year*year*year)", "I(year.astype(int)**6)"]
)
def test_integers_do_not_overflow(sixth):
    fit = cw.fit(f"volume ~ {sixth}", NILE)
    assert_allclose(fit.model.exog[:, 1], NILE.year.astype(float) ** 6)
    assert_allclose(fit.predict(NILE.tail(2)), fit.fittedvalues.tail(2))
    assert_allclose(cw.fit("volume ~ I(NILE.year**6)", NILE).params, fit.params)


@pytest.mark.parametrize("term", ["center(bill_len)", "I(bill_len > 45)", "poly(bill_len, 2)", "outside"])
@pytest.mark.parametrize("nullable", [False, True])
def test_incomplete_rows_go_before_any_transform(term, nullable):
    data = PENGUINS.convert_dtypes() if nullable else PENGUINS
    outside = PENGUINS.bill_len.to_numpy()
    fit = cw.fit(f"year ~ {term}", data)
    assert fit.nobs == len(fit.model.data.frame) == np.isfinite(outside).sum() == 342
    assert list(data) == list(PENGUINS)


@pytest.mark.parametrize(
    "terms",
    [
        "I(educ - educ.mean())",
        "I((educ - np.mean(educ)) / educ.std())",
        "I(educ / max(educ))",
        "np.max([educ, exper], 0)",
        "poly(educ, 3)",
        "cw.poly(log(educ), 2)",
        "library.poly(educ, 2) + library.bspline(age, df=4)",
        "poly(center(educ), 2) + I(center(age) * center(exper))",
        "I(center(educ) / center(educ).std())",
    ],
)
def test_new_rows_get_the_fitted_basis(terms):
    library = cw  # noqa: F841 (a formula reads it)
    fit = cw.fit(f"wage ~ {terms}", WAGES)
    cw.fit(f"wage ~ {terms}", WAGES.tail(99))  # the same formula learns afresh, and the first fit keeps its own
    assert_allclose(fit.predict(WAGES.head(1)), fit.fittedvalues.head(1))


def test_the_callers_variables_are_seen_and_kept():
    knot, poly, log = 12, np.poly1d([1, 0]), "a string"
    fit = cw.fit("log(wage) ~ poly(age, 2) + hinge(educ, knot)", WAGES)
    knot = 15
    assert_allclose(fit.params, cw.fit("np.log(wage) ~ cw.poly(age, 2) + np.maximum(educ - 12, 0)", WAGES).params)
    assert_allclose(fit.predict(WAGES), fit.fittedvalues)
    del knot, poly, log


@pytest.mark.parametrize(
    "options", [{"cov_type": "hc3"}, {"cov_type": "cluster", "cov_kwds": {"groups": WAGES.index % 40}}]
)
def test_units_do_not_change_any_robust_f(options):
    formula = "wage ~ age + I(age**2) + I(age**3)"
    usual, scaled = (cw.fit(formula, WAGES.assign(age=WAGES.age * size), **options) for size in (0.01, 1e6))
    assert_allclose([scaled.fvalue, scaled.f_pvalue], [usual.fvalue, usual.f_pvalue], rtol=1e-6)


def test_t_is_used_unless_either_option_says_otherwise():
    keywords = {"use_t": False}
    choices = [{}, {"use_t": None}, {"use_t": False}, {"cov_kwds": keywords}]
    assert [cw.fit("wage ~ age", WAGES, cov_type="HC3", **each).use_t for each in choices] == [True, True, False, False]
    assert keywords == {"use_t": False}


def test_fits_of_another_kind_are_named():
    with pytest.raises(ValueError, match="got RegularizedResults"):
        cw.coefficients(smf.ols("wage ~ age", WAGES).fit_regularized(alpha=1.0, L1_wt=0))


@pytest.mark.skipif(not HAS_ENGINES, reason="this statsmodels cannot use formulaic")
def test_formulaic_is_refused_where_it_would_give_wrong_predictions(monkeypatch):
    monkeypatch.setattr(statsmodels.formula.options, "formula_engine", "formulaic")
    with pytest.raises(ValueError, match='formula_engine = "patsy"'):
        cw.polynomial(smf.ols("wage ~ age", WAGES).fit(), "age")
    with pytest.raises(Exception, match='formula_engine = "patsy"'):
        smf.ols("wage ~ cw.poly(age, 2)", WAGES)


def test_nullable_columns_give_the_same_model():
    formula = "body_mass ~ C(year) + I(bill_len > 45) + sex"
    pd.testing.assert_series_equal(cw.fit(formula, PENGUINS.convert_dtypes()).params, cw.fit(formula, PENGUINS).params)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda fit: pickle.loads(pickle.dumps(fit))])
def test_a_copied_or_saved_fit_predicts_the_same(duplicate):
    knot = 12  # noqa: F841 (the formula reads it)
    fit = cw.fit("log(wage) ~ I(age - age.mean()) + cw.poly(exper, 2) + np.maximum(educ - knot, 0)", WAGES)
    error = cw.holdout_error(fit, WAGES.tail(9))
    twin = duplicate(fit)
    assert_allclose(twin.predict(WAGES.head(2)), fit.fittedvalues.head(2))
    assert cw.holdout_error(twin, WAGES.tail(9)) == pytest.approx(error)


def test_later_edits_and_unused_categories_do_no_harm():
    data = PENGUINS.astype({"species": "category"}).query("species != 'Adelie'")
    fit = cw.fit("year ~ species", data)
    data["year"] = 0
    assert len(fit.params) == 2
    assert fit.model.data.frame.year.min() == 2007


def test_a_minus_sign_before_truth_values_means_not_as_in_pandas():
    rows = pd.DataFrame({"x": [1.0, 2, 3, 4], "y": [10.0, 12, 1, 3]})
    assert cw.fit("y ~ I(-(x > 2))", rows).params.tolist() == pytest.approx([2, 9])
