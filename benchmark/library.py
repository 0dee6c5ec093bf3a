"""Each library function beside the plain statsmodels, NumPy or matplotlib way to the same result, on simulated data.

A plain way knows its one model, so it writes contrasts by hand and checks nothing. The two results must agree before
they are timed. Times are CPU seconds on one thread, the best of several. Fits are made beforehand and start each run
with nothing cached, and plots draw on axes made beforehand and are not rendered.
"""

import multiprocessing
import os
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import patsy
import statsmodels.formula.api as smf
from formulaic.transforms.poly import poly as formulaic_poly
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.polynomial import Polynomial
from scipy import optimize, spatial, stats
from statsmodels.graphics.gofplots import qqplot
from statsmodels.nonparametric.smoothers_lowess import lowess
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.outliers_influence import variance_inflation_factor

import curvework as cw
from curvework import poly  # noqa: F401 (a formula reads it)

SIZES = (500, 100_000)
KNOTS = [3, 5, 7]
FORMULAS = {
    "line": "y ~ x + w",
    "quadratic": "y ~ x + I(x**2) + w",
    "cubic": "y ~ poly(x, 3) + w",
    "doses": "y ~ dose + I(dose**2)",
    "broken": "y ~ x + I(1.0 * (x > 4)) + np.maximum(x - 4, 0) + w",
    "product": "y ~ x + z + x:z + w",
    "surface": "y ~ x + z + I(x**2) + I(z**2) + x:z",
}


