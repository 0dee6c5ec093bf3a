"""Pictures of what a fit leaves unexplained."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy import stats
from statsmodels.nonparametric.smoothers_lowess import lowess

from ..fits.combinations import Fit, error_df, leverages, require_fit
from ..fits.design import Design
from . import GREY, POINTS


def plot_residuals(fit: Fit, x: str | None = None, ax: Axes | None = None) -> Axes:
    """Residuals against fitted values, or against the column x. A bend in the smooth is one that the model missed."""
    require_fit(fit)
    across, residuals = np.asarray(fit.fittedvalues), np.asarray(fit.resid)
    if x is not None:
        data = Design(fit).data
        if not isinstance(x, str) or x not in data or data[x].dtype.kind not in "iuf":
            raise ValueError(f"{x!r} is not a numeric column of the fitted data. To choose the axes, write ax=.")
        across = data[x].to_numpy(float, na_value=np.nan)
    ax = _scatter(ax, across, residuals, x or "Fitted value", "Residual")
    ax.axhline(0, color=GREY, linestyle=":", linewidth=1)
    _smooth(ax, across, residuals)
    return ax


def plot_qq(fit: Fit, ax: Axes | None = None) -> Axes:
    """Standardised residuals against normal quantiles, with a line through the quartiles."""
    residuals = _standardised(fit)
    residuals = np.sort(residuals[~np.isnan(residuals)])
    n = len(residuals)
    offset = 3 / 8 if n <= 10 else 1 / 2  # R's plotting positions
    normal = stats.norm.ppf((np.arange(1, n + 1) - offset) / (n + 1 - 2 * offset))
    ax = _scatter(ax, normal, residuals, "Normal quantile", "Standardised residual")
    lower, upper = np.quantile(residuals, [0.25, 0.75])
    ends = normal[[0, -1]]
    ax.plot(ends, (lower + upper + (upper - lower) * ends / stats.norm.ppf(0.75)) / 2, color="C3", linestyle="--")
    return ax


def plot_diagnostics(fit: Fit, axes: ArrayLike | None = None) -> np.ndarray:
    """Four panels: the shape of the residuals, their normality, their spread, and the rows with most pull."""
    residuals, fitted = _standardised(fit), np.asarray(fit.fittedvalues)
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
    return np.asarray(fit.resid) / np.sqrt(fit.ssr / fit.df_resid * np.where(freedom > 1e-10, freedom, np.nan))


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
