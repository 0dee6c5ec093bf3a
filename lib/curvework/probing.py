"""Learn a model's shape from its design rows, so that the spelling of the formula does not matter."""

from collections.abc import Collection, Mapping
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .curves import followers, observed
from .formulas import variables
from .linear import Fit, design_info, is_categorical, predictors, require_predictors

At: TypeAlias = Mapping[str, Any] | None

# Where a range is probed, as fractions of it. The ends are avoided, since a jump may sit exactly on one.
PROBES = np.linspace(0, 1, 11).clip(1e-6, 1 - 1e-6)


def exact_weights(basis: NDArray, design: NDArray) -> NDArray | None:
    """W such that design = basis @ W, or None if some column of the design has another shape."""
    weights = np.linalg.lstsq(basis, design)[0]
    rounding = 1e-12 * np.abs(design).max(axis=0)
    if np.any(np.abs(design - basis @ weights) > 1e-9 * np.ptp(design, axis=0) + rounding):
        return None
    return np.where(np.abs(weights) > rounding, weights, 0.0)


def slope_weights(design: NDArray, width: float) -> NDArray | None:
    """The slope of design rows taken at PROBES along a range of this width, or None if they are not straight."""
    line = exact_weights(np.vander(PROBES, 2, increasing=True), design)
    return None if line is None else line[1] / width


def require_still(fit: Fit, moved: Collection[str], at: Mapping[str, Any]) -> None:
    """Refuse unless every other predictor can stay at one value while the `moved` ones change."""
    require_predictors(fit, *moved, *at)
    if len(set(moved)) < len(moved):
        raise ValueError(f"Name two different predictors, not {' and '.join(moved)}.")
    for name, value in at.items():
        if name in moved or np.ndim(value):
            raise ValueError(f"at takes one value for each predictor other than {' and '.join(moved)}; check {name}.")
    numeric = [name for name in moved if not is_categorical(fit, name)]
    settled = dict.fromkeys([*moved, *at])
    computed = [name for source in numeric for name in followers(fit, source, settled).columns[1:]]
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


def term_predictors(fit: Fit) -> list[set[str]]:
    """For each term of the model, the predictors that it reads."""
    known, terms = set(predictors(fit)), design_info(fit).terms
    return [known & {name for factor in term.factors for name in variables(factor.name())} for term in terms]


def _is_product(fit: Fit, name: str, first: str, second: str) -> bool:
    """Whether the column is the product of the other two, centred or not."""
    if is_categorical(fit, name):
        return False
    column, a, b = (observed(fit, each)[:: int(fit.nobs) // 300 + 1] for each in (name, first, second))
    a, b = ((values - values.mean()) / (values.std() or 1) for values in (a, b))
    weights = exact_weights(np.column_stack([np.ones_like(a), a, b, a * b]), column[:, None])
    return weights is not None and bool(weights[-1, 0])
