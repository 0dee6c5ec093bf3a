"""How the slope of x changes with a second predictor, the moderator."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy import linalg

from ..fits.combinations import Fit, estimate_table, estimates, not_significant, unlabelled, wald_test
from ..fits.comparison import joint_test
from ..fits.design import (
    design_rows,
    is_categorical,
    known_values,
    observed,
    predictors,
    require_predictors,
    term_predictors,
)
from ..fits.probing import (
    FEW,
    PROBES,
    At,
    line_weights,
    require_settled,
    require_still,
    slope_weights,
    two_valued,
)
from ..fits.report import Report
from ..plots.fitted import GREY


@dataclass(frozen=True, repr=False, eq=False)
class JohnsonNeyman(Report):
    """The slope is `significant` "outside" the two bounds, "inside" them, or "nowhere" (and then there are none)."""

    bounds: tuple[float, ...]
    significant: str
    in_data: tuple[bool, ...]
    data_range: tuple[float, float]
    regions: pd.DataFrame = field(repr=False)


def block_test(fit: Fit, *names: str) -> pd.Series:
    """One F test for a whole interaction: f, df_num, df_den and p.

    One predictor tests all of its interactions, and two test those between them. Terms, such as "x:z", are tested
    as by `joint_test`.
    """
    known = predictors(fit)
    if not names:
        raise ValueError('Name the moderator or the terms to test, as in cw.block_test(fit, "sex").')
    if not all(name in known for name in names):
        return joint_test(fit, *names).rename("block test")
    if len(names) > 2 or len(set(names)) < len(names):
        raise ValueError("Name one predictor, or two different ones. To test main effects, use cw.joint_test.")
    weights = _interactions(fit, names[0], names[1:] or [name for name in known if name != names[0]])
    if not len(weights):
        raise ValueError(
            f"This model has no interaction of {' with '.join(names)}. Add one to the formula, as in x * z, "
            "or test a column that was made beforehand with cw.joint_test."
        )
    return pd.Series(wald_test(fit, weights), name="block test")


def _interactions(fit: Fit, name: str, others: Any) -> NDArray:
    """Independent combinations that are all zero just when the effect of `name` does not depend on `others`."""
    pivots = _pivots(fit.model.exog)
    own, other = np.indices((len(pivots), len(pivots))).reshape(2, -1)
    first = np.zeros_like(own)
    corners = [(own, other), (first, other), (own, first), (first, first)]
    mine, theirs = np.hstack(corners)
    picks = dict.fromkeys(predictors(fit), np.tile(other, 4)) | {name: mine} | dict.fromkeys(others, theirs)
    values = design_rows(fit, {each: predictors(fit)[each].array[pivots[pick]] for each, pick in picks.items()})
    sizes = np.abs(values).max(axis=0)
    a, b, c, d = (values / sizes).reshape(4, len(own), -1)
    _, strengths, directions = np.linalg.svd((a - b) - (c - d), full_matrices=False)  # differences of differences
    return directions[strengths > 1e-11] * sizes


def _pivots(design: NDArray) -> NDArray:
    """A few rows that between them exercise every column. A sample usually has them, unless a group is rare."""
    size = design.shape[1]
    for step in (len(design) // (FEW + size) + 1, 1):
        order, _, upper = linalg.lu(design[::step], p_indices=True, check_finite=False)
        if len(upper) == size and (np.abs(upper.diagonal()) > 1e-4 * np.abs(upper).max(axis=0)).all():
            break
    return np.argsort(order)[:size] * step


def simple_slopes(fit: Fit, x: str, moderator: str, at: Any = None, level: float = 0.95) -> pd.DataFrame:
    """The slope of x at each of the moderator's values `at`: slope, se, t, df, p, lower and upper.

    By default these are its mean and one SD to each side or, for a category or a two-valued column, every level.
    To hold other predictors too, give a dictionary: `at={"age": [20, 40], "sex": "male"}`.
    """
    fit = unlabelled(fit)
    values, held = moderator_values(fit, moderator, at)
    slopes = _slopes(fit, x, moderator, values, held)
    return estimate_table(fit, slopes, pd.Index(values, name=moderator), level, "slope")


def moderator_values(fit: Fit, moderator: str, at: Any) -> tuple[NDArray, dict[str, Any]]:
    """What `at` asks for: the values of the moderator, and those at which other predictors are held."""
    require_predictors(fit, moderator)
    held = dict(at) if isinstance(at, Mapping) else {moderator: at}
    if (chosen := held.pop(moderator, None)) is not None:
        values = np.ravel(chosen)
        if not values.size or not (is_categorical(fit, moderator) or values.dtype.kind in "iuf"):
            raise ValueError(f"at must hold one or more values of {moderator}; got {chosen!r}.")
        return values, held
    column = predictors(fit)[moderator]
    if is_categorical(fit, moderator) or two_valued(observed(fit, moderator)):
        return column.drop_duplicates().sort_values().to_numpy(), held
    known = known_values(fit, moderator)
    return known.mean() + known.std(ddof=1) * np.array([-1, 0, 1]), held


def _slopes(fit: Fit, x: str, moderator: str, values: NDArray, held: Mapping[str, Any]) -> NDArray:
    """For each value of the moderator, the weights on the coefficients that give the slope of x."""
    along = observed(fit, x)
    require_still(fit, [x, moderator], held)
    require_settled(fit, [x], [moderator, *held])
    if not any({x, moderator} <= names for names in term_predictors(fit)):
        raise ValueError(f"This model has no interaction of {x} with {moderator}. Write {x} * {moderator} in it.")
    low, high = along.min(), along.max()
    grid = {x: (low + (high - low) * PROBES).repeat(len(values)), moderator: np.tile(values, len(PROBES))}
    slopes = slope_weights(design_rows(fit, {**grid, **held}).reshape(len(PROBES), -1), high - low)
    if slopes is None:
        raise ValueError(
            f"The model is not straight in {x}, so there is no one slope at a value of {moderator}. "
            "Draw the curves with cw.plot_conditional, and compare them with cw.block_test."
        )
    return slopes.reshape(len(values), -1)


def johnson_neyman(fit: Fit, x: str, moderator: str, at: At = None, level: float = 0.95) -> JohnsonNeyman:
    """The values of a numeric moderator at which the slope of x passes between significant and not.

    `regions` cuts the moderator's observed range at the bounds, and counts the rows in each part.
    """
    return _bounds(fit, *_slope_line(fit, x, moderator, at or {}), level)


def _slope_line(fit: Fit, x: str, moderator: str, held: Mapping[str, Any]) -> tuple[NDArray, NDArray]:
    """The moderator's values, and weights for c₀ and c₁ in slope = c₀ + c₁u, as u goes from 0 to 1 over its range."""
    require_predictors(fit, moderator)
    if is_categorical(fit, moderator):
        raise ValueError(f"Johnson–Neyman needs a numeric moderator. For the levels of {moderator}, use simple_slopes.")
    values = observed(fit, moderator)
    slopes = _slopes(fit, x, moderator, values.min() + np.ptp(values) * PROBES, held)
    line = line_weights(slopes)
    if line is None:
        raise ValueError(f"The slope of {x} is not a straight line in {moderator}. Use simple_slopes at chosen values.")
    if not line[1].any():
        raise ValueError(f"The slope of {x} does not depend on {moderator} in this model. Add {x}:{moderator} to it.")
    return values, line


