from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import curvework as cw


def rss_at(data, *knots):
    x = data["x"].to_numpy()
    design = np.column_stack([np.ones(len(x)), x, *(np.maximum(x - knot, 0) for knot in knots)])
    return np.sum((data["y"].to_numpy() - design @ np.linalg.lstsq(design, data["y"].to_numpy())[0]) ** 2)


def simulate(seed, rows=30):
    random = np.random.default_rng(seed)
    x = [random.uniform(0, 10, rows), random.integers(0, 9, rows) * 1.0, random.lognormal(0, 1.5, rows)][seed % 3]
    return pd.DataFrame({"x": x, "y": random.normal() * np.abs(x - np.median(x)) + random.normal(size=rows)})


def assert_agrees(found, best, segmented, rtol):
    assert_allclose([found.knot, found.rss], [best["psi"], best["rss"]], rtol=1e-8)
    assert found.df == segmented["df"]
    assert_allclose([found.se, *found.wald_interval], [segmented["se"], *segmented["ci"]], rtol=rtol)
    assert_allclose(found.fit.params, segmented["coef"], rtol=10 * rtol)


def test_penguins_agree_with_r(r):
    found = cw.best_knot(cw.load("penguins"), "flipper_len", "body_mass")
    assert_agrees(found, r["penguins.best_knot"], r["penguins.segmented"], rtol=1e-8)
    assert "profile_interval" in repr(found)
    assert "float64" not in repr(found)


def test_knots_on_a_data_value_agree_with_r(r_all, oracle_data):
    kuznets = oracle_data("kuznets").eval("log_gdp = log(gdp_pc)")
    for name, found in {
        "kuznets": cw.best_knot(kuznets, "log_gdp", "gini"),
        "concrete28": cw.best_knot(oracle_data("concrete28"), "ratio", "strength"),
    }.items():  # segmented stops about five digits short of such a knot
        assert_agrees(found, r_all[f"{name}.best_knot"], r_all[f"{name}.segmented"], rtol=2e-5)


def test_the_profile_shows_the_local_optimum_where_segmented_can_stop(r_all, oracle_data):
    local = r_all["concrete28.segmented_local_optimum"]
    profile = cw.best_knot(oracle_data("concrete28"), "ratio", "strength").profile
    dip = profile[profile["knot"].between(55.2, 55.5)].nsmallest(1, "rss")
    assert_allclose(dip.iloc[0], [local["psi"], local["rss"]], rtol=1e-6)


@pytest.mark.parametrize("seed", range(24))
def test_no_knot_beats_the_best_and_the_interval_holds_all_that_come_close(seed):
    data = simulate(seed)
    found = cw.best_knot(data, "x", "y")
    values = np.unique(data["x"])
    tried = np.linspace(values[:-1], values[1:], 6).ravel()
    sums = np.array([rss_at(data, knot) for knot in tried])
    assert found.rss <= sums.min() * (1 + 1e-10)
    assert_allclose([rss_at(data, found.knot), found.fit.ssr], found.rss)
    assert_allclose(found.profile["rss"][::10], [rss_at(data, knot) for knot in found.profile["knot"][::10]])

    cutoff = found.rss * (1 + stats.f.ppf(0.95, 1, 26) / 26)
    low, high = found.profile_interval
    assert low <= found.knot <= high
    assert np.all(sums[(tried < low) | (tried > high)] > cutoff)
    for end, edge, neighbour in ((low, *values[:2]), (high, *values[:-3:-1])):
        assert rss_at(data, neighbour) <= cutoff if end == edge else rss_at(data, end) == pytest.approx(cutoff)


def test_units_origin_order_names_and_gaps_do_not_matter():
    data = simulate(0, rows=80)
    moved = pd.DataFrame({"the year": 1e6 + data["x"] * 100, "yield": data["y"] / 1e6 + 5})[::-1]
    moved.loc[100] = [np.nan, 1]
    first, second = cw.best_knot(data, "x", "y"), cw.best_knot(moved, "the year", "yield")
    assert_allclose([(second.knot - 1e6) / 100, second.se / 100, second.df], [first.knot, first.se, 76], rtol=1e-6)


def test_a_line_without_noise_is_recovered():
    x = np.arange(40.0)
    data = pd.DataFrame({"x": x, "one": cw.hinge(x, 12.3), "two": x - 3 * cw.hinge(x, 12.3) + cw.hinge(x, 30.6)})
    found = cw.best_knot(data, "x", "one")
    assert_allclose([found.knot, *found.wald_interval, *found.profile_interval], 12.3, rtol=1e-6)
    assert_allclose(cw.best_knots(data, "x", "two", 2, starts=3).knots, [12.3, 30.6])


@pytest.mark.parametrize("seed", range(6))
def test_two_knots_are_as_good_as_any_pair_of_data_values(seed):
    data = simulate(seed, rows=20)
    found = cw.best_knots(data, "x", "y", 2)
    assert found.rss <= min(rss_at(data, *pair) for pair in combinations(np.unique(data["x"])[1:-1], 2)) * (1 + 1e-9)
    assert found.fit.ssr == pytest.approx(found.rss)
    assert (found.df, found.proven_global) == (14, False)


@pytest.mark.parametrize("count", [3, 4])
def test_several_knots_keep_their_distance_and_no_single_move_helps(count):
    data = simulate(1, rows=40).assign(x=np.arange(40) // 4)
    found = cw.best_knots(data, "x", "y", count, starts=20)
    assert np.diff([0, *found.knots, 9]).min() >= 1
    for others in combinations(found.knots, count - 1):
        moves = [knot for knot in range(1, 9) if np.abs(np.subtract(others, knot)).min() >= 1]
        assert found.rss <= min((rss_at(data, knot, *others) for knot in moves), default=np.inf) * (1 + 1e-9)


def test_knots_are_found_among_thousands_of_rows():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 5000)
    data = pd.DataFrame({"x": x, "y": cw.hinge(x, 3) - 2 * cw.hinge(x, 7) + random.normal(0, 0.3, 5000)})
    found = cw.best_knots(data, "x", "y", 2, starts=10)
    assert_allclose(found.knots, [3, 7], atol=0.1)
    assert found.rss == pytest.approx(rss_at(data, *found.knots))
    assert found.rss <= rss_at(data, 3, 7)


def test_one_knot_is_the_global_one():
    data = simulate(3)
    found = cw.best_knots(data, "x", "y", 1)
    assert found.proven_global
    assert found.knots == pytest.approx([cw.best_knot(data, "x", "y").knot])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: cw.best_knot(data, "z", "y"), "Choose from: x, y"),
        (lambda data: cw.best_knot(data, data["x"], data["y"]), "names of two"),
        (lambda data: cw.best_knot(data.astype({"x": str}), "x", "y"), "numeric column"),
        (lambda data: cw.best_knot(data[:4], "x", "y"), "5 complete rows"),
        (lambda data: cw.best_knot(data.assign(x=data["x"] // 4), "x", "y"), "4 different values"),
        (lambda data: cw.best_knot(data.assign(y=3 * data["x"]), "x", "y"), "straight line"),
        (lambda data: cw.best_knot(data.assign(y=np.inf), "x", "y"), "infinite"),
        (lambda data: cw.best_knot(data, "x", "y", level=95), "between 0 and 1"),
        (lambda data: cw.best_knots(data, "x", "y", 0), "from 1 to 10"),
        (lambda data: cw.best_knots(data.assign(y=3 * data["x"]), "x", "y", 2), "straight line"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(simulate(0))
