"""The plain statsmodels or NumPy way to each table and number."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import patsy
import statsmodels.formula.api as smf
from numpy.polynomial import Polynomial
from scipy import optimize, spatial, stats
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.outliers_influence import variance_inflation_factor


def t_table(fit: Any, weights: Any, labels: Any = None) -> pd.DataFrame:
    table = fit.t_test(np.array(weights)).summary_frame(xname=labels)
    table.insert(3, "df", fit.df_resid)
    return table


def f_series(fit: Any, weights: Any) -> pd.Series:
    test = fit.f_test(weights)
    return pd.Series({"f": test.fvalue, "df_num": test.df_num, "df_den": test.df_denom, "p": test.pvalue})


def coefficients(fit: Any) -> pd.DataFrame:
    ends = fit.conf_int()
    tests = {"estimate": fit.params, "se": fit.bse, "t": fit.tvalues, "df": fit.df_resid, "p": fit.pvalues}
    return pd.DataFrame(tests | {"lower": ends[0], "upper": ends[1]})


def compare(*fits: Any) -> pd.DataFrame:
    table = anova_lm(*fits)
    table.insert(2, "r2", [fit.rsquared for fit in fits])
    table.insert(3, "r2_change", table["r2"].diff())
    return table


def lack_of_fit(fit: Any, data: pd.DataFrame) -> pd.Series:
    groups = data.groupby("dose")["y"]
    pure, df_den = ((data["y"] - groups.transform("mean")) ** 2).sum(), len(data) - groups.ngroups
    lack, df_num = fit.ssr - pure, fit.df_resid - df_den
    f = lack / df_num / (pure / df_den)
    p = stats.f.sf(f, df_num, df_den)
    return pd.Series({"f": f, "df_num": df_num, "df_den": df_den, "p": p, "lack": lack, "pure": pure})


def vif(fit: Any) -> pd.Series:
    design, names = fit.model.exog, fit.model.exog_names
    return pd.Series({names[k]: variance_inflation_factor(design, k) for k in range(1, len(names))})


def contrast_codes(column: pd.Series) -> pd.DataFrame:
    """patsy's codes have length 1; making them whole numbers has no plain way."""
    levels = np.sort(column.unique())
    codes = patsy.Poly(levels).code_without_intercept(list(levels))
    return pd.DataFrame(codes.matrix, levels, codes.column_suffixes)


def polynomial(fit: Any, data: pd.DataFrame) -> Polynomial:
    x = np.linspace(data["x"].min(), data["x"].max(), 4)
    return Polynomial.fit(x, fit.predict(pd.DataFrame({"x": x, "w": data["w"].mean()})), 3).convert()


def zeros_of_t(fit: Any, weights: Any) -> np.ndarray:
    """Where c₀ + c₁z is just significant, given weights for c₀ and c₁."""
    c, v = weights @ fit.params.to_numpy(), weights @ fit.cov_params().to_numpy() @ weights.T
    excess = np.outer(c, c) - stats.t.ppf(0.975, fit.df_resid) ** 2 * v
    return np.sort(np.roots([excess[1, 1], 2 * excess[0, 1], excess[0, 0]]))


def turning_points(fit: Any, data: pd.DataFrame) -> pd.DataFrame:
    b2, place = fit.params["I(x ** 2)"], -fit.params["x"] / (2 * fit.params["I(x ** 2)"])
    tests = fit.t_test(np.array([[1, place, place**2, data["w"].mean()], [0, 1, 2 * place, 0]]))
    se = tests.sd[1] / abs(2 * b2)
    reach = stats.t.ppf(0.975, fit.df_resid) * se
    low, high = zeros_of_t(fit, np.array([[0, 1, 0, 0], [0, 0, 2, 0]]))
    point = {"x": place, "kind": "maximum" if b2 < 0 else "minimum"}
    point |= {"inside": data["x"].min() <= place <= data["x"].max(), "height": tests.effect[0]}
    point |= {"height_se": tests.sd[0], "se": se, "lower": place - reach, "upper": place + reach}
    return pd.DataFrame([point | {"fieller_lower": low, "fieller_upper": high}])


def simple_slopes(fit: Any, data: pd.DataFrame) -> pd.DataFrame:
    values = data["z"].mean() + data["z"].std() * np.array([-1, 0, 1])
    return t_table(fit, [[0, 1, 0, z, 0] for z in values], list(values))


