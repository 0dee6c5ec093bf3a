"""Least squares in plain NumPy, for keys. It shares nothing with statsmodels or curvework, so each checks the other."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special
from scipy.linalg import lapack

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    value: float
    se: float
    df: float

    @property
    def t(self) -> float:
        return self.value / self.se

    @property
    def p(self) -> float:
        """Two-sided, from t, which is z where the degrees of freedom are infinite."""
        return float(2 * special.stdtr(self.df, -abs(self.t)))

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        margin = float(special.stdtrit(self.df, (1 + level) / 2)) * self.se
        return self.value - margin, self.value + margin


class Terms:
    """What every kind of fit offers: its terms, found by their values, since a student's may stand in any order."""

    y: Array
    design: Array
    coefficients: Array
    rows: NDArray[np.intp] | None
    df: Any
    fitted: Any
    covariance: Any

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def residuals(self) -> Array:
        return self.y - self.fitted

    def estimate(self, weights: ArrayLike) -> Estimate:
        """A weighted sum of the coefficients."""
        row = np.asarray(weights, float)
        return Estimate(float(row @ self.coefficients), float(np.sqrt(row @ self.covariance @ row)), self.df)

    def term(self, column: ArrayLike) -> Estimate:
        """The coefficient of the term that equals `column`, wherever it stands in the model."""
        wanted = self.used(column)[:, None]
        found = (np.abs(self.design - wanted) <= 1e-9 * np.abs(wanted).max()).all(axis=0)
        if found.sum() != 1:
            raise ValueError(f"{found.sum()} of the model's terms equal this column, and exactly one must")
        return self.estimate(found)

    def used(self, column: ArrayLike) -> Array:
        """A column of the data, cut to the rows that this model used."""
        values = floats(column)
        return values if self.rows is None or len(values) == self.n else values[self.rows]


@dataclass(frozen=True, eq=False)
class Fit(Terms):
    """A linear model: the key's own, or a student's earlier answer in whatever basis they chose."""

    y: Array
    design: Array
    coefficients: Array
    unscaled: Array  # the inverse of X'X
    given_covariance: Array | None = None  # None means classical
    rows: NDArray[np.intp] | None = None  # positions in the data, when a student used only some rows
    redundant: int = 0  # how many of a student's columns added nothing to the others

    @property
    def df(self) -> int:
        """Residual degrees of freedom."""
        return self.n - self.design.shape[1] + self.redundant

    @cached_property
    def fitted(self) -> Array:
        return self.design @ self.coefficients

    @cached_property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)

    @cached_property
    def r2(self) -> float:
        """Measured from zero when the model has no intercept, as R and statsmodels do."""
        centre = self.y.mean() if self.has_intercept else 0.0
        return 1 - self.rss / float(((self.y - centre) ** 2).sum())

    @property
    def adjusted_r2(self) -> float:
        return 1 - (1 - self.r2) * (self.n - self.has_intercept) / self.df

    @cached_property
    def has_intercept(self) -> bool:
        ones = np.ones(self.n)
        if (self.design == 1).all(axis=0).any():
            return True
        return bool(np.allclose(least_squares(ones, self.design, intercept=False).fitted, ones))

    @cached_property
    def leverage(self) -> Array:
        if self.redundant:
            return ((self.design @ self.unscaled) * self.design).sum(axis=1)
        reflections = lapack.dgeqrf(self.design / np.sqrt((self.design**2).sum(axis=0)), overwrite_a=True)[:2]
        return (lapack.dorgqr(*reflections, overwrite_a=True)[0] ** 2).sum(axis=1)

    @property
    def covariance(self) -> Array:
        return self.unscaled * self.rss / self.df if self.given_covariance is None else self.given_covariance

    def robust(self, kind: str = "HC3") -> "Fit":
        """The same fit with a heteroskedasticity-consistent covariance: HC0, HC1, HC2 or HC3."""
        spare = 1 - self.leverage
        divisor = {"HC0": np.ones(self.n), "HC1": np.full(self.n, self.df / self.n), "HC2": spare, "HC3": spare**2}[
            kind
        ]
        weights = self.design @ self.unscaled
        return replace(self, given_covariance=(weights.T * self.residuals**2 / divisor) @ weights)

    def classical(self) -> "Fit":
        return replace(self, given_covariance=None)

    def in_terms_of(self, *columns: ArrayLike) -> "Fit":
        """The same fitted values, written with an intercept and `columns`. Raises if they cannot be."""
        target = least_squares(self.y, *map(self.used, columns))
        mapping = target.unscaled @ target.design.T @ self.design
        coefficients = least_squares(self.fitted, target.design, intercept=False).coefficients
        if not np.allclose(target.design @ coefficients, self.fitted, rtol=0, atol=1e-6 * self.y.std()):
            raise ValueError("these columns cannot express the fitted values")
        if target.df == self.df and self.given_covariance is None:
            return replace(target, rows=self.rows)
        return replace(
            target, coefficients=coefficients, given_covariance=mapping @ self.covariance @ mapping.T, rows=self.rows
        )

    def refit(self, *columns: ArrayLike, intercept: bool = True) -> "Fit":
        """Another model of the same response on the same rows, so that a slip in either is charged once."""
        return replace(ols(self.y, *map(self.used, columns), intercept=intercept), rows=self.rows)


