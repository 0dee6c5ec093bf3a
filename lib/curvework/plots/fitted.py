"""The picture of a fitted curve along one predictor."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from ..fits.combinations import Fit, critical_t, error_df, estimates
from ..fits.design import Design
from ..fits.probing import followers
from . import GREY, POINTS

DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)))
MARKERS = "o^sDvP"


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
    design = Design(fit)
    values, groups = design.observed(x), _groups(design, by)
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
        grid, rows = _trace(design, x, low, high, {**(at or {}), **held})
        curve = rows @ np.asarray(fit.params)
        ax.plot(grid, curve, label=", ".join(filter(None, [label, name])) or None, gid="fit", **look)
        if band and fit.df_resid:
            variance = estimates(fit, rows, level)["se"].to_numpy() ** 2 + (fit.scale if band == "prediction" else 0)
            reach = critical_t(error_df(fit), level) * np.sqrt(variance)
            ax.fill_between(grid, curve - reach, curve + reach, color=look["color"], alpha=0.2, linewidth=0)
    ax.set(xlabel=ax.get_xlabel() or x, ylabel=ax.get_ylabel() or fit.model.endog_names)
    if by or label:
        ax.legend()
    return ax


def _groups(design: Design, by: str | None) -> list[tuple[str, dict[str, Any], np.ndarray | None]]:
    """Each curve's name, the value that it holds, and its own rows if it has any."""
    if by is None:
        return [("", {}, None)]
    design.require(by)
    column = design.predictors[by]
    levels = column.drop_duplicates().sort_values()
    if by in design.categories or len(levels) <= len(DASHES):
        return [(f"{by} = {value}", {by: value}, (column == value).to_numpy(bool)) for value in levels]
    steps = {"mean − 1 SD": -1, "mean": 0, "mean + 1 SD": 1}
    held = {name: column.mean() + step * column.std() for name, step in steps.items()}
    return [(f"{by} = {value:.4g} ({name})", {by: value}, None) for name, value in held.items()]


def _trace(design: Design, x: str, low: float, high: float, at: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Values of x from low to high and their design rows. A NaN between two marks a jump."""
    if stored := followers(design, x, at):
        return _trace_stored(design, x, low, high, at, stored)
    grid = np.linspace(low, high, 300)
    rows = design.rows({**at, x: grid})
    steps = np.abs(np.diff(rows, axis=0))
    around = np.pad(steps, ((1, 1), (0, 0)))
    sudden = steps > 1.5 * np.maximum(around[:-2], around[2:]) + 1e-9 * np.abs(rows).max(axis=0)
    for i in np.flatnonzero(sudden.any(axis=1))[::-1]:
        # Magnified a thousand times, a steep stretch flattens out but a jump stays whole.
        fine = np.linspace(grid[i], grid[i + 1], 1001)
        close = design.rows({**at, x: fine})
        shares = (np.abs(np.diff(close, axis=0))[:, sudden[i]] / steps[i, sudden[i]]).max(axis=1)
        if shares[j := shares.argmax()] > 0.25:
            grid = np.insert(grid, i + 1, [fine[j], np.nan, fine[j + 1]])
            rows = np.insert(rows, i + 1, [close[j], close[j] * np.nan, close[j + 1]], axis=0)
    return grid, rows


def _trace_stored(
    design: Design, x: str, low: float, high: float, at: Mapping[str, Any], stored: Mapping[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The same where columns that were made beforehand follow x, and so are known only at the data's x."""
    grid = np.unique(design.observed(x))
    shown = (low <= grid) & (grid <= high)
    grid, stored = grid[shown], {name: column[shown] for name, column in stored.items()}
    labels = [column for name, column in stored.items() if name in design.categories or len(set(column)) == 2]
    breaks = np.flatnonzero(np.any([column[1:] != column[:-1] for column in labels], axis=0)) + 1
    rows = design.rows({**at, x: grid, **stored})
    return np.insert(grid, breaks, np.nan), np.insert(rows, breaks, np.nan, axis=0)