def simulated(size: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    x, z, w = random.uniform(0, 10, (3, size))
    y = 2 * x - 0.3 * x**2 + z - 0.2 * z**2 + 0.2 * x * z + 0.1 * w + random.normal(size=size)
    bent = x - 3 * np.maximum(x - 3, 0) + 3 * np.maximum(x - 7, 0) + random.normal(size=size)
    return pd.DataFrame({"x": x, "z": z, "w": w, "dose": x.round(), "y": y, "bent": bent})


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


def scatter(ax: Any, *columns: Any, **labels: str) -> Any:
    ax.scatter(*columns, color="0.35", s=14, alpha=0.45, linewidths=0)
    ax.set(**labels)
    return ax


def plot_fit(fit: Any, data: pd.DataFrame, ax: Axes) -> Axes:
    x = np.linspace(data["x"].min(), data["x"].max(), 300)
    curve = fit.get_prediction(pd.DataFrame({"x": x, "w": data["w"].mean()}))
    ax.plot(x, curve.predicted_mean)
    ax.fill_between(x, *curve.conf_int().T, alpha=0.2)
    return scatter(ax, data["x"], data["y"], xlabel="x", ylabel="y")


def smoothed(ax: Axes, x: Any, y: Any, ylabel: str) -> Axes:
    ax.plot(*lowess(y, x, frac=0.5, it=0, delta=np.ptp(x) / 100).T)
    return scatter(ax, x, y, xlabel="Fitted value", ylabel=ylabel)


def plot_residuals(fit: Any, ax: Axes) -> Axes:
    ax.axhline(0)
    return smoothed(ax, fit.fittedvalues, fit.resid, "Residual")


def plot_qq(fit: Any, ax: Axes) -> Axes:
    qqplot(fit.get_influence().resid_studentized_internal, a=0.5, line="q", ax=ax)
    return ax


def plot_diagnostics(fit: Any, axes: np.ndarray) -> np.ndarray:
    influence = fit.get_influence()
    residuals = influence.resid_studentized_internal
    plot_residuals(fit, axes[0])
    qqplot(residuals, a=0.5, line="q", ax=axes[1])
    smoothed(axes[2], fit.fittedvalues, np.sqrt(np.abs(residuals)), "√|standardised residual|")
    scatter(axes[3], influence.hat_matrix_diag, residuals, xlabel="Leverage", ylabel="Residual").axhline(0)
    for ax, title in zip(axes, ("Shape", "Normality", "Spread", "Pull"), strict=True):
        ax.set_title(title)
    return axes


def plot_johnson_neyman(fit: Any, data: pd.DataFrame, ax: Axes) -> Axes:
    regions = johnson_neyman(fit, data)["regions"]
    ax.axhline(0)
    for region in regions.itertuples():
        z = np.linspace(region.lower, region.upper, 100)
        slopes = fit.t_test(np.eye(5)[1] + np.outer(z, np.eye(5)[3]))
        ax.plot(z, slopes.effect, "--" if region.slope == "not significant" else "-", label=region.slope)
        ax.fill_between(z, *slopes.conf_int().T, alpha=0.2)
    for bound in regions["lower"][1:]:
        ax.axvline(bound, label=f"Bound at {bound:.4g}")
    ax.legend()
    ax.set(xlabel="z", ylabel="Slope of y on x")
    return ax


def mesh(fit: Any, data: pd.DataFrame) -> tuple[np.ndarray, ...]:
    x, z = np.meshgrid(*(np.linspace(data[name].min(), data[name].max(), 50) for name in "xz"))
    return x, z, fit.predict(pd.DataFrame({"x": x.ravel(), "z": z.ravel()})).to_numpy().reshape(x.shape)


def plot_surface(fit: Any, data: pd.DataFrame, ax: Any) -> Axes:
    ax.plot_surface(*mesh(fit, data), rcount=25, ccount=25, cmap="viridis", alpha=0.75, edgecolor="white")
    return scatter(ax, data["x"], data["z"], data["y"], xlabel="x", ylabel="z", zlabel="y")


def plot_contour(fit: Any, data: pd.DataFrame, ax: Axes) -> Axes:
    heights = mesh(fit, data)
    bands = ax.contourf(*heights, levels=10, alpha=0.35)
    ax.clabel(ax.contour(*heights, levels=bands.levels, colors="0.15"), fmt="%g", fontsize="small")
    return scatter(ax, data["x"], data["z"], xlabel="x", ylabel="z", title="Fitted y")


def plot_conditional(fit: Any, data: pd.DataFrame, ax: Axes) -> Axes:
    x = np.linspace(data["x"].min(), data["x"].max(), 300)
    for z in data["z"].mean() + data["z"].std() * np.array([-1, 0, 1]):
        ax.plot(x, fit.predict(pd.DataFrame({"x": x, "z": z})), label=f"z = {z:.3g}")
    ax.legend()
    return scatter(ax, data["x"], data["y"], xlabel="x", ylabel="y")


def cases(data: pd.DataFrame, a: dict[str, Any], b: dict[str, Any]) -> dict[str, tuple[Callable, Callable]]:
    """Ours, on the fits `a`, and the plain way, on the fits `b`. Those named plot_ take axes."""
    x, p = data["x"], partial
    return {
        "fit": (p(cw.fit, FORMULAS["quadratic"], data), lambda: smf.ols(FORMULAS["quadratic"], data).fit()),
        "coefficients": (p(cw.coefficients, a["quadratic"]), p(coefficients, b["quadratic"])),
        "compare": (p(cw.compare, a["line"], a["quadratic"]), p(compare, b["line"], b["quadratic"])),
        "joint_test": (p(cw.joint_test, a["product"], "z", "x:z"), p(f_series, b["product"], np.eye(5)[2:4])),
        "lack_of_fit": (p(cw.lack_of_fit, a["doses"]), p(lack_of_fit, b["doses"], data)),
        "apa": (p(cw.apa, a["quadratic"]), p(apa, b["quadratic"])),
        "poly": (p(cw.poly, x, 3), lambda: np.asarray(formulaic_poly(x.to_numpy(), 3, _state={}))),
        "polynomial": (p(cw.polynomial, a["cubic"], "x"), p(polynomial, b["cubic"], data)),
        "vif": (p(cw.vif, a["quadratic"]), p(vif, b["quadratic"])),
        "contrast_codes": (p(cw.contrast_codes, data["dose"].clip(1, 5)), p(contrast_codes, data["dose"].clip(1, 5))),
        "turning_points": (p(cw.turning_points, a["quadratic"], "x"), p(turning_points, b["quadratic"], data)),
        "loo_error": (p(cw.loo_error, a["quadratic"]), p(loo_error, b["quadratic"])),
        "holdout_error": (
            p(cw.holdout_error, a["quadratic"], data),
            lambda: np.mean((data["y"] - b["quadratic"].predict(data)) ** 2),
        ),
        "errors_by_degree": (p(cw.errors_by_degree, data, "x", "y", 6), p(errors_by_degree, data)),
        "hinge": (p(cw.hinge, x, 4), lambda: np.maximum(x - 4, 0)),
        "truncated_powers": (
            p(cw.truncated_powers, x, KNOTS),
            lambda: pd.DataFrame({knot: np.maximum(x - knot, 0) ** 3 for knot in KNOTS}),
        ),
        "bspline": (p(cw.bspline, x, KNOTS), p(patsy.bs, x, knots=KNOTS)),
        "percent_change": (p(cw.percent_change, x), lambda: 100 * (np.exp(x) - 1)),
        "simple_trends": (
            p(cw.simple_trends, a["broken"], "x", 4),
            p(t_table, b["broken"], [[0, 1, 0, 0, 0], [0, 1, 0, 1, 0]], ["below 4", "above 4"]),
        ),
        "jump": (p(cw.jump, a["broken"], "x", 4), lambda: t_table(b["broken"], [[0, 0, 1, 0, 0]]).iloc[0]),
        "best_knot": (p(cw.best_knot, data, "x", "y"), p(best_knot, data)),
        "best_knots": (p(cw.best_knots, data, "x", "bent", 2), p(best_knots, data)),
        "block_test": (p(cw.block_test, a["product"], "z"), p(f_series, b["product"], "x:z = 0")),
        "simple_slopes": (p(cw.simple_slopes, a["product"], "x", "z"), p(simple_slopes, b["product"], data)),
        "johnson_neyman": (p(cw.johnson_neyman, a["product"], "x", "z"), p(johnson_neyman, b["product"], data)),
        "stationary_point": (p(cw.stationary_point, a["surface"], "x", "z"), p(stationary_point, b["surface"], data)),
        "plot_fit": (p(cw.plot_fit, a["quadratic"], "x"), p(plot_fit, b["quadratic"], data)),
        "plot_residuals": (p(cw.plot_residuals, a["quadratic"], None), p(plot_residuals, b["quadratic"])),
        "plot_qq": (p(cw.plot_qq, a["quadratic"]), p(plot_qq, b["quadratic"])),
        "plot_diagnostics": (p(cw.plot_diagnostics, a["quadratic"]), p(plot_diagnostics, b["quadratic"])),
        "plot_johnson_neyman": (
            p(cw.plot_johnson_neyman, a["product"], "x", "z"),
            p(plot_johnson_neyman, b["product"], data),
        ),
        "plot_surface": (p(cw.plot_surface, a["surface"], "x", "z"), p(plot_surface, b["surface"], data)),
        "plot_contour": (p(cw.plot_contour, a["surface"], "x", "z"), p(plot_contour, b["surface"], data)),
        "plot_conditional": (
            p(cw.plot_conditional, a["surface"], "x", "z", None),
            p(plot_conditional, b["surface"], data),
        ),
    }


def arguments(name: str) -> list[Any]:
    if name == "plot_diagnostics":
        return [Figure().subplots(4)]
    return [Figure().add_subplot(projection="3d" if name == "plot_surface" else None)] if "plot" in name else []


def numbers(name: str, result: Any) -> np.ndarray:
    """What the two ways must agree on. For a plot, that is the extent of what it draws."""
    if "plot" in name:
        return np.ravel([ax.dataLim.extents for ax in np.ravel(result)])
    if name == "apa":
        return np.array([float(result.split(" = ")[2].split(", p")[0].replace(",", ""))])
    if name == "compare":  # statsmodels fills the first row's gaps in another way
        result = result[1:]
    if name == "contrast_codes":
        result = result / np.linalg.norm(result, axis=0)
    if isinstance(result, pd.DataFrame):
        result = result.select_dtypes(["number", "bool"])
    return np.asarray(result.coef if name == "polynomial" else getattr(result, "params", result), dtype=float)


def require_agreement(name: str, ours: Any, plain: Any) -> None:
    fields = plain if isinstance(plain, dict) else {}
    for one, other in [(getattr(ours, field), value) for field, value in fields.items()] or [(ours, plain)]:
        # A local search for knots stops near the best, and a line drawn by statsmodels runs a little further.
        tolerance = 0.1 if name in ("plot_qq", "plot_diagnostics") else 1e-3 if "knot" in name else 1e-6
        np.testing.assert_allclose(numbers(name, one), numbers(name, other), tolerance, 1e-9, err_msg=name)


def measure(size: int) -> list[tuple[str, int, float, float]]:
    data, found = simulated(size), []
    ours = {name: cw.fit(formula, data) for name, formula in FORMULAS.items()}
    plain = {name: smf.ols(formula, data).fit() for name, formula in FORMULAS.items()}

    def run(name: str, way: Callable) -> tuple[float, Any]:
        for fit in (*ours.values(), *plain.values()):
            fit._cache.clear()
        given, started = arguments(name), time.process_time()
        result = way(*given)
        return time.process_time() - started, result

    for name, ways in cases(data, ours, plain).items():
        require_agreement(name, *(run(name, way)[1] for way in ways))
        times: list[list[float]] = []
        until = time.process_time() + 0.25
        while len(times) < 3 or time.process_time() < until:
            times.append([run(name, way)[0] for way in ways])
        our_time, plain_time = np.min(times, axis=0).tolist()
        found.append((name, size, our_time, plain_time))
    return found


def on_one_thread(work: Callable, *given: Any) -> Any:
    """In a new process, because BLAS reads its number of threads once, and idle threads would count as CPU time."""
    with patch.dict(os.environ, OPENBLAS_NUM_THREADS="1"), multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(work, given)


def rows() -> list[tuple[str, int, float, float]]:
    """Function, rows of data, our seconds and the plain way's seconds."""
    return [row for size in SIZES for row in on_one_thread(measure, size)]


def growth() -> dict[str, float]:
    """How many times longer a million rows take than 100,000. Linear work gives about 10, and quadratic work 100."""
    seconds = []
    for data in map(simulated, (100_000, 1_000_000)):
        fit = cw.fit(FORMULAS["quadratic"], data)
        ways: dict[str, Callable] = {
            "best_knot": partial(cw.best_knot, data, "x", "y"),
            "best_knots": partial(cw.best_knots, data, "x", "bent", 2),
            "loo_error": lambda fit=fit: (fit._cache.clear(), cw.loo_error(fit)),
            "errors_by_degree": partial(cw.errors_by_degree, data, "x", "y", 6),
        }
        seconds.append(
            {name: min(timeit.Timer(way, timer=time.process_time).repeat(2, 1)) for name, way in ways.items()}
        )
    return {name: seconds[1][name] / small for name, small in seconds[0].items()}


if __name__ == "__main__":
    print(f"{'Function':20}{'Rows':>8}{'Ours, ms':>10}{'Plain, ms':>11}{'Ratio':>7}")
    for function, size, our_time, plain_time in rows():
        print(f"{function:20}{size:8}{our_time * 1e3:10.2f}{plain_time * 1e3:11.2f}{our_time / plain_time:7.2f}")
    for function, times in on_one_thread(growth).items():
        print(f"{function} takes {times:.1f} times as long on 1,000,000 rows as on 100,000")
