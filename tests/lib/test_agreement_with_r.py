"""Fits, comparisons and turning points against results computed in R, and against NIST's certified fits."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import curvework as cw

FLIPPER = "flipper_len + I(flipper_len**2)"
SHIPPED = {
    "cps.quadratic": "log(wage + 1) ~ educ + I(educ**2)",
    "cps.piecewise": "log(wage + 1) ~ educ * I(1 * (educ > 12))",
    "cps.hinge_12": "log(wage + 1) ~ educ + hinge(educ, 12)",
    "cps.experience": "log(wage) ~ exper + I(exper**2)",
    "penguins.fit3": f"body_mass ~ {FLIPPER} + sex",
    "penguins.fit4": f"body_mass ~ ({FLIPPER}) * sex",
    "penguins.fit4_centered_200": "body_mass ~ (I(flipper_len - 200) + I((flipper_len - 200)**2)) * sex",
    "penguins.fit3_species": f"body_mass ~ {FLIPPER} + sex + species",
    "penguins.interaction": "body_mass ~ x1 * x2",
    "coaster.linear": "rating ~ time",
    "coaster.quadratic": "rating ~ time + I(time**2)",
    "coaster.cubic": "rating ~ time + I(time**2) + I(time**3)",
    "coaster.categorical": "rating ~ C(time)",
    "coaster.contrasts": "rating ~ linear + quadratic + cubic",
    "concrete28.linear": "strength ~ ratio",
    "concrete28.quadratic": "strength ~ ratio + I(ratio**2)",
    "concrete28.hinge_50": "strength ~ ratio + hinge(ratio, 50)",
    "concrete28.hinge_70": "strength ~ ratio + hinge(ratio, 70)",
    "nile.jump_1898": "volume ~ I(year - 1898) * I(1 * (year > 1898))",
    "concrete.interaction_raw": "strength ~ cement * water",
    "concrete.interaction_centered": "strength ~ x1 * x2",
    "concrete.surface": "strength ~ x1 + x2 + I(x1**2) + I(x2**2) + x1:x2",
}
WORKBOOK = {
    "mod1": "log_wage ~ educ",
    "mod2_raw": "log_wage ~ educ + I(educ**2)",
    "mod2_orthogonal": "log_wage ~ poly(educ, 2)",
    "mod2_centered": "log_wage ~ poly(educ - educ.mean(), 2, raw=True)",
    "mod3_raw": "log_wage ~ educ + I(educ**2) + I(educ**3)",
    "mod3_orthogonal": "log_wage ~ poly(educ, 3)",
    "mod4": "log_wage ~ educ * educ12",
    "mod4_jump_at_12": "log_wage ~ I(educ - 12) * educ12",
    "mod4_plain_log": "log(wage) ~ educ * educ12",
    "hinge_12": "log_wage ~ educ + hinge(educ, 12)",
}
# R keeps the formula's order, where patsy puts categories first: our position of each of R's terms.
R_ORDER = {
    "penguins.fit3": [0, 2, 3, 1],
    "penguins.fit4": [0, 2, 4, 1, 3, 5],
    "penguins.fit4_centered_200": [0, 2, 4, 1, 3, 5],
    "penguins.fit3_species": [0, 4, 5, 1, 2, 3],
}


def shipped(name):
    """The rows and columns that R had for this entry."""
    source = name.split(".")[0]
    data = cw.load({"cps": "wages", "concrete28": "concrete"}.get(source, source))
    if source == "coaster":
        return data.join(cw.contrast_codes(data.time), on="time")
    if source == "penguins":
        return data.eval("x1 = bill_dep - bill_dep.mean()\nx2 = flipper_len - flipper_len.mean()")
    if source == "concrete":
        return data.query("age == 28").drop_duplicates().eval("x1 = cement - cement.mean()\nx2 = water - water.mean()")
    if source == "concrete28":
        plain = data.query("age == 28 and slag == 0 and fly_ash == 0").drop_duplicates()
        return plain.assign(ratio=[round(ratio, 2) for ratio in 100 * plain.water / plain.cement])
    return data


def agree(ours, theirs):
    assert_allclose(np.asarray(ours, float), np.asarray(theirs, float), rtol=1e-8)


def assert_coefficients(fit, expected, order=slice(None)):
    table = cw.coefficients(fit).iloc[order]
    for column in ("estimate", "se", "t", "df", "p", "lower", "upper"):
        agree(table[column], expected[column])
    agree(fit.pvalues.iloc[order], expected["p"])


def assert_fit(fit, expected, order=slice(None)):
    assert_coefficients(fit, expected, order)
    ours = [fit.nobs, fit.ssr, np.sqrt(fit.scale), fit.rsquared, fit.rsquared_adj, fit.fvalue]
    agree(ours, [expected[name] for name in ("n", "rss", "sigma", "r2", "adj_r2", "f")])
    agree([fit.aic + 2, fit.bic + np.log(fit.nobs)], [expected["aic"], expected["bic"]])  # R counts sigma too


def assert_comparison(data, formulas, expected):
    table = cw.compare(*(cw.fit(formula, data) for formula in formulas))
    for column in ("df", "rss", "df_change", "ss_change", "f", "p"):
        agree(table[column], expected[column.replace("change", "diff")])


def assert_test(test, expected):
    agree(test[["f", "df_num", "df_den", "p"]], [expected[name][1] for name in ("f", "df_diff", "df", "p")])


def assert_vertex(table, expected):
    (point,) = table.itertuples()
    agree([point.x, point.se, point.height, point.height_se], [expected[name] for name in ("x", "x_se", "y", "y_se")])
    agree([point.lower, point.upper], expected["x_ci_t"])
    if expected["fieller"]["significant"] == "nowhere":
        assert point.fieller_set.ranges == ((-np.inf, np.inf),)
        return
    low, high = expected["fieller"]["bounds"]
    bounded = expected["fieller"]["significant"] == "outside"
    agree(point.fieller_set.ranges, [(low, high)] if bounded else [(-np.inf, low), (high, np.inf)])
    assert point.fieller_lower < point.x < point.fieller_upper


@pytest.mark.parametrize("name", SHIPPED)
def test_fits(r, name):
    assert_fit(cw.fit(SHIPPED[name], shipped(name)), r[name], R_ORDER.get(name, slice(None)))


def test_comparisons(r):
    small, large = SHIPPED["penguins.fit3"], SHIPPED["penguins.fit4"]
    penguins, coaster = cw.load("penguins"), cw.load("coaster")
    assert_comparison(penguins, [small, large], r["penguins.block_test"])
    assert_comparison(penguins, [f"{small} + species", f"{large} + species"], r["penguins.block_test_species"])
    block = cw.joint_test(cw.fit(large, penguins), "sex:flipper_len", "I(flipper_len**2):sex")
    assert_test(block, r["penguins.block_test"])
    steps = ["rating ~ 1", "rating ~ time", "rating ~ poly(time, 2)", SHIPPED["coaster.cubic"]]
    assert_comparison(coaster, steps, r["coaster.sequential_full_error"])
    assert_comparison(coaster, steps[1:3], r["coaster.sequential_own_error"]["quadratic"])
    assert_comparison(coaster, steps[2:], r["coaster.sequential_own_error"]["cubic"])
    assert_test(cw.lack_of_fit(cw.fit("rating ~ time", coaster)), r["coaster.lack_of_fit"])
    pieces = ["volume ~ year + hinge(year, 1898)", SHIPPED["nile.jump_1898"]]
    assert_comparison(cw.load("nile"), pieces, r["nile.hinge_vs_jump"])


@pytest.mark.parametrize("curve", ["exper + I(exper**2)", "poly(exper, 2)", "exper + squared"])
def test_vertex_in_any_basis(r, curve):
    wages = cw.load("wages").eval("centred = exper - 20\nsquared = centred**2")
    assert_vertex(cw.turning_points(cw.fit(f"log(wage) ~ {curve}", wages), "exper"), r["cps.experience_vertex"])


def test_leave_one_out(r):
    mcycle = cw.load("mcycle")
    agree(cw.errors_by_degree(mcycle, "times", "accel", 15)["loo"], r["mcycle.loocv_degree_1_to_15"])
    agree(cw.loo_error(cw.fit("accel ~ poly(times, 15)", mcycle)), r["mcycle.loocv_degree_1_to_15"][-1])


@pytest.fixture(params=["wages", "wages200"])
def workbook(request, oracle_data, r_all):
    data = oracle_data("wages")
    data = data.drop_duplicates("id") if request.param == "wages200" else data
    expected = {name.split(".")[1]: value for name, value in r_all.items() if name.startswith(f"{request.param}.")}
    assert len(data) == expected["setup"]
    return data.assign(log_wage=np.log(data.wage + 1), educ12=1 * (data.educ > 12)), expected


def test_workbook_models(workbook):
    data, expected = workbook
    for name, formula in WORKBOOK.items():
        assert_fit(cw.fit(formula, data), expected[name])
    robust = cw.fit(WORKBOOK["mod4"], data, cov_type="HC3")
    assert_coefficients(robust, expected["mod4_hc3"])
    agree(robust.cov_params(), expected["mod4_hc3"]["vcov"])
    comparisons = {
        "anova_12": ["mod1", "mod2_raw"],
        "anova_123": ["mod1", "mod2_raw", "mod3_orthogonal"],
        "anova_14": ["mod1", "mod4"],
        "anova_hinge_mod4": ["hinge_12", "mod4"],
    }
    for name, models in comparisons.items():
        assert_comparison(data, [WORKBOOK[model] for model in models], expected[name])


def test_workbook_curves(workbook):
    data, expected = workbook
    quadratic, new = cw.fit(WORKBOOK["mod2_raw"], data), pd.DataFrame({"educ": expected["poly_basis"]["x"]})
    assert_vertex(cw.turning_points(quadratic, "educ"), expected["vertex"])
    agree(cw.vif(quadratic), expected["vif"]["quadratic"])
    agree(cw.vif(cw.fit(WORKBOOK["mod3_raw"], data)), expected["vif"]["cubic"])
    agree(cw.vif(cw.fit(WORKBOOK["mod2_centered"], data)), 1 / (1 - expected["cor"]["centered"] ** 2))
    agree(cw.errors_by_degree(data, "educ", "log_wage", range(1, 9))["loo"], expected["loocv_degree_1_to_8"])
    cubic = cw.fit(WORKBOOK["mod3_orthogonal"], data)
    agree(cubic.predict(new), cubic.params.iloc[0] + expected["poly_basis"]["basis"] @ cubic.params.to_numpy()[1:])
    for fit in (quadratic, cw.fit(WORKBOOK["mod2_orthogonal"], data)):
        for kind, bands in expected["predict_mod2"].items():
            ours = fit.get_prediction(new).conf_int(obs=kind == "prediction")
            agree(ours.T, [bands["lower"], bands["upper"]])


def test_the_manual_prints_the_workbooks_tables(oracle, monkeypatch, capsys, request):
    page = (request.config.rootpath / "docs" / "departures.md").read_text()
    code = page.split("## The workbook's tables")[1].split("```text\n")[1].split("```")[0]
    monkeypatch.chdir(oracle / "data")
    exec(code, {})
    printed = capsys.readouterr().out.splitlines()
    for label, figures in [
        ("educ", "0.074802 0.007263 10.30"),
        ("poly(educ, 2, raw=True)[1]", "0.003985 0.002326 1.713 0.0875"),
        ("poly(educ, 2)[1]", "0.72366 0.42242 1.713 0.0875"),
        ("poly(educ, 3)[2]", "-0.5717 0.4220 -1.355 0.1763"),
        ("log(wage + 1) ~ poly(educ, 2)", "70.840 0.52368 2.9348 0.08747"),
        ("log(wage + 1) ~ poly(educ, 2)", "70.840 0.52368 2.9410 0.08714"),
        ("educ:educ12", "0.06144 0.02737 2.245 0.0253"),
        ("educ:educ12", "0.06144 0.01279"),
    ]:
        rows = [line.removeprefix(label).split() for line in printed if line.startswith(f"{label} ")]
        rounded = [{f"{float(cell):.{places}f}" for cell in row for places in range(7)} for row in rows]
        assert any(set(figures.split()) <= row for row in rounded), figures


def test_kuznets_and_chemical_reaction(oracle_data, r_all):
    data, formula = oracle_data("kuznets"), "gini ~ log(gdp_pc) + I(log(gdp_pc)**2)"
    fit = cw.fit(formula, data)
    assert_fit(fit, r_all["kuznets.quadratic"])
    assert_test(cw.joint_test(fit), r_all["kuznets.joint_test"])
    assert_vertex(cw.turning_points(fit, "log(gdp_pc)"), r_all["kuznets.vertex"])
    assert_vertex(cw.turning_points(cw.fit(formula, data, cov_type="HC3"), "log(gdp_pc)"), r_all["kuznets.vertex_hc3"])
    errors = cw.errors_by_degree(data.assign(x=np.log(data.gdp_pc)), "x", "gini", 8)
    agree(errors["loo"], r_all["kuznets.loocv_degree_1_to_8"])
    data = oracle_data("chemreact").eval("x1 = (time - 85) / 5\nx2 = (temp - 175) / 5")
    surface = cw.fit("yield_pct ~ block + x1 + x2 + I(x1**2) + I(x2**2) + x1:x2", data)
    assert_fit(surface, r_all["chemreact.surface"])
    assert_test(cw.lack_of_fit(surface), r_all["chemreact.lack_of_fit"])


@pytest.mark.parametrize("name", ["filip", "pontius", *(f"wampler{k}" for k in range(1, 6))])
@pytest.mark.parametrize("raw", [False, True])
def test_nist(oracle, name, raw):
    certified = json.loads((oracle / "nist" / "certified.json").read_text())[name]
    formula, data = f"y ~ poly(x, {certified['degree']}, raw={raw})", pd.read_csv(oracle / "nist" / f"{name}.csv")
    if raw and name == "filip":
        with pytest.raises(ValueError, match="ill-conditioned"):
            cw.fit(formula, data)
        return
    fit = cw.fit(formula, data)
    assert_allclose(cw.polynomial(fit, "x").coef, certified["coef"], rtol=1e-7)
    if raw:
        assert_allclose(fit.params, certified["coef"], rtol=1e-7)
        assert_allclose(fit.bse, certified["se"], rtol=1e-7, atol=1e-8 * (max(certified["se"]) == 0))


@pytest.mark.parametrize("name", ["wages", "penguins", "concrete", "nile", "mcycle", "coaster"])
def test_shipped_data_are_what_r_read(oracle_data, name):
    theirs = oracle_data({"wages": "cps1985", "coaster": "coaster_reconstructed"}.get(name, name))
    pd.testing.assert_frame_equal(cw.load(name), theirs)
