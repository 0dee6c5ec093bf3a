"""Pictures of how a curve, or its slope, changes with a moderator."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..fits.combinations import Fit, estimates
from ..fits.design import At, Design
from ..fits.probing import require_still
from ..surfaces.moderation import find_bounds, moderator_values, slope_line
from . import GREY
from .fitted import plot_fit


def plot_conditional(
    fit: Fit, x: str, moderator: str, at: Any = None, ax: Axes | None = None, band: bool = False, points: bool = True
) -> Axes:
    """The fitted curve along x at each of the moderator's values `at`, which are chosen as in `simple_slopes`."""
    design = Design(fit)
    values, held = moderator_values(design, moderator, at)
    require_still(design, [x, moderator], held)
    if moderator in design.categories and np.array_equal(values, moderator_values(design, moderator, None)[0]):
        return plot_fit(fit, x, ax, band, by=moderator, at=held, points=points)
    for number, value in enumerate(values):
        label = (
            f"{moderator} = {value}" if moderator in design.categories else f"{moderator} = {_rounded(value, values):g}"
        )
        ax = plot_fit(fit, x, ax, band, at={moderator: value, **held}, points=points and not number, label=label)
    assert ax is not None
    return ax


def _rounded(value: float, among: NDArray) -> float:
    """To three figures of the values' spread, so that the mean of a centred moderator reads 0 and not 1e-15."""
    return round(float(value), 2 - int(np.floor(np.log10(np.ptp(among) or abs(value) or 1)))) + 0.0


def plot_johnson_neyman(
    fit: Fit, x: str, moderator: str, ax: Axes | None = None, at: At = None, level: float = 0.95
) -> Axes:
    """The slope of x and its confidence band over the moderator's range: solid where significant, dashed elsewhere."""
    values, line = slope_line(Design(fit), x, moderator, at or {})
    found = find_bounds(fit, values, line, level)
    ax = ax or plt.subplots()[1]
    ax.axhline(0, color=GREY, linewidth=1)
    low, high = found.data_range
    for region in found.regions.itertuples():
        grid = np.linspace(region.lower, region.upper, 100)
        slopes = estimates(fit, line[0] + np.outer((grid - low) / (high - low), line[1]), level)
        flat = region.slope == "not significant"
        colour, dash, label = (GREY, "--", "Not significant") if flat else ("C0", "-", f"p < {1 - level:.3g}")
        ax.plot(grid, slopes["estimate"], color=colour, linestyle=dash, linewidth=2, label=label)
        ax.fill_between(grid, slopes["lower"], slopes["upper"], color=colour, alpha=0.2, linewidth=0)
    for bound in found.regions["lower"][1:]:
        ax.axvline(bound, color=GREY, linestyle=":", label=f"Bound at {bound:.4g}")
    handles, labels = ax.get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    ax.legend(once.values(), once.keys())
    ax.set(xlabel=moderator, ylabel=f"Slope of {fit.model.endog_names} on {x}")
    return ax
