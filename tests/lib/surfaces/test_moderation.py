import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import curvework as cw

TEST = ["f", "df_num", "df_den", "p"]


@pytest.fixture
def penguins():
    return cw.load("penguins")


def centred(name):
    if name == "concrete":
        data, (y, x1, x2) = cw.load(name).query("age == 28").drop_duplicates(), ("strength", "cement", "water")
    else:
        data, (y, x1, x2) = cw.load(name), ("body_mass", "bill_dep", "flipper_len")
    return data.assign(y=data[y], x1=data[x1] - data[x1].mean(), x2=data[x2] - data[x2].mean())


@pytest.mark.parametrize(
    "names", [["sex"], ["flipper_len"], ["flipper_len", "sex"], ["sex:flipper_len", "I(flipper_len**2):sex"]]
)
@pytest.mark.parametrize(("entry", "extra"), [("block_test", ""), ("block_test_species", "+ species")])
def test_block_tests_agree_with_r(r, penguins, names, entry, extra):
    fit = smf.ols(f"body_mass ~ (flipper_len + I(flipper_len**2)) * sex {extra}", penguins).fit()
    expected = [r[f"penguins.{entry}"][column][1] for column in ("f", "df_diff", "df", "p")]
    assert_allclose(cw.block_test(fit, *names)[TEST], expected, rtol=1e-8)


@pytest.mark.parametrize("errors", ["nonrobust", "HC3"])
@pytest.mark.parametrize(
    ("large", "names", "small"),
    [
        ("sex + sex:poly(bill_len, 2)", ["sex"], "sex + poly(bill_len, 2)"),
        ("bill_len + bill_dep + I(bill_len * bill_dep)", ["bill_dep"], "bill_len + bill_dep"),
        ("species * (bill_len + bill_dep)", ["species"], "species + bill_len + bill_dep"),
        ("species * (bill_len + bill_dep)", ["species", "bill_len"], "species * bill_dep + bill_len"),
        ("species * sex * bill_len", ["bill_len", "sex"], "species * (sex + bill_len)"),
        ("bspline(bill_len, df=5) * sex", ["sex"], "bspline(bill_len, df=5) + sex"),
    ],
)
def test_a_block_test_compares_the_model_with_its_additive_version(penguins, large, names, small, errors):
    small, large = (cw.fit(f"body_mass ~ {terms}", penguins.dropna(), cov_type=errors) for terms in (small, large))
    expected = cw.compare(small, large).iloc[1][["f", "df_change", "df", "p"]].astype(float)
    assert_allclose(cw.block_test(large, *names)[TEST], expected, rtol=1e-7)


@pytest.mark.parametrize("name", ["concrete", "penguins"])
@pytest.mark.parametrize("terms", ["x1 * x2", "poly(x1, 1) * I(x2 + 500)", "x1 + x2 + I(x1 * x2)"])
def test_simple_slopes_agree_with_r(r, name, terms):
    table, expected = (
        cw.simple_slopes(cw.fit(f"y ~ {terms}", centred(name)), "x1", "x2"),
        r[f"{name}.simple_slopes"],
    )
    assert_allclose(table.index, expected["level"], atol=1e-10)
    for column, values in table.items():
        assert_allclose(values, expected[column], rtol=1e-8)


@pytest.mark.parametrize(
    ("entry", "x", "moderator", "in_data"),
    [
        ("concrete.jn_cement_slope", "x1", "x2", (True, False)),
        ("concrete.jn_water_slope", "x2", "x1", (False, True)),
        ("penguins.jn_bill_slope", "x1", "x2", (True, True)),
    ],
)
def test_johnson_neyman_agrees_with_r(r, entry, x, moderator, in_data):
    found = cw.johnson_neyman(cw.fit("y ~ x1 * x2", centred(entry.split(".")[0])), x, moderator)
    assert_allclose(found.bounds, r[entry]["bounds"], rtol=1e-8)
    assert (found.significant, found.in_data) == (r[entry]["significant"], in_data)


def test_the_slopes_of_groups_are_those_fitted_apart(penguins):
    data = penguins.dropna().assign(male=lambda data: (data["sex"] == "male") * 1)
    for group in ("species", "male"):
        table = cw.simple_slopes(cw.fit(f"body_mass ~ bill_len * {group}", data), "bill_len", group)
        apart = {name: np.polyfit(part["bill_len"], part["body_mass"], 1)[0] for name, part in data.groupby(group)}
        assert table["slope"].to_dict() == pytest.approx(apart)


