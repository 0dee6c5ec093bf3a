"""How the slope of x changes with a second predictor, the moderator."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg

from ..fits.combinations import Fit, combine, critical_t, error_df, estimates, not_significant, wald_test
from ..fits.comparison import joint_test
from ..fits.design import At, Design
from ..fits.probing import LINE, PROBES, exact_weights, require_settled, require_still, slope_weights
from ..fits.report import Report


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
    design = Design(fit)
    known = design.predictors
    if not names:
        raise ValueError('Name the moderator or the terms to test, as in cw.block_test(fit, "sex").')
    if not all(name in known for name in names):
        return joint_test(fit, *names).rename("block test")
    if len(names) > 2 or len(set(names)) < len(names):
        raise ValueError("Name one predictor, or two different ones. To test main effects, use cw.joint_test.")
    weights = _interactions(design, names[0], names[1:] or [name for name in known if name != names[0]])
    if not len(weights):
        raise ValueError(
            f"This model has no interaction of {' with '.join(names)}. Add one to the formula, as in x * z, "
            "or test a column that was made beforehand with cw.joint_test."
        )
    return pd.Series(wald_test(fit, weights), name="block test")


def _interactions(design: Design, name: str, others: Any) -> NDArray:
    """Independent combinations that are all zero just when the effect of `name` does not depend on `others`."""
    # A few fitted rows exercise every column between them. Each pair of those is crossed with the first.
    size = design.matrix.shape[1]
    pivots = np.argsort(linalg.lu(design.matrix, p_indices=True)[0])[:size]
    own, other = (each.ravel() for each in np.meshgrid(pivots, pivots))
    first = np.full(len(own), pivots[0])

    def rows(for_name: NDArray, for_others: NDArray) -> NDArray:
        picks = dict.fromkeys(design.predictors, other) | {name: for_name} | dict.fromkeys(others, for_others)
        return design.rows({each: design.predictors[each].array[pick] for each, pick in picks.items()})

    corners = np.array([rows(own, other), rows(first, other), rows(own, first), rows(first, first)])
    sizes = np.abs(corners).max(axis=(0, 1))
    a, b, c, d = corners / sizes
    _, strengths, directions = np.linalg.svd((a - b) - (c - d), full_matrices=False)  # differences of differences
    return directions[strengths > 1e-11] * sizes


def simple_slopes(fit: Fit, x: str, moderator: str, at: Any = None, level: float = 0.95) -> pd.DataFrame:
    """The slope of x at each of the moderator's values `at`: slope, se, t, df, p, lower and upper.

    By default these are its mean and one SD to each side or, for a category or a two-valued column, every level.
    To hold other predictors too, give a dictionary: `at={"age": [20, 40], "sex": "male"}`.
    """
    design = Design(fit)
    values, held = moderator_values(design, moderator, at)
    slopes = _slopes(design, x, moderator, values, held)
    return estimates(fit, slopes, level, pd.Index(values, name=moderator)).rename(columns={"estimate": "slope"})


def moderator_values(design: Design, moderator: str, at: Any) -> tuple[NDArray, dict[str, Any]]:
    """What `at` asks for: the values of the moderator, and those at which other predictors are held."""
    design.require(moderator)
    held = dict(at) if isinstance(at, Mapping) else {moderator: at}
    if (chosen := held.pop(moderator, None)) is not None:
        values = np.ravel(chosen)
        if not values.size or not (moderator in design.categories or values.dtype.kind in "iuf"):
            raise ValueError(f"at must hold one or more values of {moderator}; got {chosen!r}.")
        return values, held
    column = design.predictors[moderator]
    if moderator in design.categories or column.nunique(dropna=False) <= 2:
        return column.drop_duplicates().sort_values().to_numpy(), held
    return column.mean() + column.std() * np.array([-1, 0, 1]), held


def _slopes(design: Design, x: str, moderator: str, values: NDArray, held: Mapping[str, Any]) -> NDArray:
    """For each value of the moderator, the weights on the coefficients that give the slope of x."""
    along = design.observed(x)
    require_still(design, [x, moderator], held)
    require_settled(design, [x], [moderator, *held])
    if not any({x, moderator} <= names for names in design.predictors_by_term):
        raise ValueError(f"This model has no interaction of {x} with {moderator}. Write {x} * {moderator} in it.")
    low, high = along.min(), along.max()
    grid = {x: (low + (high - low) * PROBES).repeat(len(values)), moderator: np.tile(values, len(PROBES))}
    slopes = slope_weights(design.rows({**grid, **held}).reshape(len(PROBES), -1), high - low)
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
    return find_bounds(fit, *slope_line(Design(fit), x, moderator, at or {}), level)


def slope_line(design: Design, x: str, moderator: str, held: Mapping[str, Any]) -> tuple[NDArray, NDArray]:
    """The moderator's values, and weights for c₀ and c₁ in slope = c₀ + c₁u, as u goes from 0 to 1 over its range."""
    design.require(moderator)
    if moderator in design.categories:
        raise ValueError(f"Johnson–Neyman needs a numeric moderator. For the levels of {moderator}, use simple_slopes.")
    values = design.observed(moderator)
    slopes = _slopes(design, x, moderator, values.min() + np.ptp(values) * PROBES, held)
    line = exact_weights(LINE, slopes)
    if line is None:
        raise ValueError(f"The slope of {x} is not a straight line in {moderator}. Use simple_slopes at chosen values.")
    if not line[1].any():
        raise ValueError(f"The slope of {x} does not depend on {moderator} in this model. Add {x}:{moderator} to it.")
    return values, line


def find_bounds(fit: Fit, values: NDArray, line: NDArray, level: float) -> JohnsonNeyman:
    """The Johnson–Neyman bounds, from what `slope_line` gives."""
    low, high = float(values.min()), float(values.max())
    flat = low + (high - low) * np.ravel(not_significant(*combine(fit, line), critical_t(error_df(fit), level)))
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
        regions=pd.DataFrame(regions),
    )
