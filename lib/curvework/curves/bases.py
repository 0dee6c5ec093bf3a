"""Ways to write one curve: orthogonal polynomials, contrast codes and raw powers."""

import math
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from operator import mul
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms.poly import poly as orthogonal_polynomials
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike

from ..fits.combinations import Fit, require_fit, text_index, unlabelled
from ..formulas.transforms import learner_for
from .shape import polynomial_curve

TRENDS = {1: "linear", 2: "quadratic", 3: "cubic", 4: "quartic", 5: "quintic"}
MOST_LEVELS = 30
UNWIELDY = 10**6  # codes of this size are given as proportions


def poly(x: ArrayLike, degree: int = 1, raw: bool = False) -> np.ndarray:
    """R's orthogonal polynomials, one column a degree. `raw=True` gives x, x², … instead.

    In a formula it remembers the fitted data's basis, so predictions on new data are right.
    """
    return learner_for(PolynomialBasis, sys._getframe(1))(x, degree, raw)


class PolynomialBasis:
    def memorize_chunk(self, x: ArrayLike, degree: int = 1, raw: bool = False) -> None:
        values = _floats(x)
        if values.ndim != 1 or np.ndim(degree) or degree < 1 or degree != int(degree):
            raise ValueError("poly takes one column and a whole degree of 1 or more, as in poly(x, 2).")
        if np.isinf(values).any():
            raise ValueError("poly cannot use infinite values. Remove those rows first.")
        self.recurrence: dict[str, Any] = {}  # the first transform, which is of these same rows, fills it in
        few = values[:: len(values) // (8 * int(degree)) + 1]  # a few rows nearly always settle it
        if not raw and degree >= _count_distinct(few) and degree >= (distinct := _count_distinct(values)):
            raise ValueError(f"With {distinct} distinct values the degree can be at most {distinct - 1}.")

    def memorize_finish(self) -> None:
        pass

    def transform(self, x: ArrayLike, degree: int = 1, raw: bool = False) -> np.ndarray:
        values = np.atleast_1d(_floats(x))
        return np.asarray(orthogonal_polynomials(values, int(degree), raw=raw, _state=self.recurrence))


poly.__patsy_stateful_transform__ = PolynomialBasis  # type: ignore[attr-defined]


def _floats(x: ArrayLike) -> np.ndarray:
    return np.asarray(x.values if isinstance(x, pd.Series) else x, dtype=float)  # NumPy is slow to open a Series


def _count_distinct(values: np.ndarray) -> int:
    return len(set(values[~np.isnan(values)].tolist()))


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
    labels = _distinct_levels(range(1, levels + 1) if isinstance(levels, int | np.integer) else levels)
    if not 2 <= len(labels) <= MOST_LEVELS:
        raise ValueError(f"Contrast codes need from 2 to {MOST_LEVELS} levels; got {len(labels)}. Try poly(x, degree).")
    numeric = all(isinstance(label, int | float) and not isinstance(label, bool) for label in labels)
    if numeric and not all(map(math.isfinite, labels)):
        raise ValueError("Contrast codes cannot use an infinite level. Remove those rows first.")
    places = [Decimal(f"{value:.12g}").as_integer_ratio() for value in (labels if numeric else range(len(labels)))]
    scale = math.lcm(*(denominator for _, denominator in places))
    trends = _whole_trends([numerator * scale // denominator for numerator, denominator in places])
    names = text_index(TRENDS.get(k, f"degree_{k}") for k in range(1, len(labels)))
    rows, sizes = pd.Index(np.array(labels) if numeric else labels, name="level"), [max(map(abs, t)) for t in trends]
    if max(sizes) < UNWIELDY:
        return pd.DataFrame(np.array(trends).T, rows, names, copy=False)
    codes = [t if size < UNWIELDY else [code / size for code in t] for t, size in zip(trends, sizes, strict=True)]
    return pd.DataFrame(dict(zip(names, codes, strict=True)), rows)


def _distinct_levels(levels: Iterable[Any]) -> list[Any]:
    """Numbers and categories come sorted, and names in the order given."""
    given = levels if isinstance(levels, pd.Series) else pd.Series(levels)
    distinct = given.unique()
    distinct = distinct[pd.notna(distinct)]
    ordered = given.dtype.kind in "iuf" or isinstance(given.dtype, pd.CategoricalDtype)
    return (distinct[distinct.argsort()] if ordered else distinct).tolist()


def _whole_trends(x: list[int]) -> list[list[int]]:
    """Gram–Schmidt in Python's whole numbers, which is exact and cannot overflow."""
    trends = [[1] * len(x)]
    for _ in x[1:]:
        power = list(map(mul, x, trends[-1]))
        for trend in trends[-2:]:
            length, overlap = sum(map(mul, trend, trend)), sum(map(mul, power, trend))
            power = [own * length - other * overlap for own, other in zip(power, trend, strict=True)]
        common = math.gcd(*power)
        trends.append([code // common for code in power])
    return trends[1:]
