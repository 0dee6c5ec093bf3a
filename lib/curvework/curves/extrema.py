"""The peaks and troughs of a fitted polynomial, and how sure we are of where they lie."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.polynomial import polynomial as powers

from ..fits.combinations import Fit, combine, critical_t, error_df, not_significant
from ..fits.design import At
from .polynomials import polynomial_curve

COLUMNS = ["x", "kind", "inside", "height", "height_se", "se", "lower", "upper"]
FIELLER = ["fieller_lower", "fieller_upper", "fieller_set"]


@dataclass(frozen=True)
class ConfidenceSet:
    """One or more ranges of x, which may reach to infinity."""

    ranges: tuple[tuple[float, float], ...]

    def __repr__(self) -> str:
        return " or ".join(f"{low:.5g} to {high:.5g}" for low, high in self.ranges)


def turning_points(fit: Fit, x: str, at: At = None, level: float = 0.95) -> pd.DataFrame:
    """One row for each maximum or minimum along x, from left to right.

    `se`, `lower` and `upper` are the delta method's. `fieller_set` holds every x at which the slope cannot be told
    from zero, and `fieller_lower` and `fieller_upper` are the ends of the part around this turning point.
    """
    curve = polynomial_curve(fit, x, at)
    height = curve.weights @ np.asarray(fit.params)
    slope_weights = powers.polyder(curve.weights)
    slope = powers.polytrim(powers.polyder(height), tol=1e-13 * np.abs(height).max())
    table = []
    for z, kind in _sign_changes(slope):
        t, place = critical_t(error_df(fit), level), curve.centre + curve.half_range * z
        # The slope is zero here, so an error in the location does not move the height.
        (top, _), covariance = combine(fit, [powers.polyval(z, curve.weights), powers.polyval(z, slope_weights)])
        height_se, slope_se = np.sqrt(np.diag(covariance))
        se = curve.half_range * slope_se / abs(powers.polyval(z, powers.polyder(slope)))

        flat = curve.centre + curve.half_range * np.array(not_significant(*combine(fit, slope_weights), t))
        ranges = tuple(map(tuple, flat.tolist())) or ((place, place),)  # data without noise leave a single point
        around = min(ranges, key=lambda ends: max(ends[0] - place, place - ends[1]))
        delta = [se, place - t * se, place + t * se]
        table.append([place, kind, abs(z) <= 1, top, height_se, *delta, *around, ConfidenceSet(ranges)])
    return pd.DataFrame(table, columns=COLUMNS + FIELLER)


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
