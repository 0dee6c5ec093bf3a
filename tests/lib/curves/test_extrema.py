import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import curvework as cw

X = np.linspace(-2, 3, 30)


@pytest.mark.parametrize(
    ("degree", "y", "expected"),
    [
        (2, 20 + X - 2 * X**2, [(0.25, "maximum", True, 20.125)]),
        (2, (X - 9) ** 2, [(9, "minimum", False, 0)]),
        (3, X**3 - 3 * X, [(-1, "maximum", True, 2), (1, "minimum", True, -2)]),
        (4, X**4, [(0, "minimum", True, 0)]),
        (3, X**3 + X, []),
        (3, X**3, []),
        (2, 2 * X, []),
        (1, 2 * X, []),
    ],
)
def test_known_curves(degree, y, expected):
    table = cw.turning_points(cw.fit(f"y ~ poly(x, {degree})", {"x": X, "y": y}), "x")
    found = list(table[["x", "kind", "inside", "height"]].itertuples(index=False))
    assert found == [pytest.approx(point, abs=1e-4) for point in expected]


@pytest.mark.parametrize("seed", range(15))
def test_the_fieller_set_is_where_the_slope_is_not_significant(seed):
    random, degree = np.random.default_rng(seed), 2 + 2 * (seed % 2)
    data = pd.DataFrame({"x": X, "y": X**2 + random.normal(0, 1 + 2 * seed, len(X))})
    fit = cw.fit(f"y ~ poly(x, {degree}, raw=True)", data, cov_type="HC3")
    grid, k = np.linspace(-30, 30, 601)[:, None], np.arange(1, degree + 1)
    p = fit.t_test(np.column_stack([0 * grid, k * grid ** (k - 1)])).pvalue
    table = cw.turning_points(fit, "x", level=0.9)
    covered = [any(low <= x <= high for low, high in table.fieller_set[0].ranges) for x in grid.ravel()]
    assert covered == list(p > 0.1)
    assert ((table.fieller_lower < table.x) & (table.x < table.fieller_upper)).all()


def test_delta_errors_of_a_cubic_match_a_numerical_gradient():
    fit = cw.fit("accel ~ poly(times, 3, raw=True)", cw.load("mcycle"))

    def places(b):
        return np.polynomial.Polynomial(b).deriv().roots()

    b = fit.params.to_numpy()
    gradient = np.column_stack([(places(b + h) - places(b - h)) / (2 * h.sum()) for h in np.diag(b * 1e-6)])
    expected = np.sqrt(np.diag(gradient @ fit.cov_params().to_numpy() @ gradient.T))
    assert_allclose(cw.turning_points(fit, "times").se, expected, rtol=1e-5)
