"""A fitted surface over two predictors: where it is level, and three ways to draw it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..fits.combinations import Fit, unlabelled
from ..fits.design import design_rows, is_categorical, observed, typical_values
from ..fits.probing import PROBES, At, exact_weights, require_settled, require_still
from ..fits.report import Report
from ..plots.fitted import GREY, POINTS, plot_fit
from .moderation import moderator_values

# In U and V the data run from 0 to 1, so neither the units nor the origins of the predictors cost digits.
U, V = (axis.ravel() for axis in np.meshgrid(PROBES, PROBES))
SECOND_ORDER = np.column_stack([np.ones_like(U), U, V, U**2, V**2, U * V])


@dataclass(frozen=True, repr=False, eq=False)
class StationaryPoint(Report):
    """`kind` is "maximum", "minimum" or "saddle". `height` is taken with the other predictors as in `held`."""

    location: tuple[float, float]
    height: float
    kind: str
    eigenvalues: tuple[float, float]
    inside: bool
    held: dict[str, Any]


def stationary_point(fit: Fit, x1: str, x2: str, at: At = None) -> StationaryPoint:
    """The one point where a second-order surface, b₀ + g′x + x′Bx, is level: x = −B⁻¹g / 2.

    The eigenvalues are B's, largest first. The point is `inside` if the observed points surround it.
    """
    points = np.array([observed(fit, x1), observed(fit, x2)])
    held = typical_values(fit, skip=[x1, x2]) | dict(at or {})
    require_settled(fit, [x1, x2], at or {})
    rows = _grid_rows(fit, x1, x2, PROBES, at or {})[2]
    weights = exact_weights(SECOND_ORDER, rows)
    if weights is None:
        raise ValueError(
            f"This model is not a second-order surface in {x1} and {x2}. Use only them, their squares and their "
            "product, or look for its peak with cw.plot_contour."
        )
    b0, b1, b2, b11, b22, b12 = weights @ unlabelled(fit).params
    gradient, curvature = np.array([b1, b2]), np.array([[b11, b12 / 2], [b12 / 2, b22]])
    bends = np.linalg.eigvalsh(curvature)
    if np.abs(bends).min() <= 1e-10 * np.abs([b1, b2, *bends]).max():
        raise ValueError(
            "This surface is straight in some direction (a plane or a ridge), so it has no single stationary point. "
            f"A full second-order model has I({x1}**2), I({x2}**2) and {x1}:{x2}."
        )
    place = -np.linalg.solve(curvature, gradient) / 2
    low, width = points.min(axis=1), np.ptp(points, axis=1)
    location = low + width * place
    return StationaryPoint(
        location=tuple(location.tolist()),
        height=float(b0 + gradient @ place / 2),
        kind="maximum" if bends.max() < 0 else "minimum" if bends.min() > 0 else "saddle",
        eigenvalues=tuple(np.linalg.eigvalsh(curvature / np.outer(width, width))[::-1].tolist()),
        inside=_surround((points - location[:, None]) / width[:, None]),
        held=held,
    )


def _surround(offsets: NDArray) -> bool:
    """Whether the origin is in the convex hull of these points: seen from it, they leave no half turn empty."""
    angles = np.sort(np.arctan2(*offsets))
    return bool(np.diff(angles, append=angles[0] + 2 * np.pi).max() <= np.pi)


def _grid_rows(fit: Fit, x1: str, x2: str, steps: NDArray, at: Mapping[str, Any]) -> tuple[NDArray, NDArray, NDArray]:
    """A mesh at these fractions of the two predictors' ranges, and a design row for each of its points."""
    across, up = np.meshgrid(
        *(values.min() + np.ptp(values) * steps for values in (observed(fit, x1), observed(fit, x2)))
    )
    require_still(fit, [x1, x2], at)
    return across, up, design_rows(fit, {x1: across.ravel(), x2: up.ravel(), **at})


def _heights(fit: Fit, x1: str, x2: str, at: At) -> tuple[NDArray, NDArray, NDArray]:
    across, up, rows = _grid_rows(fit, x1, x2, np.linspace(0, 1, 50), at or {})
    return across, up, (rows @ unlabelled(fit).params).reshape(across.shape)


def plot_surface(fit: Fit, x1: str, x2: str, ax: Any = None, at: At = None, points: bool = True) -> Axes:
    """The surface in perspective, with the data. Axes of your own must be three-dimensional."""
    if ax is not None and ax.name != "3d":
        raise ValueError('plot_surface needs 3-D axes: ax = plt.figure().add_subplot(projection="3d").')
    mesh = _heights(fit, x1, x2, at)
    ax = ax or plt.figure().add_subplot(projection="3d", elev=25, azim=-125)  # seen from where both are lowest
    ax.plot_surface(*mesh, rcount=25, ccount=25, cmap="viridis", alpha=0.75, edgecolor="white", linewidth=0.2)
    if points:
        ax.scatter(observed(fit, x1), observed(fit, x2), fit.model.endog, color=GREY, depthshade=False, **POINTS)
    ax.set(xlabel=x1, ylabel=x2, zlabel=fit.model.endog_names)
    ax.set_box_aspect(None, zoom=0.88)  # or a notebook crops the label of the vertical axis
    return ax


def plot_contour(
    fit: Fit, x1: str, x2: str, ax: Axes | None = None, at: At = None, points: bool = True, levels: Any = 10
) -> Axes:
    """The surface as a map. Each line carries its height, and the points show where the data support it."""
    mesh = _heights(fit, x1, x2, at)
    ax = ax or plt.subplots()[1]
    bands = ax.contourf(*mesh, levels=levels, cmap="viridis", alpha=0.35)
    ax.clabel(ax.contour(*mesh, levels=bands.levels, colors="0.15", linewidths=0.9), fmt="%g", fontsize="small")
    if points:
        ax.scatter(observed(fit, x1), observed(fit, x2), color=GREY, clip_on=False, **POINTS)
    ax.set(xlabel=x1, ylabel=x2, title=f"Fitted {fit.model.endog_names}")
    return ax


def plot_conditional(
    fit: Fit, x: str, moderator: str, at: Any = None, ax: Axes | None = None, band: bool = False, points: bool = True
) -> Axes:
    """The fitted curve along x at each of the moderator's values `at`, which are chosen as in `simple_slopes`."""
    values, held = moderator_values(fit, moderator, at)
    require_still(fit, [x, moderator], held)
    if is_categorical(fit, moderator) and np.array_equal(values, moderator_values(fit, moderator, None)[0]):
        return plot_fit(fit, x, ax, band, by=moderator, at=held, points=points)
    for number, value in enumerate(values):
        label = (
            f"{moderator} = {value}" if is_categorical(fit, moderator) else f"{moderator} = {_rounded(value, values):g}"
        )
        ax = plot_fit(fit, x, ax, band, at={moderator: value, **held}, points=points and not number, label=label)
    assert ax is not None
    return ax


def _rounded(value: float, among: NDArray) -> float:
    """To three figures of the values' spread, so that the mean of a centred moderator reads 0 and not 1e-15."""
    return round(float(value), 2 - int(np.floor(np.log10(np.ptp(among) or abs(value) or 1)))) + 0.0
