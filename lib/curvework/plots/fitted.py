"""Pictures of a fit and of its residuals. Each draws on the axes given, or on new ones, and returns them."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike
from scipy import special
from statsmodels.nonparametric.smoothers_lowess import lowess

from ..curves.shape import trace
from ..fits.combinations import Fit, critical_t, error_df, estimates, leverages, require_fit, unlabelled
from ..fits.design import is_categorical, observed, predictors, require_predictors, rows_used

DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)))
MARKERS = "o^sDvP"
POINTS: dict[str, Any] = {"s": 14, "alpha": 0.45, "linewidths": 0}
GREY = "0.35"


def plot_fit(
    fit: Fit,
    x: str,
    ax: Axes | None = None,
    band: bool | str = True,
    by: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    level: float = 0.95,
    points: bool = True,
    span: tuple[float, float] | None = None,
    label: str | None = None,
    **style: Any,
) -> Axes:
    """The data, the fitted curve along x and its confidence band, or with `band="prediction"` the band for new rows.

    `by` draws a curve for each group. Other predictors stay at `at` or at typical values. `span` sets the range of
    the curve, and `style` goes to matplotlib's `plot`.
    """
    if band not in (True, False, None, "confidence", "prediction"):
        raise ValueError(f'band must be True, False, "confidence" or "prediction"; got {band!r}.')
    values, groups = observed(fit, x), _groups(fit, by)
    ax = ax or plt.subplots()[1]
    if points and groups[0][2] is None:
        ax.scatter(values, fit.model.endog, facecolors=GREY, **POINTS)
    for name, held, members in groups:
        number = sum(line.get_gid() == "fit" for line in ax.lines)  # curves already there keep their look
        look: dict[str, Any] = {"color": f"C{number}", "linestyle": DASHES[number % len(DASHES)], "linewidth": 2}
        look |= normalize_kwargs(style, Line2D)
        own = values if members is None else values[members]
        if points and members is not None:
            ax.scatter(own, fit.model.endog[members], color=look["color"], marker=MARKERS[number % 6], **POINTS)
        low, high = (own.min(), own.max()) if span is None else span
        grid, rows = trace(fit, x, low, high, {**(at or {}), **held})
        curve = rows @ unlabelled(fit).params
        ax.plot(grid, curve, label=", ".join(filter(None, [label, name])) or None, gid="fit", **look)
        if band and fit.df_resid:
            variance = estimates(fit, rows)["se"] ** 2 + (fit.scale if band == "prediction" else 0)
            reach = critical_t(fit, level) * np.sqrt(variance)
            ax.fill_between(grid, curve - reach, curve + reach, color=look["color"], alpha=0.2, linewidth=0)
    ax.set(xlabel=ax.get_xlabel() or x, ylabel=ax.get_ylabel() or fit.model.endog_names)
    if by or label:
        ax.legend()
    return ax


def _groups(fit: Fit, by: str | None) -> list[tuple[str, dict[str, Any], np.ndarray | None]]:
    """Each curve's name, the value that it holds, and its own rows if it has any."""
    if by is None:
        return [("", {}, None)]
    require_predictors(fit, by)
    column = predictors(fit)[by]
    levels = column.drop_duplicates().sort_values()
    if is_categorical(fit, by) or len(levels) <= len(DASHES):
        return [(f"{by} = {value}", {by: value}, (column == value).to_numpy(bool)) for value in levels]
    steps = {"mean − 1 SD": -1, "mean": 0, "mean + 1 SD": 1}
    held = {name: column.mean() + step * column.std() for name, step in steps.items()}
    return [(f"{by} = {value:.4g} ({name})", {by: value}, None) for name, value in held.items()]