def johnson_neyman(fit: Any, data: pd.DataFrame) -> dict[str, Any]:
    bounds, low, high = zeros_of_t(fit, np.eye(5)[[1, 3]]), data["z"].min(), data["z"].max()
    edges = np.array([low, *bounds[(low < bounds) & (bounds < high)], high])
    tests = fit.t_test(np.array([[0, 1, 0, z, 0] for z in (edges[1:] + edges[:-1]) / 2]))
    slope = np.where(tests.pvalue > 0.05, "not significant", np.where(tests.effect > 0, "positive", "negative"))
    regions = {"lower": edges[:-1], "upper": edges[1:], "slope": slope, "rows": np.histogram(data["z"], edges)[0]}
    return {"bounds": bounds, "data_range": (low, high), "regions": pd.DataFrame(regions)}


def stationary_point(fit: Any, data: pd.DataFrame) -> dict[str, Any]:
    b0, b1, b2, b11, b22, b12 = fit.params
    curvature = np.array([[b11, b12 / 2], [b12 / 2, b22]])
    place = -np.linalg.solve(curvature, [b1, b2]) / 2
    inside = (spatial.ConvexHull(data[["x", "z"]]).equations @ [*place, 1] <= 0).all()
    bends = np.linalg.eigvalsh(curvature)[::-1]
    return {"location": place, "height": b0 + place @ [b1, b2] / 2, "eigenvalues": bends, "inside": inside}


def loo_error(fit: Any) -> float:
    return np.mean(fit.get_influence().resid_press ** 2)


def errors_by_degree(data: pd.DataFrame) -> pd.DataFrame:
    x, y, table = data["x"].to_numpy(), data["y"].to_numpy(), {}
    for degree in range(1, 7):
        q = np.linalg.qr(np.vander((x - x.mean()) / x.std(), degree + 1)).Q
        residuals, leverage = y - q @ (q.T @ y), (q**2).sum(axis=1)
        table[degree] = {"training": np.mean(residuals**2), "loo": np.mean((residuals / (1 - leverage)) ** 2)}
    return pd.DataFrame.from_dict(table, orient="index")


def joined_rss(knots: Any, x: np.ndarray, y: np.ndarray) -> float:
    design = np.column_stack([np.ones_like(x), x, *(np.maximum(x - knot, 0) for knot in np.ravel(knots))])
    return np.sum((y - design @ np.linalg.lstsq(design, y)[0]) ** 2)


def best_knot(data: pd.DataFrame) -> dict[str, Any]:
    """A grid and then a local search, which proves nothing but agrees here."""
    rss = partial(joined_rss, x=data["x"].to_numpy(), y=data["y"].to_numpy())
    grid = np.linspace(data["x"].min(), data["x"].max(), 102)[1:-1]
    profile = pd.DataFrame({"knot": grid, "rss": [rss(knot) for knot in grid]})
    best, df = profile["rss"].argmin(), len(data) - 4
    found = optimize.minimize_scalar(rss, bounds=grid[[best - 1, best + 1]])
    cutoff = found.fun * (1 + stats.f.ppf(0.95, 1, df) / df)
    ends = [optimize.brentq(lambda knot: rss(knot) - cutoff, found.x, end, xtol=1e-6) for end in grid[[0, -1]]]
    smf.ols(f"y ~ x + np.maximum(x - {found.x}, 0)", data).fit()
    return {"knot": found.x, "rss": found.fun, "profile_interval": ends}


def best_knots(data: pd.DataFrame) -> dict[str, Any]:
    """As many starts as the library takes, compared on as large a sample."""

    def curve(x: np.ndarray, first: float, second: float, *b: float) -> np.ndarray:
        return b[0] + b[1] * x + b[2] * np.maximum(x - first, 0) + b[3] * np.maximum(x - second, 0)

    x, y = data["x"].to_numpy(), data["bent"].to_numpy()
    rss = partial(joined_rss, x=x[:2000], y=y[:2000])
    starts = sorted(np.sort(np.random.default_rng(0).choice(x, (200, 2))), key=rss)[:11]
    ends = [optimize.curve_fit(curve, x[:2000], y[:2000], [*start, 1, 1, 1, 1])[0] for start in starts]
    knots = np.sort(optimize.curve_fit(curve, x, y, min(ends, key=lambda end: rss(end[:2])))[0][:2])
    fit = smf.ols("bent ~ x" + "".join(f" + np.maximum(x - {knot}, 0)" for knot in knots), data).fit()
    return {"rss": fit.ssr}


def apa(fit: Any) -> str:
    p = "< .001" if fit.f_pvalue < 0.001 else f"= {fit.f_pvalue:.3f}"
    return f"R² = {fit.rsquared:.3f}, F({fit.df_model:.0f}, {fit.df_resid:.0f}) = {fit.fvalue:.2f}, p {p}"
