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
from .linear import Fit, require_fit

TRENDS = {1: "linear", 2: "quadratic", 3: "cubic", 4: "quartic", 5: "quintic"}
MOST_LEVELS = 30


class PolynomialBasis:
    """`poly(x, degree)`: R's orthogonal polynomials, one column a degree. `raw=True` gives x, x², … instead.

    In a formula it remembers the fitted data's basis, so predictions on new data are right.
    """

    def memorize_chunk(self, x: ArrayLike, degree: int = 1, raw: bool = False) -> None:
        values = np.asarray(x, dtype=float)
        if values.ndim != 1 or np.ndim(degree) or degree < 1 or degree != int(degree):
            raise ValueError("poly takes one column and a whole degree of 1 or more, as in poly(x, 2).")
        if np.isinf(values).any():
            raise ValueError("poly cannot use infinite values. Remove those rows first.")
        self.recurrence: dict[str, Any] = {}
        if not raw:
            distinct = len(pd.unique(values[~np.isnan(values)]))
            if degree >= distinct:
                raise ValueError(f"With {distinct} distinct values the degree can be at most {distinct - 1}.")
            orthogonal_polynomials(values, int(degree), _state=self.recurrence)

    def memorize_finish(self) -> None:
        pass

    def transform(self, x: ArrayLike, degree: int = 1, raw: bool = False) -> np.ndarray:
        values = np.atleast_1d(np.asarray(x, dtype=float))
        return np.asarray(orthogonal_polynomials(values, int(degree), raw=raw, _state=self.recurrence))


poly = patsy.stateful_transform(PolynomialBasis)


def polynomial(fit: Fit, x: str, at: Mapping[str, Any] | None = None) -> Polynomial:
    """The fitted curve in raw powers of x, lowest first, with other predictors at `at` or at typical values."""
    curve = polynomial_curve(fit, x, at)
    in_z = Polynomial(curve.weights @ np.asarray(fit.params), curve.centre + curve.half_range * np.array([-1, 1]))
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
    given = pd.Series(range(1, levels + 1) if isinstance(levels, int | np.integer) else levels).dropna()
    ordered = given.dtype.kind in "iuf" or isinstance(given.dtype, pd.CategoricalDtype)
    labels = (given.sort_values() if ordered else given).drop_duplicates().tolist()
    if not 2 <= len(labels) <= MOST_LEVELS:
        raise ValueError(f"Contrast codes need from 2 to {MOST_LEVELS} levels; got {len(labels)}. Try poly(x, degree).")
    numeric = all(isinstance(label, int | float) and not isinstance(label, bool) for label in labels)
    x = np.array([Fraction(f"{value:.12g}") for value in (labels if numeric else range(len(labels)))])
    trends = [x**0]
    for _ in labels[1:]:  # Gram–Schmidt in exact fractions, so that whole numbers come out whole
        power = x * trends[-1]
        trends.append(power - sum(trend * (power @ trend) / (trend @ trend) for trend in trends[-2:]))
    codes = {TRENDS.get(k, f"degree_{k}"): _whole_numbers(trends[k]) for k in range(1, len(labels))}
    return pd.DataFrame(codes, index=pd.Index(labels, name="level"))


def _whole_numbers(fractions: np.ndarray) -> np.ndarray:
    """The smallest whole numbers in the same proportions or, if those are unwieldy, the proportions themselves."""
    proportions = fractions / np.abs(fractions).max()
    multiple = math.lcm(*(value.denominator for value in proportions))
    return (proportions * multiple).astype(int) if multiple < 10**6 else proportions.astype(float)
