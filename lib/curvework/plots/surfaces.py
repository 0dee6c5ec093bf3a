"""Pictures of a fitted surface over two predictors."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..fits.combinations import Fit
from ..fits.design import At, Design
from ..surfaces.stationary import grid_rows
from . import GREY, POINTS


def plot_surface(fit: Fit, x1: str, x2: str, ax: Any = None, at: At = None, points: bool = True) -> Axes:
    """The surface in perspective, with the data. Axes of your own must be three-dimensional."""
    if ax is not None and ax.name != "3d":
        raise ValueError('plot_surface needs 3-D axes: ax = plt.figure().add_subplot(projection="3d").')
    design = Design(fit)
    mesh = _heights(fit, design, x1, x2, at)
    ax = ax or plt.figure().add_subplot(projection="3d", elev=25, azim=-125)  # seen from where both are lowest
    ax.plot_surface(*mesh, rcount=25, ccount=25, cmap="viridis", alpha=0.75, edgecolor="white", linewidth=0.2)
    if points:
        ax.scatter(design.observed(x1), design.observed(x2), fit.model.endog, color=GREY, depthshade=False, **POINTS)
    ax.set(xlabel=x1, ylabel=x2, zlabel=fit.model.endog_names)
    ax.set_box_aspect(None, zoom=0.88)  # or a notebook crops the label of the vertical axis
    return ax


def plot_contour(
    fit: Fit, x1: str, x2: str, ax: Axes | None = None, at: At = None, points: bool = True, levels: Any = 10
) -> Axes:
    """The surface as a map. Each line carries its height, and the points show where the data support it."""
    design = Design(fit)
    mesh = _heights(fit, design, x1, x2, at)
    ax = ax or plt.subplots()[1]
    bands = ax.contourf(*mesh, levels=levels, cmap="viridis", alpha=0.35)
    ax.clabel(ax.contour(*mesh, levels=bands.levels, colors="0.15", linewidths=0.9), fmt="%g", fontsize="small")
    if points:
        ax.scatter(design.observed(x1), design.observed(x2), color=GREY, clip_on=False, **POINTS)
    ax.set(xlabel=x1, ylabel=x2, title=f"Fitted {fit.model.endog_names}")
    return ax


def _heights(fit: Fit, design: Design, x1: str, x2: str, at: At) -> tuple[NDArray, NDArray, NDArray]:
    across, up, rows = grid_rows(design, x1, x2, np.linspace(0, 1, 50), at or {})
    return across, up, (rows @ np.asarray(fit.params)).reshape(across.shape)
