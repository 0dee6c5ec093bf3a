"""Ways to write one curve: orthogonal polynomials, contrast codes and raw powers."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
import patsy
from formulaic.transforms.poly import poly as orthogonal_polynomials
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike

from .curves import polynomial_curve
from .linear import Fit, require_fit, unlabelled

TRENDS = {1: "linear", 2: "quadratic", 3: "cubic", 4: "quartic", 5: "quintic"}
MOST_LEVELS = 30


class PolynomialBasis:
    """`poly(x, degree)`: R's orthogonal polynomials, one column a degree. `raw=True` gives x, x², … instead.

    In a formula it remembers the fitted data's basis, so predictions on new data are right.
    """

    def memorize_chunk(self, x: ArrayLike, degree: int = 1, raw: bool = False) -> None:
        values = _floats(x)
        if values.ndim != 1 or np.ndim(degree) or degree < 1 or degree != int(degree):
            raise ValueError("poly takes one column and a whole degree of 1 or more, as in poly(x, 2).")
        if np.isinf(values).any():
            raise ValueError("poly cannot use infinite values. Remove those rows first.")
        self.recurrence: dict[str, Any] = {}  # the first transform, which is of these same rows, fills it in
        if not raw and degree >= _count_distinct(values[:100]) and degree >= (distinct := _count_distinct(values)):
            raise ValueError(f"With {distinct} distinct values the degree can be at most {distinct - 1}.")

    def memorize_finish(self) -> None:
        pass

    def transform(self, x: ArrayLike, degree: int = 1, raw: bool = False) -> np.ndarray:
        values = np.atleast_1d(_floats(x))
        return np.asarray(orthogonal_polynomials(values, int(degree), raw=raw, _state=self.recurrence))


poly = patsy.stateful_transform(PolynomialBasis)


def _floats(x: ArrayLike) -> np.ndarray:
    return np.asarray(x.values if isinstance(x, pd.Series) else x, dtype=float)  # NumPy is slow to open a Series


def _count_distinct(values: np.ndarray) -> int:
    return len(pd.unique(values[~np.isnan(values)]))


def polynomial(fit: Fit, x: str, at: Mapping[str, Any] | None = None) -> Polynomial:
    """The fitted curve in raw powers of x, lowest first, with other predictors at `at` or at typical values."""
    curve = polynomial_curve(fit, x, at)
    in_z = Polynomial(curve.weights @ unlabelled(fit).params, curve.centre + curve.half_range * np.array([-1, 1]))
    return in_z.convert()


def vif(fit: Fit) -> pd.Series:
    """Each coefficient's variance inflation factor, 1 / (1 − R²) of its column on the others."""
    require_fit(fit)
    intercept = fit.model.data.const_idx
    if intercept is None:
        raise ValueError("A variance inflation factor needs a model with an intercept. Refit with one.")
    factors = np.diag(fit.model.normalized_cov_params) * fit.model.exog.var(axis=0) * fit.nobs
    return pd.Series(np.delete(factors, intercept), np.delete(fit.model.exog_names, intercept), name="vif")


def contrast_codes(levels: int | Iterable[Any]) -> pd.DataFrame:
    """Trend codes for groups of equal size, as in the printed tables: a row for each level, a column for each trend.

    Give the number of levels, or the levels themselves. Numbers keep their spacing; names count as equal steps.
    """
    given = (
        pd.Series(range(1, levels + 1) if isinstance(levels, int | np.integer) else levels).drop_duplicates().dropna()
    )
    ordered = given.dtype.kind in "iuf" or isinstance(given.dtype, pd.CategoricalDtype)
    labels = (given.sort_values() if ordered else given).tolist()
    if not 2 <= len(labels) <= MOST_LEVELS:
        raise ValueError(f"Contrast codes need from 2 to {MOST_LEVELS} levels; got {len(labels)}. Try poly(x, degree).")
    numeric = all(isinstance(label, int | float) and not isinstance(label, bool) for label in labels)
    places = [Fraction(f"{value:.12g}") for value in (labels if numeric else range(len(labels)))]
    scale = math.lcm(*(place.denominator for place in places))
    x = np.array([int(place * scale) for place in places], dtype=object)  # Python's integers cannot overflow
    trends = [x**0]
    for _ in labels[1:]:  # Gram–Schmidt in whole numbers, which is exact
        power = x * trends[-1]
        for trend in trends[-2:]:
            power = power * (trend @ trend) - trend * (power @ trend)
        trends.append(power // math.gcd(*power))
    codes = {TRENDS.get(k, f"degree_{k}"): _manageable(trends[k]) for k in range(1, len(labels))}
    return pd.DataFrame(codes, index=pd.Index(labels, name="level"))


def _manageable(codes: np.ndarray) -> np.ndarray:
    """The whole numbers or, if those are unwieldy, their proportions."""
    largest = max(map(abs, codes))
    return codes.astype(int) if largest < 10**6 else (codes / largest).astype(float)
