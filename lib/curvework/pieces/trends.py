"""Read a line made of pieces: the slope of each, the jump between two, and a slope on the log scale."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from ..fits.combinations import Fit, estimates
from ..fits.design import At, Design
from ..fits.probing import PROBES, require_settled, require_still, slope_weights
from .splines import sorted_knots


def simple_trends(fit: Fit, x: str, knots: ArrayLike, at: At = None, level: float = 0.95) -> pd.DataFrame:
    """The slope of x in each piece, from left to right: slope, se, t, df, p, lower and upper.

    The pieces may be joined or broken. The errors are the fit's own, so an HC3 fit gives HC3 errors.
    """
    design = Design(fit)
    edges = _edges(design, x, knots)
    places = _places(edges, PROBES)
    pieces = _rows_along(design, x, edges, places, at or {})
    slopes = []
    for rows, (low, high) in zip(pieces, pairwise(edges), strict=True):
        if (slope := slope_weights(rows, high - low)) is None:
            raise ValueError(
                f"The model is not straight for {x} from {low:g} to {high:g}, so it has no one slope there. "
                "List all of its knots, unrounded; a curve has no simple trends."
            )
        slopes.append(slope)
    spread = pieces.max(axis=(0, 1)) - pieces.min(axis=(0, 1))
    for left, knot in enumerate(edges[1:-1]):
        carried_on = pieces[left, -1] + (places[left + 1] - places[left, -1])[:, None] * slopes[left]
        right = pieces[left + 1]
        if (np.abs(carried_on - right) <= 1e-9 * (np.abs(right) + spread)).all():
            raise ValueError(f"The model neither bends nor jumps at {x} = {knot:g}. Check the knots.")
    inner = [f"{low:g} to {high:g}" for low, high in pairwise(edges[1:-1])]
    labels = pd.Index([f"below {edges[1]:g}", *inner, f"above {edges[-2]:g}"], name=x)
    return estimates(fit, slopes, level, labels).rename(columns={"estimate": "slope"})


def jump(fit: Fit, x: str, knot: ArrayLike, at: At = None, level: float = 0.95) -> pd.Series | pd.DataFrame:
    """The fitted value just right of the knot minus that just left of it: estimate, se, t, df, p, lower and upper.

    A list of knots gives a row for each. Where the model is continuous the jump is exactly 0, and has no test.
    """
    design = Design(fit)
    edges = _edges(design, x, knot)
    # Either piece may own the knot itself, so each is followed up to it from two points close by.
    # The points between show each column's size, against which a step is told from rounding error.
    fractions = np.array([1e-8, 2e-8, *PROBES[1:-1], 1 - 2e-8, 1 - 1e-8])
    rows = _rows_along(design, x, edges, _places(edges, fractions), at or {})
    steps = (2 * rows[1:, 0] - rows[1:, 1]) - (2 * rows[:-1, -1] - rows[:-1, -2])
    steps[np.abs(steps) <= 1e-11 * np.abs(rows).max(axis=(0, 1))] = 0
    table = estimates(fit, steps, level, pd.Index(edges[1:-1], name=x))
    return table if np.ndim(knot) else table.iloc[0].rename(f"jump at {x} = {edges[1]:g}")


def percent_change(b: ArrayLike) -> Any:
    """100(eᵇ − 1): the percent change in y's geometric mean that goes with a change of b in log(y)."""
    return 100 * special.expm1(b)


def _edges(design: Design, x: str, knots: ArrayLike) -> NDArray:
    values, inner = design.observed(x), sorted_knots(knots)
    low, high = values.min(), values.max()
    if inner.size == 0 or inner[0] <= low or inner[-1] >= high:
        raise ValueError(f"Give knots inside the data, where {x} runs from {low:g} to {high:g}; got {inner.tolist()}.")
    return np.array([low, *inner, high])


def _places(edges: NDArray, fractions: NDArray) -> NDArray:
    """For each piece, the values of x at these fractions of its width."""
    return edges[:-1, None] + (edges[1:] - edges[:-1])[:, None] * fractions


def _rows_along(design: Design, x: str, edges: NDArray, places: NDArray, at: Mapping[str, Any]) -> NDArray:
    """Design rows by piece and place. An indicator or hinge that was made beforehand moves along with x."""
    moved = {x: places.ravel()}
    for name in design.predictors:
        if name not in (x, *at) and (values := _made_from_pieces(design, name, x, edges[1:-1], places)) is not None:
            moved[name] = values.ravel()
    require_settled(design, moved, at, " If it marks a knot, give that knot instead.")
    require_still(design, moved, at)
    return design.rows({**moved, **at}).reshape(*places.shape, -1)


def _made_from_pieces(design: Design, name: str, x: str, knots: NDArray, places: NDArray) -> NDArray | None:
    """The column's values at `places`, if within every piece of the data it is constant or a straight line in x."""
    along, stored, labels = design.observed(x), design.predictors[name], name in design.categories
    column = stored.array.factorize()[0] if labels else design.observed(name)
    for side in ("left", "right"):  # the rows at a knot belong to one piece or the other
        piece = np.searchsorted(knots, along, side=side)
        members = [np.flatnonzero(piece == index) for index in range(len(places))]
        if not all(member.size for member in members):
            continue
        first, last = np.array([member[[along[member].argmin(), along[member].argmax()]] for member in members]).T
        run, rise = along[last] - along[first], column[last] - column[first]
        slope = np.divide(rise, run, out=np.zeros_like(run), where=(run > 0) & (not labels))
        line = column[first][piece] + slope[piece] * (along - along[first][piece])
        if np.abs(column - line).max() > 1e-9 * np.ptp(column):
            continue
        if not labels and not run.all():
            raise ValueError(
                f"One piece has a single value of {x}, so {name} could be a step or a hinge. "
                "Write it in the formula instead."
            )
        if slope.any():
            return column[first, None] + slope[:, None] * (places - along[first, None])
        return np.asarray(stored.array[first]).repeat(places.shape[1])
    return None
