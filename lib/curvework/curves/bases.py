"""Ways to write one curve: orthogonal polynomials and contrast codes, and how collinear a model's columns are."""

import math
import sys
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..fits.combinations import Fit, require_fit
from ..formulas.transforms import Basis, numbers, remembered_columns

TRENDS = {1: "linear", 2: "quadratic", 3: "cubic", 4: "quartic", 5: "quintic"}
MOST_LEVELS = 30
UNWIELDY = 10**6  # codes of this size are given as proportions


def poly(x: ArrayLike, degree: int = 1, raw: bool = False) -> np.ndarray:
    """R's orthogonal polynomials, one column a degree. `raw=True` gives x, x², … instead.

    In a formula it remembers the fitted data's basis, so predictions on new data are right.
    """
    return remembered_columns(PolynomialBasis(), sys._getframe(1), x, degree, raw)


class PolynomialBasis(Basis):
    """Each column is x times the last, less its overlap with the last two, and is scaled to length 1:

    pₖ₊₁ = ((x − centreₖ)·pₖ − lengthₖ·pₖ₋₁) / lengthₖ₊₁
    """

    def learn(self, x: NDArray, degree: int = 1, raw: bool = False) -> None:
        if np.ndim(degree) or degree < 1 or degree != int(degree):
            raise ValueError("poly takes one column and a whole degree of 1 or more, as in poly(x, 2).")
        if np.isinf(x).any():
            raise ValueError("poly cannot use infinite values. Remove those rows first.")
        self.degree, self.raw, x = int(degree), raw, x[~np.isnan(x)]
        if raw:
            return
        if degree >= (distinct := len(np.unique(x))):
            raise ValueError(f"With {distinct} distinct values the degree can be at most {distinct - 1}.")
        self.centres, self.lengths = [], [np.sqrt(len(x))]
        before, last = np.zeros(len(x)), np.ones(len(x)) / self.lengths[0]
        for k in range(self.degree):
            self.centres.append(x @ last**2)
            column = (x - self.centres[k]) * last - self.lengths[k] * before
            self.lengths.append(np.linalg.norm(column))
            before, last = last, column / self.lengths[k + 1]

    def columns(self, x: ArrayLike) -> np.ndarray:
        x = numbers(x)
        if self.raw:
            return x[:, None] ** np.arange(1, self.degree + 1)
        p = [np.zeros(len(x)), np.ones(len(x)) / self.lengths[0]]
        for k in range(self.degree):
            p.append(((x - self.centres[k]) * p[-1] - self.lengths[k] * p[-2]) / self.lengths[k + 1])
        return np.column_stack(p[2:])


poly.__patsy_stateful_transform__ = PolynomialBasis  # type: ignore[attr-defined]


def vif(fit: Fit) -> pd.Series:
    """Each coefficient's variance inflation factor, 1 / (1 − R²) of its column on the others."""
    require_fit(fit)
    design = fit.model.exog
    varies = np.ptp(design, axis=0) > 0
    if varies.all():
        raise ValueError("A variance inflation factor needs a model with an intercept. Refit with one.")
    factors = np.diag(fit.normalized_cov_params) * design.var(axis=0) * fit.nobs
    return pd.Series(factors, fit.model.exog_names, name="vif")[varies]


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
    places = [Fraction(f"{value:.12g}") for value in (labels if numeric else range(len(labels)))]
    scale = math.lcm(*(place.denominator for place in places))
    codes = {}
    for degree, trend in enumerate(_whole_trends([int(place * scale) for place in places]), 1):
        size = np.abs(trend).max()
        codes[TRENDS.get(degree, f"degree_{degree}")] = (trend if size < UNWIELDY else trend / size).tolist()
    return pd.DataFrame(codes, pd.Index(labels, name="level"))


def _distinct_levels(levels: Iterable[Any]) -> list[Any]:
    """Numbers and categories come sorted, and names in the order given."""
    distinct = pd.Series(levels).dropna().drop_duplicates()
    ordered = distinct.dtype.kind in "iuf" or isinstance(distinct.dtype, pd.CategoricalDtype)
    return (distinct.sort_values() if ordered else distinct).tolist()


def _whole_trends(places: list[int]) -> list[NDArray]:
    """Gram–Schmidt in Python's whole numbers, which is exact and cannot overflow."""
    x = np.array(places, dtype=object)
    trends = [np.ones_like(x)]
    for _ in places[1:]:
        power = x * trends[-1]
        for trend in trends[-2:]:
            power = power * (trend @ trend) - trend * (power @ trend)
        trends.append(power // math.gcd(*power))
    return trends[1:]
