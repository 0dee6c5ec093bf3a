"""The fitted curve along one predictor, with the others held still."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.polynomial import chebyshev

from .linear import Fit, design_rows, is_categorical, predictors, require_predictors, rows_used

HIGHEST_DEGREE = 30
PROBES = chebyshev.chebpts1(2 * HIGHEST_DEGREE)
TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(PROBES, len(PROBES) - 1))


def observed(fit: Fit, x: str) -> np.ndarray:
    """A numeric predictor's values in the fitted rows."""
    require_predictors(fit, x)
    if is_categorical(fit, x):
        raise ValueError(f"This model treats {x} as categories, so it has no curve along it. Name a numeric predictor.")
    return rows_used(fit)[x].to_numpy(float)


def followers(fit: Fit, x: str, at: Mapping[str, Any]) -> pd.DataFrame:
    """Columns computed from x beforehand, such as x² or an indicator, at each distinct x. They cannot be held still."""
    rows = rows_used(fit)
    others = [name for name in predictors(fit) if name != x and name not in at]
    # A few hundred rows rule out an ordinary covariate, and save sorting them all.
    names = [name for name in others if _follows(rows[x][:300], rows[name][:300]) and _follows(rows[x], rows[name])]
    return rows.drop_duplicates(x).sort_values(x)[[x, *names]] if names else pd.DataFrame()


def _follows(x: pd.Series, column: pd.Series) -> bool:
    """Whether the column has one value for each x, and too few ups and downs along x for that to be chance."""
    order = np.argsort(x.to_numpy(float))
    numeric = column.dtype.kind in "iufb"
    values = column.to_numpy(float)[order] if numeric else pd.factorize(column.iloc[order])[0]
    steps, tied = np.diff(values), np.diff(x.to_numpy(float)[order]) == 0
    moved = np.abs(steps) > 1e-12 * np.ptp(values)
    levels = len(pd.unique(values))
    if levels == 2 or not numeric:  # a rare group has few ups and downs too, but not one stretch of x to itself
        return bool(not moved[tied].any() and moved.sum() == levels - 1)
    turns = np.count_nonzero(np.diff(np.sign(steps[moved])))
    return bool(not moved[tied].any() and turns <= min(len(x) // 8, 10))


@dataclass(frozen=True)
class PolynomialCurve:
    """A curve in z = (x − centre) / half_range. Row k of `weights`, times the coefficients, multiplies zᵏ.

    Over the data z runs from −1 to 1, where powers lose few digits.
    """

    weights: np.ndarray
    centre: float
    half_range: float


def polynomial_curve(fit: Fit, x: str, at: Mapping[str, Any] | None = None) -> PolynomialCurve:
    """The fit as a polynomial in x, or in its logarithm if x is written "log(name)", whatever basis it used."""
    at = dict(at or {})
    logged = re.fullmatch(r"(?:np\.)?log\((\w+)\)", str(x))
    name = logged[1] if logged else x
    values = np.log(observed(fit, name)) if logged else observed(fit, name)
    centre, half_range = (values.max() + values.min()) / 2, np.ptp(values) / 2

    def rows_at(points: np.ndarray) -> np.ndarray:
        return design_rows(fit, at | {name: np.exp(points) if logged else points})

    if len(known := followers(fit, name, at)):
        points = np.log(known[name].to_numpy(float)) if logged else known[name].to_numpy(float)
        rows = design_rows(fit, at | dict(known.items()))
        degrees = range(1, min(len(points) - 1, rows.shape[1]))
    else:
        degree = _degree(rows_at, 3 * np.abs(values).max())
        points = np.append(centre + half_range * PROBES, values[:100])  # the data's own values expose I(x == 12)
        rows, degrees = rows_at(points), range(0) if degree is None else range(degree, degree + 1)
    for degree in degrees:
        basis = chebyshev.chebvander((points - centre) / half_range, degree)
        series = np.linalg.lstsq(basis, rows)[0]
        series += np.linalg.lstsq(basis, rows - basis @ series)[0]
        if (np.abs(basis @ series - rows) <= 1e-9 * np.abs(rows).max(axis=0)).all():
            return PolynomialCurve(_chebyshev_to_powers(degree) @ series, centre, half_range)
    raise ValueError(
        f"This model is not a polynomial in {x}. Write its powers in the formula, as poly({x}, 2) or I({x}**2); "
        f'for powers of a logarithm, ask for "log({name})".'
    )


def _degree(rows_at: Callable[[np.ndarray], np.ndarray], reach: float) -> int | None:
    """The design's degree in x, read far beyond the data: up close, any smooth curve passes for a polynomial."""
    try:
        with np.errstate(all="ignore"):
            rows = rows_at(reach * PROBES)
    except ValueError:  # a logarithm or a B-spline, which does not exist out there
        return None
    if not np.isfinite(rows).all():
        return None
    sizes = np.abs(TO_CHEBYSHEV @ (rows / np.abs(rows).max(axis=0).clip(min=1e-300))).max(axis=1)
    degree = int(np.flatnonzero(sizes > 1e-13).max(initial=0))
    return degree if degree <= HIGHEST_DEGREE and sizes[degree] > 1e-10 else None


def _chebyshev_to_powers(degree: int) -> np.ndarray:
    """Column k holds the power coefficients of Tₖ, by Tₖ = 2z·Tₖ₋₁ − Tₖ₋₂."""
    matrix = np.eye(degree + 1)
    for k in range(2, degree + 1):
        matrix[:, k] = 2 * np.roll(matrix[:, k - 1], 1) - matrix[:, k - 2]
    return matrix


def trace(fit: Fit, x: str, low: float, high: float, at: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Values of x from low to high and their design rows, for drawing. A NaN between two marks a jump."""
    if len(known := followers(fit, x, at)):
        known = known[known[x].between(low, high)]
        labels = [name for name in known.columns[1:] if known[name].nunique() == 2 or is_categorical(fit, name)]
        changes = (known[labels].to_numpy()[1:] != known[labels].to_numpy()[:-1]).any(axis=1)
        breaks = np.flatnonzero(changes) + 1
        rows = design_rows(fit, {**at, **dict(known.items())})
        return np.insert(known[x].to_numpy(float), breaks, np.nan), np.insert(rows, breaks, np.nan, axis=0)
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