def test_a_curved_moderation_has_simple_slopes_at_held_values():
    data = centred("penguins").dropna()
    fit = cw.fit("y ~ x1 * (poly(x2, 2) + sex)", data, cov_type="HC3")
    moved = cw.fit("y ~ x1 * (I(x2 - 5) + I((x2 - 5)**2) + I(sex != 'male'))", data, cov_type="HC3")
    found = cw.simple_slopes(fit, "x1", "x2", at={"x2": 5, "sex": "male"})
    assert_allclose(found.loc[5], cw.coefficients(moved).loc["x1"], rtol=1e-8)


def test_the_bounds_part_the_significant_slopes_from_the_rest():
    kinds = set()
    for seed in range(15):
        random = np.random.default_rng(seed)
        x, z, noise = random.normal(size=(3, 60))
        data = pd.DataFrame({"x": x, "z": z + 2000, "y": x * (random.normal(0, 0.4, 2) @ [z**0, z]) + noise})
        fit = cw.fit("y ~ x * center(z)", data, cov_type=["nonrobust", "HC3"][seed % 2])
        found = cw.johnson_neyman(fit, "x", "z", level=0.9)
        kinds.add(found.significant)
        p = cw.simple_slopes(fit, "x", "z", at=[*data["z"], *found.bounds])["p"].to_numpy()
        assert_allclose(p[60:], 0.1, rtol=1e-7)
        between = data["z"].between(*found.bounds or (np.inf, np.inf))
        assert np.array_equal(p[:60] < 0.1, between ^ (found.significant == "outside"))
        assert found.regions.query("slope != 'not significant'")["rows"].sum() == np.sum(p[:60] < 0.1)
    assert kinds == {"inside", "outside", "nowhere"}


def test_the_plot_draws_the_slope_and_marks_the_bounds(r):
    fit = cw.fit("y ~ x1 * x2", centred("penguins"))
    ax = cw.plot_johnson_neyman(fit, "x1", "x2")
    slopes = [line for line in ax.lines if len(line.get_xdata()) > 2]
    assert [line.get_linestyle() for line in slopes] == ["-", "--", "-"]
    z, slope = slopes[1].get_data()
    assert_allclose(z[[0, -1]], r["penguins.jn_bill_slope"]["bounds"])
    assert_allclose(slope, fit.params["x1"] + fit.params["x1:x2"] * z)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x2", "Slope of y on x1")
    plt.close(ax.figure)


@pytest.mark.parametrize(
    ("function", "terms", "arguments", "message"),
    [
        ("simple_slopes", "poly(x1, 2) * sex", ["x1", "sex"], "not straight in x1"),
        ("simple_slopes", "x1 * x2 * sex", ["x1", "x2"], "also depends on sex"),
        ("simple_slopes", "x1 + x2 + product", ["x1", "x2"], "product moves with"),
        ("simple_slopes", "x1 + male + by_sex", ["x1", "male"], "by_sex moves with"),
        ("simple_slopes", "x1 + sex + by_sex", ["x1", "sex"], "no interaction"),
        ("simple_slopes", "x1 * x2", ["x1", "x1"], "two different"),
        ("simple_slopes", "x1 * x2", ["x1", "x2", "high"], "values of x2"),
        ("simple_slopes", "x1 * sex", ["x1", "sex", "other"], "cannot be evaluated"),
        ("johnson_neyman", "x1 * poly(x2, 2)", ["x1", "x2"], "not a straight line in x2"),
        ("johnson_neyman", "x1 + x2", ["x1", "x2"], "no interaction"),
        ("johnson_neyman", "x1 * sex", ["x1", "sex"], "numeric moderator"),
        ("block_test", "poly(x1, 2) + sex", ["sex"], "no interaction"),
        ("block_test", "x1", ["x1"], "no interaction"),
        ("block_test", "x1 * sex", ["gender"], "not a term"),
        ("block_test", "x1 * sex", [], "Name the moderator"),
    ],
)
def test_a_model_of_another_shape_is_refused(function, terms, arguments, message):
    data = centred("penguins").dropna().assign(male=lambda data: (data["sex"] == "male") * 1)
    data = data.assign(product=data["bill_dep"] * data["flipper_len"], by_sex=data["x1"] * data["male"])
    with pytest.raises(ValueError, match=message):
        getattr(cw, function)(cw.fit(f"y ~ {terms}", data), *arguments)
