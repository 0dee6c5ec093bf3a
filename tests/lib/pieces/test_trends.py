import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import curvework as cw

TESTED = ["se", "t", "p", "lower", "upper"]


@pytest.fixture
def wages():
    data = cw.load("wages")
    return data.assign(
        y=np.log(data["wage"] + 1),
        college=(data["educ"] > 12) * 1,
        school=np.where(data["educ"] >= 13, "more", "less"),
        past=cw.hinge(data["educ"], 12),
        product=data["educ"] * (data["educ"] > 12),
        square=data["educ"] ** 2,
    )


@pytest.mark.parametrize(
    ("name", "rows"), [("wages", slice(None)), ("wages200", lambda data: ~data["id"].duplicated())]
)
def test_the_workbooks_trends_and_jump_agree_with_r(r_all, oracle_data, name, rows):
    data = oracle_data("wages").loc[rows].assign(college=lambda data: (data["educ"] > 12) * 1)
    model = smf.ols("np.log(wage + 1) ~ educ * college", data)
    for entry, fit in {"mod4_trends": model.fit(), "mod4_trends_hc3": model.fit(cov_type="HC3")}.items():
        for column, values in cw.simple_trends(fit, "educ", 12).items():
            assert_allclose(values, r_all[f"{name}.{entry}"][column], rtol=1e-8)
    for column in ["estimate", *TESTED]:
        assert_allclose(
            cw.jump(model.fit(), "educ", 12)[column], r_all[f"{name}.mod4_jump_at_12"][column][2], rtol=1e-8
        )


def test_the_niles_jump_agrees_with_r(r):
    found = cw.jump(cw.fit("volume ~ year * I(year > 1898)", cw.load("nile")), "year", 1898)
    for column in ["estimate", *TESTED]:
        assert_allclose(found[column], r["nile.jump_1898"][column][2], rtol=1e-8)


@pytest.mark.parametrize(
    ("entry", "data", "formula"),
    [
        ("wages.hinge_12", "wages", "log(wage + 1) ~ educ + hinge(educ, 12)"),
        ("cps.hinge_12", "cps1985", "log(wage + 1) ~ educ + hinge(educ, 12)"),
        ("concrete28.hinge_50", "concrete28", "strength ~ ratio + hinge(ratio, 50)"),
        ("concrete28.hinge_70", "concrete28", "strength ~ ratio + hinge(ratio, 70)"),
    ],
)
def test_hinges_agree_with_r(r_all, oracle_data, entry, data, formula):
    fit = cw.fit(formula, oracle_data(data))
    assert_allclose([fit.params, fit.bse], [r_all[entry]["estimate"], r_all[entry]["se"]], rtol=1e-8)


@pytest.mark.parametrize(
    "terms",
    [
        "educ * college",
        "educ * C(college)",
        "educ * school",
        "educ * I(educ > 12)",
        "I(educ - 12) * C(educ <= 12)",
        "0 + school + school:educ",
        "educ + college + product",
        "educ + college + past",
    ],
)
@pytest.mark.parametrize("errors", ["nonrobust", "HC3"])
def test_every_spelling_of_a_broken_line_gives_the_same_answers(wages, terms, errors):
    fit = cw.fit(f"y ~ {terms} + gender + exper", wages, cov_type=errors)
    direct = cw.fit("y ~ college + I(educ - 12 - past) + past + gender + exper", wages, cov_type=errors)
    expected = cw.coefficients(direct)
    trends = cw.simple_trends(fit, "educ", [12])
    assert list(trends.index) == ["below 12", "above 12"]
    assert_allclose(trends, expected.loc[["I(educ - 12 - past)", "past"]], rtol=1e-8)
    assert_allclose(cw.jump(fit, "educ", 12), expected.loc["college"], rtol=1e-8)


