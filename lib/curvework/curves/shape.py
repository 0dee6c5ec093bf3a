"""The fitted curve along one predictor, with the others held still."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from ..fits.combinations import Fit
from ..fits.design import design_rows, is_categorical, observed, predictors
from ..fits.probing import At, exact_weights, followers

HIGHEST_DEGREE = 30
NODES = chebyshev.chebpts1(2 * HIGHEST_DEGREE)
TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(NODES, len(NODES) - 1))


def _stored_along(fit: Fit, x: str, at: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """x and the columns that follow it, at each distinct x in rising order. Empty if none follows it."""
    if not (names := followers(fit, x, at)):
        return {}
    first = np.unique(observed(fit, x), return_index=True)[1]
    return {name: np.asarray(predictors(fit)[name].array[first]) for name in (x, *names)}


@dataclass(frozen=True)
class PolynomialCurve:
    """A curve in z = (x − centre) / half_range. Row k of `weights`, times the coefficients, multiplies zᵏ.

    Over the data z runs from −1 to 1, where powers lose few digits.
    """

    weights: np.ndarray
    centre: float
    half_range: float


def polynomial_curve(fit: Fit, x: str, at: At = None) -> PolynomialCurve:
    """The fit as a polynomial in x, or in its logarithm if x is written "log(name)", whatever basis it used."""
    at = dict(at or {})
    logged = re.fullmatch(r"(?:np\.)?log\((\w+)\)", str(x))
    name = logged[1] if logged else x
    values = np.log(observed(fit, name)) if logged else observed(fit, name)
    low, high = values.min(), values.max()
    centre, half_range = (high + low) / 2, (high - low) / 2

    def rows_at(points: np.ndarray) -> np.ndarray:
        return design_rows(fit, at | {name: np.exp(points) if logged else points})

    if known := _stored_along(fit, name, at):
        points = np.log(known[name].astype(float)) if logged else known[name].astype(float)
        rows = design_rows(fit, at | known)
        degrees = range(1, min(len(points) - 1, rows.shape[1]))
    else:
        points = np.append(centre + half_range * NODES, values[:100])  # the data's own values expose I(x == 12)
        try:
            with np.errstate(all="ignore"):
                both = rows_at(np.append(points, 3 * max(high, -low) * NODES))
            rows, degrees = both[: len(points)], _degree(both[len(points) :])
        except ValueError:  # a logarithm or a B-spline, which does not exist far beyond the data
            rows, degrees = rows_at(points), range(0)
    for degree in degrees:
        series = exact_weights(chebyshev.chebvander((points - centre) / half_range, degree), rows, refine=True)
        if series is not None:
            return PolynomialCurve(_chebyshev_to_powers(degree) @ series, centre, half_range)
    raise ValueError(
        f"This model is not a polynomial in {x}. Write its powers in the formula, as poly({x}, 2) or I({x}**2); "
        f'for powers of a logarithm, ask for "log({name})".'
    )


def _degree(rows: np.ndarray) -> range:
    """The design's degree, if any, from rows far beyond the data: up close, a smooth curve passes for a polynomial."""
    if not np.isfinite(rows).all():
        return range(0)
    sizes = np.abs(TO_CHEBYSHEV @ (rows / np.abs(rows).max(axis=0).clip(min=1e-300))).max(axis=1)
    degree = int(np.flatnonzero(sizes > 1e-13).max(initial=0))
    return range(degree, degree + 1) if degree <= HIGHEST_DEGREE and sizes[degree] > 1e-10 else range(0)


@cache
def _chebyshev_to_powers(degree: int) -> np.ndarray:
    """Column k holds the power coefficients of Tₖ, by Tₖ = 2z·Tₖ₋₁ − Tₖ₋₂."""
    matrix = np.eye(degree + 1)
    for k in range(2, degree + 1):
        matrix[:, k] = 2 * np.roll(matrix[:, k - 1], 1) - matrix[:, k - 2]
    return matrix


def trace(fit: Fit, x: str, low: float, high: float, at: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Values of x from low to high and their design rows, for drawing. A NaN between two marks a jump."""
    if known := _stored_along(fit, x, at):
        known = {name: column[(low <= known[x]) & (known[x] <= high)] for name, column in known.items()}
        labels = [known[name] for name in list(known)[1:] if is_categorical(fit, name) or len(set(known[name])) == 2]
        breaks = np.flatnonzero(np.any([column[1:] != column[:-1] for column in labels], axis=0)) + 1
        rows = design_rows(fit, {**at, **known})
        return np.insert(known[x].astype(float), breaks, np.nan), np.insert(rows, breaks, np.nan, axis=0)
    grid = np.linspace(low, high, 300)
    rows = design_rows(fit, {**at, x: grid})
    steps = np.abs(np.diff(rows, axis=0))
    around = np.pad(steps, ((1, 1), (0, 0)))
    sudden = steps > 1.5 * np.maximum(around[:-2], around[2:]) + 1e-9 * np.abs(rows).max(axis=0)
    for i in np.flatnonzero(sudden.any(axis=1))[::-1]:
        # Magnified a thousand times, a steep stretch flattens out but a jump stays whole.
        fine = np.linspace(grid[i], grid[i + 1], 1001)
        close = design_rows(fit, {**at, x: fine})
        shares = (np.abs(np.diff(close, axis=0))[:, sudden[i]] / steps[i, sudden[i]]).max(axis=1)
        if shares[j := shares.argmax()] > 0.25:
            grid = np.insert(grid, i + 1, [fine[j], np.nan, fine[j + 1]])
            rows = np.insert(rows, i + 1, [close[j], close[j] * np.nan, close[j + 1]], axis=0)
    return grid, rows