def _bounds(fit: Fit, values: NDArray, line: NDArray, level: float) -> JohnsonNeyman:
    low, high = float(values.min()), float(values.max())
    flat = low + (high - low) * np.ravel(not_significant(fit, line, level))
    bounds = tuple(flat[np.isfinite(flat)].tolist())
    edges = np.array([low, *(bound for bound in bounds if low < bound < high), high])
    middles = (np.array([(a + b) / 2 for a, b in pairwise(edges)]) - low) / (high - low)
    tests = estimates(fit, line[0] + np.outer(middles, line[1]), level)
    signs = np.where(tests["lower"] > 0, "positive", np.where(tests["upper"] < 0, "negative", "not significant"))
    regions = {"lower": edges[:-1], "upper": edges[1:], "slope": signs, "rows": np.histogram(values, edges)[0]}
    return JohnsonNeyman(
        bounds=bounds,
        significant="outside" if np.isfinite(flat).all() else "inside" if bounds else "nowhere",
        in_data=tuple(low <= bound <= high for bound in bounds),
        data_range=(low, high),
        regions=pd.DataFrame(regions, copy=False),
    )


def plot_johnson_neyman(
    fit: Fit, x: str, moderator: str, ax: Axes | None = None, at: At = None, level: float = 0.95
) -> Axes:
    """The slope of x and its confidence band over the moderator's range: solid where significant, dashed elsewhere."""
    values, line = _slope_line(fit, x, moderator, at or {})
    found = _bounds(fit, values, line, level)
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