# The grader sets this while it works a key out again in the way that one student did.
AFTER_FITTING: ContextVar[Callable[[Fit], Fit]] = ContextVar("after_fitting", default=lambda fit: fit)


def ols(y: ArrayLike, *columns: ArrayLike, intercept: bool = True) -> Fit:
    """Regress y on the columns, each a vector or a matrix. The coefficients come in that order, intercept first."""
    return AFTER_FITTING.get()(least_squares(y, *columns, intercept=intercept))


def least_squares(y: ArrayLike, *columns: ArrayLike, intercept: bool = True) -> Fit:
    """As `ols`, for algebra that no student's habit should alter."""
    response = floats(y)
    try:
        rows = [np.ones(len(response))] * intercept + [floats(each).T for each in columns]
    except ValueError as error:
        raise ValueError(
            f'a column is not numbers. Give a category as 0 and 1, as in area == "town" ({error})'
        ) from None
    augmented = np.vstack([*rows, response]).T  # laid out as LAPACK wants it
    size = augmented.shape[1] - 1
    design = augmented[:, :size].copy(order="F")
    lengths = np.sqrt((design * design).sum(axis=0))
    if not np.isfinite(lengths).all():
        raise ValueError("a column has missing or infinite values")
    if not lengths.all() or len(response) < size:
        raise ValueError("the columns are not independent")
    # With y as a last column, R holds Q'y too, and Q need never be formed.
    augmented[:, :size] /= lengths
    r = lapack.dgeqrf(augmented, overwrite_a=True)[0][:size]
    if not np.abs(r.diagonal()).min() >= 1e-11:
        raise ValueError("the columns are not independent")
    inverse = lapack.dtrtri(r[:, :size])[0] * _upper(size) / lengths[:, None]
    return Fit(response, design, inverse @ r[:, size], inverse @ inverse.T)


@cache
def _upper(size: int) -> Array:
    return np.triu(np.ones((size, size)))


def floats(values: ArrayLike) -> Array:
    """NumPy is slow to convert a pandas column by itself."""
    return np.asarray(getattr(values, "values", values), float)


@dataclass(frozen=True)
class FTest:
    f: float
    df1: int
    df2: int

    @property
    def p(self) -> float:
        return float(special.fdtrc(self.df1, self.df2, self.f))


def f_test(smaller: Fit, larger: Fit, error_from: Fit | None = None) -> FTest:
    """The classical test of the terms that `larger` adds. `error_from` lends its error term, as in R's anova."""
    error = error_from or larger
    added = smaller.df - larger.df
    return FTest((smaller.rss - larger.rss) / added / (error.rss / error.df), added, error.df)


def powers(x: ArrayLike, degree: int) -> Array:
    """The columns x, x², ... up to `degree`."""
    return floats(x)[:, None] ** np.arange(1, degree + 1)


def orthogonal(x: ArrayLike, degree: int) -> Array:
    """The columns of R's poly(x, degree): orthonormal, each with a positive leading coefficient."""
    values = floats(x)
    if degree < 1:
        raise ValueError("the degree must be 1 or more")
    centred, basis = values - values.mean(), np.full((degree + 1, len(values)), len(values) ** -0.5)
    for power in range(1, degree + 1):
        column, earlier = centred * basis[power - 1], basis[:power]
        for _ in range(2):  # the second pass removes the rounding error of the first
            column -= earlier @ column @ earlier
        basis[power] = column / np.sqrt(column @ column)
    return basis[1:].T


def hinge(x: ArrayLike, knot: float) -> Array:
    return np.maximum(floats(x) - knot, 0)
