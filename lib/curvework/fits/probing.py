"""Learn a model's shape from its design rows, so that the spelling of the formula does not matter."""

from collections.abc import Collection, Mapping
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .combinations import Fit
from .design import is_categorical, observed, predictors, require_predictors, term_predictors

At: TypeAlias = Mapping[str, Any] | None

# Where a range is probed, as fractions of it. The ends are avoided, since a jump may sit exactly on one.
PROBES = np.linspace(0, 1, 11).clip(1e-6, 1 - 1e-6)
LINE = np.vander(PROBES, 2, increasing=True)
TO_LINE = np.linalg.pinv(LINE)
# So many rows rule out an ordinary covariate as a function of x, and save sorting them all.
FEW = 300


def exact_weights(basis: NDArray, design: NDArray, refine: bool = False) -> NDArray | None:
    """W such that design = basis @ W, or None if some column of the design has another shape."""
    weights = np.linalg.lstsq(basis, design)[0]
    if refine:  # a second pass recovers the digits that high powers cost
        weights += np.linalg.lstsq(basis, design - basis @ weights)[0]
    return _if_exact(basis, weights, design)


def line_weights(design: NDArray) -> NDArray | None:
    """The same for a straight line through design rows taken at PROBES."""
    return _if_exact(LINE, TO_LINE @ design, design)


def _if_exact(basis: NDArray, weights: NDArray, design: NDArray) -> NDArray | None:
    high, low = design.max(axis=0), design.min(axis=0)
    rounding = 1e-12 * np.maximum(high, -low)
    if not (np.abs(design - basis @ weights) <= 1e-9 * (high - low) + rounding).all():
        return None
    return np.where(np.abs(weights) > rounding, weights, 0.0)


def slope_weights(design: NDArray, width: float) -> NDArray | None:
    """The slope of design rows taken at PROBES along a range of this width, or None if they are not straight."""
    line = line_weights(design)
    return None if line is None else line[1] / width


def followers(fit: Fit, x: str, held: Collection[str]) -> list[str]:
    """Columns computed from x beforehand, such as x² or an indicator. They cannot be held still."""
    along = observed(fit, x)
    others = {name: column.values for name, column in predictors(fit).items() if name != x and name not in held}
    return [name for name, column in others.items() if _follows(along[:FEW], column[:FEW]) and _follows(along, column)]


def _follows(x: NDArray, column: Any) -> bool:
    """Whether the column has one value for each x, and too few ups and downs along x for that to be chance."""
    order, numeric = x.argsort(), column.dtype.kind in "iufb"
    x, values = x[order], np.asarray(column, float)[order] if numeric else pd.factorize(column[order])[0]
    moved, turns = moves(values, 1e-12)
    if moved[x[1:] == x[:-1]].any():
        return False
    # A rare group has few ups and downs too, but not one stretch of x to itself.
    if not numeric or two_valued(values):
        return bool(moved.sum() == len(pd.unique(values)) - 1)
    return turns <= min(len(x) // 8, 10)


def two_valued(values: NDArray) -> bool:
    """Whether there are at most two different values."""
    return len(set(values[:3].tolist())) < 3 and bool(((values == values.min()) | (values == values.max())).all())


def moves(values: NDArray, tolerance: float) -> tuple[NDArray, int]:
    """Which steps between neighbours exceed this share of the range, and how often those change direction."""
    steps = values[1:] - values[:-1]
    moved = np.abs(steps) > tolerance * (values.max() - values.min())
    rising = steps[moved] > 0
    return moved, int(np.count_nonzero(rising[1:] != rising[:-1]))


def require_still(fit: Fit, moved: Collection[str], at: Mapping[str, Any]) -> None:
    """Refuse unless every other predictor can stay at one value while the `moved` ones change."""
    require_predictors(fit, *moved, *at)
    if len(set(moved)) < len(moved):
        raise ValueError(f"Name two different predictors, not {' and '.join(moved)}.")
    for name, value in at.items():
        if name in moved or np.ndim(value):
            raise ValueError(f"at takes one value for each predictor other than {' and '.join(moved)}; check {name}.")
    numeric = [name for name in moved if not is_categorical(fit, name)]
    settled = {*moved, *at}
    computed = [name for source in numeric for name in followers(fit, source, settled)]
    for pair in combinations(numeric, 2):
        computed += [name for name in predictors(fit) if name not in settled and _is_product(fit, name, *pair)]
    if computed:
        raise ValueError(
            f"{computed[0]} moves with {' and '.join(moved)} in these data. If it was computed before fitting, write "
            f"it in the formula instead, as in I(x**2) or x:z. If not, hold it with at={{{computed[0]!r}: ...}}."
        )


def require_settled(fit: Fit, names: Collection[str], settled: Collection[str], advice: str = "") -> None:
    """Refuse if the effect of `names` depends on a predictor whose value has not been settled."""
    for used in term_predictors(fit):
        if (affected := used & {*names}) and (loose := used - {*names, *settled}):
            raise ValueError(
                f"The effect of {min(affected)} also depends on {min(loose)}. "
                f"Choose its value with at={{{min(loose)!r}: ...}}.{advice}"
            )


def _is_product(fit: Fit, name: str, first: str, second: str) -> bool:
    """Whether the column is the product of the other two, centred or not."""
    if is_categorical(fit, name):
        return False
    step = len(observed(fit, name)) // FEW + 1
    column, a, b = (observed(fit, each)[::step] for each in (name, first, second))
    a, b = ((values - values[0]) / (values.max() - values.min() or 1) for values in (a, b))
    weights = exact_weights(np.array([np.ones(len(a)), a, b, a * b]).T, column[:, None])
    return weights is not None and bool(weights[-1, 0])
