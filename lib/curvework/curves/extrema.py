"""The peaks and troughs of a fitted polynomial, and how sure we are of where they lie."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.polynomial import polynomial as powers

from ..fits.combinations import Fit, combine, critical_t, not_significant, unlabelled
from .shape import polynomial_curve

COLUMNS = ["x", "kind", "inside", "height", "height_se", "se", "lower", "upper"]
FIELLER = ["fieller_lower", "fieller_upper", "fieller_set"]


@dataclass(frozen=True)
class ConfidenceSet:
    """One or more ranges of x, which may reach to infinity."""

    ranges: tuple[tuple[float, float], ...]

    def __repr__(self) -> str:
        return " or ".join(f"{low:.5g} to {high:.5g}" for low, high in self.ranges)


def turning_points(fit: Fit, x: str, at: Mapping[str, Any] | None = None, level: float = 0.95) -> pd.DataFrame:
    """One row for each maximum or minimum along x, from left to right.

    `se`, `lower` and `upper` are the delta method's. `fieller_set` holds every x at which the slope cannot be told
    from zero, and `fieller_lower` and `fieller_upper` are the ends of the part around this turning point.
    """
    curve = polynomial_curve(fit, x, at)
    height = curve.weights @ unlabelled(fit).params
    slope_weights = _derivative(curve.weights)
    slope = powers.polytrim(_derivative(height), tol=1e-13 * np.abs(height).max())
    table = []
    for z, kind in _sign_changes(slope):
        at_z = z ** np.arange(len(height))
        # The slope is zero here, so an error in the location does not move the height.
        _, covariance = combine(fit, [at_z @ curve.weights, at_z[:-1] @ slope_weights])
        height_se, slope_se = np.sqrt(np.diag(covariance))
        se = curve.half_range * slope_se / abs(powers.polyval(z, _derivative(slope)))
        place, reach = curve.centre + curve.half_range * z, critical_t(fit, level) * se
        flat = curve.centre + curve.half_range * np.reshape(not_significant(fit, slope_weights, level), (-1, 2))
        ranges = tuple(map(tuple, flat.tolist())) or ((place, place),)  # data without noise leave a single point
        around = min(ranges, key=lambda ends: max(ends[0] - place, place - ends[1]))
        point = [place, kind, abs(z) <= 1, at_z @ height, height_se, se, place - reach, place + reach]
        table.append([*point, *around, ConfidenceSet(ranges)])
    return pd.DataFrame(table, columns=COLUMNS + FIELLER)


def _derivative(series: np.ndarray) -> np.ndarray:
    return (series.T * np.arange(len(series))).T[1:] if len(series) > 1 else 0 * series


def _sign_changes(slope: np.ndarray) -> list[tuple[float, str]]:
    """Where the slope crosses zero. Merely touching it, as x³ does, is not a turn."""
    roots = powers.polyroots(slope)
    turns: list[tuple[float, str]] = []
    for z in np.sort(roots[roots.imag == 0].real):
        step = 1e-4 * max(1, abs(z))  # wider than rounding scatters a repeated root
        before, after = powers.polyval([z - step, z + step], slope)
        if before * after < 0 and not (turns and z - turns[-1][0] < step):
            turns.append((z, "maximum" if before > 0 else "minimum"))
    return turns
