"""A fitted surface over two predictors: where it is level, and whether that is a peak, a pit or a saddle."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..fits.combinations import Fit
from ..fits.design import At, Design
from ..fits.probing import PROBES, exact_weights, require_settled, require_still
from ..fits.report import Report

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
    design = Design(fit)
    points = np.array([design.observed(x1), design.observed(x2)])
    held = design.typical_values(skip=[x1, x2]) | dict(at or {})
    require_settled(design, [x1, x2], at or {})
    rows = grid_rows(design, x1, x2, PROBES, at or {})[2]
    weights = exact_weights(SECOND_ORDER, rows)
    if weights is None:
        raise ValueError(
            f"This model is not a second-order surface in {x1} and {x2}. Use only them, their squares and their "
            "product, or look for its peak with cw.plot_contour."
        )
    b0, b1, b2, b11, b22, b12 = weights @ np.asarray(fit.params)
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


def grid_rows(
    design: Design, x1: str, x2: str, steps: NDArray, at: Mapping[str, Any]
) -> tuple[NDArray, NDArray, NDArray]:
    """A mesh at these fractions of the two predictors' ranges, and a design row for each of its points."""
    ranges = [design.observed(x1), design.observed(x2)]
    across, up = np.meshgrid(*(values.min() + np.ptp(values) * steps for values in ranges))
    require_still(design, [x1, x2], at)
    return across, up, design.rows({x1: across.ravel(), x2: up.ravel(), **at})