def plot_residuals(fit: Fit, x: str | None = None, ax: Axes | None = None) -> Axes:
    """Residuals against fitted values, or against the column x. A bend in the smooth is one that the model missed."""
    require_fit(fit)
    if x is not None and not (isinstance(x, str) and x in rows_used(fit) and rows_used(fit)[x].dtype.kind in "iuf"):
        raise ValueError(f"{x!r} is not a numeric column of the fitted data. To choose the axes, write ax=.")
    across = unlabelled(fit).fittedvalues if x is None else rows_used(fit)[x].to_numpy(float, na_value=np.nan)
    ax = _scatter(ax, across, unlabelled(fit).resid, x or "Fitted value", "Residual")
    ax.axhline(0, color=GREY, linestyle=":", linewidth=1)
    _smooth(ax, across, unlabelled(fit).resid)
    return ax


def plot_qq(fit: Fit, ax: Axes | None = None) -> Axes:
    """Standardised residuals against normal quantiles, with a line through the quartiles."""
    residuals = _standardised(fit)
    residuals = np.sort(residuals[~np.isnan(residuals)])
    n = len(residuals)
    offset = 3 / 8 if n <= 10 else 1 / 2  # R's plotting positions
    normal = special.ndtri((np.arange(1, n + 1) - offset) / (n + 1 - 2 * offset))
    ax = _scatter(ax, normal, residuals, "Normal quantile", "Standardised residual")
    lower, upper = np.interp([0.25 * (n - 1), 0.75 * (n - 1)], np.arange(n), residuals)
    ends = normal[[0, -1]]
    ax.plot(ends, (lower + upper + (upper - lower) * ends / special.ndtri(0.75)) / 2, color="C3", linestyle="--")
    return ax


def plot_diagnostics(fit: Fit, axes: ArrayLike | None = None) -> np.ndarray:
    """Four panels: the shape of the residuals, their normality, their spread, and the rows with most pull."""
    residuals, fitted = _standardised(fit), unlabelled(fit).fittedvalues
    panels = np.asarray(plt.subplots(2, 2, figsize=(9, 7), layout="constrained")[1] if axes is None else axes)
    if panels.size != 4:
        raise ValueError("plot_diagnostics needs four axes, such as those of plt.subplots(2, 2).")
    shape, normality, spread, pull = panels.flat
    plot_residuals(fit, ax=shape).set_title("Is the shape right?")
    plot_qq(fit, normality).set_title("Are the residuals normal?")
    size = np.sqrt(np.abs(residuals))
    _scatter(spread, fitted, size, "Fitted value", "√|standardised residual|").set_title("Is the spread constant?")
    _smooth(spread, fitted, size)
    _scatter(pull, leverages(fit), residuals, "Leverage", "Standardised residual").set_title("Does one row pull hard?")
    pull.locator_params(axis="x", nbins=5)
    pull.axhline(0, color=GREY, linestyle=":", linewidth=1)
    return panels


def _standardised(fit: Fit) -> np.ndarray:
    """Residuals over their own standard errors. A row that the curve must pass through has none."""
    require_fit(fit)
    error_df(fit)  # refuses a fit that has no residuals
    freedom = 1 - leverages(fit)
    return unlabelled(fit).resid / np.sqrt(fit.ssr / fit.df_resid * np.where(freedom > 1e-10, freedom, np.nan))


def _scatter(ax: Axes | None, x: ArrayLike, y: ArrayLike, xlabel: str, ylabel: str) -> Axes:
    ax = ax or plt.subplots()[1]
    ax.scatter(x, y, facecolors=GREY, **POINTS)
    ax.set_xlabel(xlabel)
    ax.set_ylabel(ylabel)
    return ax


def _smooth(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    known = ~np.isnan(x + y)
    x, y = x[known], y[known]
    distinct, groups = np.unique(x, return_inverse=True)
    if len(distinct) <= 6:  # too few places for a local line; their means say the same
        smooth = np.column_stack([distinct, np.bincount(groups, y) / np.bincount(groups)])
    else:
        # The window must reach past the largest tie, or it holds a single x and the local line is undefined.
        window = min(1, max(0.5, np.bincount(groups).max() / len(x) + 0.25))
        smooth = lowess(y, x, frac=window, it=0, delta=np.ptp(x) / 100)
    ax.plot(*smooth.T, color="C3", linewidth=2, label="Smooth")
