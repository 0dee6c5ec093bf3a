import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.spatial import Delaunay

import curvework as cw

SURFACE = "x1 * x2 + I(x1**2) + I(x2**2)"


@pytest.fixture
def concrete():
    data = cw.load("concrete").query("age == 28").drop_duplicates()
    yield data.assign(x1=data["cement"] - data["cement"].mean(), x2=data["water"] - data["water"].mean())
    plt.close("all")


def assert_agrees(point, expected):
    assert_allclose(point.location, expected["x"], rtol=1e-8)
    assert_allclose([point.height, *point.eigenvalues], [expected["y"], *expected["eigenvalues"]], rtol=1e-8)


@pytest.mark.parametrize("terms", [SURFACE, "poly(x1, 2) + poly(x2, 2) + I((x1 + 300) * x2)"])
def test_concrete_agrees_with_r(r, concrete, terms):
    point = cw.stationary_point(cw.fit(f"strength ~ {terms}", concrete), "x1", "x2")
    assert_agrees(point, r["concrete.stationary"])
    assert (point.kind, point.inside) == ("saddle", False)


def test_a_blocked_experiment_agrees_with_r(r_all, oracle_data):
    data = oracle_data("chemreact").eval("x1 = (time - 85) / 5\nx2 = (temp - 175) / 5")
    point = cw.stationary_point(smf.ols(f"yield_pct ~ block + {SURFACE}", data).fit(), "x1", "x2")
    assert_agrees(point, r_all["chemreact.stationary"])
    assert (point.kind, point.inside, point.held) == ("maximum", True, {"block": "B1"})
    raw = cw.fit("yield_pct ~ block + time * temp + I(time**2) + I(temp**2)", data)
    assert_allclose(cw.stationary_point(raw, "time", "temp").location, r_all["chemreact.stationary"]["time_temp"], 1e-8)


@pytest.mark.parametrize("seed", range(12))
def test_a_known_surface_is_recovered_in_any_units(seed):
    random = np.random.default_rng(seed)
    kind, signs = [("maximum", [-1, -1]), ("minimum", [1, 1]), ("saddle", [1, -1])][seed % 3]
    points, centre = random.normal(size=(40, 2)) @ [[1, 0.8], [0, 0.5]], random.normal(size=2)
    y = 7 + ((points - centre) @ random.normal(size=(2, 2))) ** 2 @ signs
    units = 10.0 ** random.integers(-3, 4, 2)
    data = pd.DataFrame((points + 50) * units, columns=["x1", "x2"]).assign(y=y)
    point = cw.stationary_point(cw.fit(f"y ~ {SURFACE}", data), "x1", "x2")
    assert_allclose([*(point.location / units - 50), point.height], [*centre, 7], rtol=1e-6)
    assert (point.kind, point.inside) == (kind, Delaunay(points).find_simplex(centre) >= 0)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        (f"{SURFACE} + I(x1**3)", "not a second-order"),
        ("poly(x1, 2) * poly(x2, 2)", "not a second-order"),
        ("x1 * x2 + hinge(x1, 0)", "not a second-order"),
        ("x1 + x2", "plane or a ridge"),
        ("poly(x1, 2) + x2", "plane or a ridge"),
        ("x1 * x2 + square", "square moves with"),
        ("poly(x1, 2) + poly(x2, 2) + product", "product moves with"),
        (f"{SURFACE} + x1 * slag", "also depends on slag"),
    ],
)
def test_a_model_of_another_shape_is_refused(concrete, terms, message):
    fit = cw.fit(f"strength ~ {terms}", concrete.eval("square = x1**2\nproduct = x1 * x2"))
    with pytest.raises(ValueError, match=message):
        cw.stationary_point(fit, "x1", "x2")


def test_contours_lie_at_their_heights(concrete):
    fit, ax = cw.fit(f"strength ~ {SURFACE} + slag", concrete), plt.subplots()[1]
    assert cw.plot_contour(fit, "x1", "x2", ax, at={"slag": 0}, levels=[30, 40]) is ax
    for height, path in zip([30, 40], ax.collections[1].get_paths(), strict=True):
        assert_allclose(
            fit.predict(pd.DataFrame(path.vertices, columns=["x1", "x2"]).assign(slag=0)), height, atol=0.02
        )
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title()) == ("x1", "x2", "Fitted strength")


def test_the_perspective_plot_spans_the_surface(concrete):
    fit = cw.fit("strength ~ x1 * x2", concrete)
    ax = cw.plot_surface(fit, "x1", "x2", points=False)
    corners = concrete[["x1"]].agg(["min", "max"]).merge(concrete[["x2"]].agg(["min", "max"]), how="cross")
    assert_allclose(ax.zz_dataLim.intervalx, fit.predict(corners).agg(["min", "max"]))
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_zlabel()) == ("x1", "x2", "strength")
    with pytest.raises(ValueError, match="3-D axes"):
        cw.plot_surface(fit, "x1", "x2", plt.subplots()[1])


def test_conditional_curves_are_the_fit_at_each_value(concrete):
    fit = cw.fit(f"strength ~ {SURFACE}", concrete)
    lines = cw.plot_conditional(fit, "x1", "x2").lines
    assert [line.get_label() for line in lines] == ["x2 = -19.3", "x2 = 0", "x2 = 19.3"]
    assert len({line.get_linestyle() for line in lines}) == 3
    for line, x2 in zip(lines, concrete["x2"].std() * np.array([-1, 0, 1]), strict=True):
        assert_allclose(line.get_ydata(), fit.predict(pd.DataFrame({"x1": line.get_xdata(), "x2": x2})))


def test_conditional_curves_of_groups():
    fit = cw.fit("body_mass ~ poly(flipper_len, 2) * sex", cw.load("penguins"))
    for at, expected in [(None, ["sex = female", "sex = male"]), ("male", ["sex = male"])]:
        assert [line.get_label() for line in cw.plot_conditional(fit, "flipper_len", "sex", at).lines] == expected
    plt.close("all")
