"""Learn a model's shape from its design rows, so that the spelling of the formula does not matter."""

from collections.abc import Collection, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .design import Design

# Where a range is probed, as fractions of it. The ends are avoided, since a jump may sit exactly on one.
PROBES = np.linspace(0, 1, 11).clip(1e-6, 1 - 1e-6)
LINE = np.column_stack([np.ones(len(PROBES)), PROBES])


def exact_weights(shapes: NDArray, rows: NDArray) -> NDArray | None:
    """W such that rows = shapes @ W, or None if some column of the design rows has another shape."""
    weights = np.linalg.lstsq(shapes, rows)[0]
    weights += np.linalg.lstsq(shapes, rows - shapes @ weights)[0]  # this recovers the digits that high powers cost
    rounding = 1e-12 * np.abs(rows).max(axis=0)
    if not (np.abs(rows - shapes @ weights) <= 1e-9 * np.ptp(rows, axis=0) + rounding).all():
        return None
    return np.where(np.abs(weights) > rounding, weights, 0.0)


def slope_weights(rows: NDArray, width: float) -> NDArray | None:
    """The slope of design rows taken at PROBES along a range of this width, or None if they are not straight."""
    line = exact_weights(LINE, rows)
    return None if line is None else line[1] / width


def followers(design: Design, x: str, held: Collection[str]) -> dict[str, NDArray]:
    """Columns computed from x beforehand, such as x² or an indicator, at each distinct x in rising order.

    They cannot be held still while x moves.
    """
    along = design.observed(x)
    first = np.unique(along, return_index=True)[1]
    others = {name: column for name, column in design.predictors.items() if name != x and name not in held}
    return {name: np.asarray(column.array[first]) for name, column in others.items() if _follows(along, column)}


def _follows(x: NDArray, column: pd.Series) -> bool:
    """Whether the column has one value for each x, and too few ups and downs along x for that to be chance."""
    numeric, order = column.dtype.kind in "iufb", x.argsort()
    values = column.to_numpy(float, na_value=np.nan) if numeric else column.factorize()[0]
    steps = np.diff(values[order])
    moved = np.abs(steps) > 1e-12 * np.ptp(values)
    if moved[np.diff(x[order]) == 0].any():
        return False
    levels = len(np.unique(values))
    if not numeric or levels <= 2:  # a rare group has few ups and downs too, but not one stretch of x to itself
        return bool(moved.sum() == levels - 1)
    turns = np.count_nonzero(np.diff(np.sign(steps[moved])))
    return bool(turns <= min(len(x) // 8, 10))


def require_still(design: Design, moved: Collection[str], at: Mapping[str, Any]) -> None:
    """Refuse unless every other predictor can stay at one value while the `moved` ones change."""
    design.require(*moved, *at)
    if len(set(moved)) < len(moved):
        raise ValueError(f"Name two different predictors, not {' and '.join(moved)}.")
    for name, value in at.items():
        if name in moved or np.ndim(value):
            raise ValueError(f"at takes one value for each predictor other than {' and '.join(moved)}; check {name}.")
    numeric = [name for name in moved if name not in design.categories]
    settled = {*moved, *at}
    computed = [name for source in numeric for name in followers(design, source, settled)]
    for pair in combinations(numeric, 2):
        computed += [name for name in design.predictors if name not in settled and _is_product(design, name, *pair)]
    if computed:
        raise ValueError(
            f"{computed[0]} moves with {' and '.join(moved)} in these data. If it was computed before fitting, write "
            f"it in the formula instead, as in I(x**2) or x:z. If not, hold it with at={{{computed[0]!r}: ...}}."
        )


def require_settled(design: Design, names: Collection[str], settled: Collection[str], advice: str = "") -> None:
    """Refuse if the effect of `names` depends on a predictor whose value has not been settled."""
    for used in design.predictors_by_term:
        if (affected := used & {*names}) and (loose := used - {*names, *settled}):
            raise ValueError(
                f"The effect of {min(affected)} also depends on {min(loose)}. "
                f"Choose its value with at={{{min(loose)!r}: ...}}.{advice}"
            )


def _is_product(design: Design, name: str, first: str, second: str) -> bool:
    """Whether the column is the product of the other two, centred or not."""
    if name in design.categories:
        return False
    a, b = ((values - values[0]) / (np.ptp(values) or 1) for values in map(design.observed, (first, second)))
    weights = exact_weights(np.column_stack([np.ones(len(a)), a, b, a * b]), design.observed(name)[:, None])
    return weights is not None and bool(weights[-1, 0])