@pytest.mark.parametrize("terms", ["educ + hinge(educ, 12)", "educ + past", "bspline(educ, [12], degree=1)"])
def test_a_joined_line_has_trends_and_no_jump(wages, r, terms):
    fit, expected = cw.fit(f"y ~ {terms}", wages), r["cps.hinge_12"]
    assert_allclose(cw.simple_trends(fit, "educ", 12)["slope"], np.cumsum(expected["estimate"][1:]), rtol=1e-8)
    assert cw.jump(fit, "educ", 12)[["estimate", "se"]].tolist() == [0, 0]


@pytest.mark.parametrize("terms", ["bspline(educ, [8, 12, 15])", "educ + truncated_powers(educ, 12, 2)", "log(educ)"])
def test_rounding_error_in_a_smooth_curve_is_not_tested_as_a_jump(wages, terms):
    found = cw.jump(cw.fit(f"y ~ {terms}", wages), "educ", 12)
    assert found["estimate"] == 0
    assert np.isnan(found["p"])


@pytest.mark.parametrize("seed", range(6))
def test_broken_pieces_are_the_lines_fitted_apart(seed):
    random = np.random.default_rng(seed)
    unit, origin = 10.0 ** random.integers(-4, 5), random.choice([0, 2000])
    knots = (origin + np.array([3, 7])) * unit
    data = pd.DataFrame({"x": (origin + random.uniform(0, 10, 90)) * unit, "y": random.normal(size=90)})
    data["piece"] = np.searchsorted(knots, data["x"])
    lines = [np.polynomial.Polynomial.fit(part["x"], part["y"], 1) for _, part in data.groupby("piece")]
    for fit in (cw.fit("y ~ x * C(piece)", data), cw.fit("y ~ x * (I(x > knots[0]) + I(x > knots[1]))", data)):
        assert_allclose(cw.simple_trends(fit, "x", knots)["slope"], [line.deriv()(0) for line in lines], rtol=1e-7)
        jumps = [lines[k + 1](knot) - lines[k](knot) for k, knot in enumerate(knots)]
        assert_allclose(cw.jump(fit, "x", knots)["estimate"], jumps, rtol=1e-7)


def test_trends_that_differ_by_group_need_the_group(wages):
    fit = cw.fit("y ~ (educ + hinge(educ, 12)) * gender", wages)
    alone = cw.fit("y ~ educ + hinge(educ, 12)", wages.query("gender == 'female'"))
    found = cw.simple_trends(fit, "educ", 12, at={"gender": "female"})
    assert_allclose(found["slope"], cw.simple_trends(alone, "educ", 12)["slope"])
    with pytest.raises(ValueError, match="also depends on gender"):
        cw.simple_trends(fit, "educ", 12)


@pytest.mark.parametrize(
    ("terms", "knots", "message"),
    [
        ("educ * college", 14, "If it marks a knot"),
        ("educ + past", 14, "past moves with educ"),
        ("educ + square + college", 12, "square moves with educ"),
        ("educ + hinge(educ, 12)", 12.01, "not straight"),
        ("educ + hinge(educ, 12) + hinge(educ, 16)", 12, "not straight"),
        ("poly(educ, 2)", 12, "not straight"),
        ("educ + hinge(educ, 12)", [12, 15], "neither bends nor jumps at educ = 15"),
        ("educ", 12, "neither bends nor jumps"),
        ("educ * college", 18, "inside the data"),
        ("educ * college", [], "inside the data"),
        ("exper", 12, "not a predictor"),
    ],
)
def test_a_model_of_another_shape_is_refused(wages, terms, knots, message):
    with pytest.raises(ValueError, match=message):
        cw.simple_trends(cw.fit(f"y ~ {terms}", wages), "educ", knots)


def test_percent_change():
    assert cw.percent_change(np.log(1.5)) == pytest.approx(50)
    assert cw.percent_change(pd.Series({"half": np.log(0.5)})).to_dict() == pytest.approx({"half": -50})
