"""Linear combinations of a fit's coefficients: the arithmetic behind every slope, jump, band and test."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.polynomial import polynomial as powers
from numpy.typing import ArrayLike
from scipy import special
from statsmodels.regression.linear_model import OLS, RegressionResults, RegressionResultsWrapper

Fit: TypeAlias = RegressionResultsWrapper
TEXT = pd.Index([""]).dtype


def require_fit(fit: Fit) -> None:
    """Refuse anything but a full-rank least-squares fit."""
    if isinstance(fit, OLS):
        raise ValueError("This model has not been fitted: add .fit() after smf.ols(...).")
    results = unlabelled(fit)
    if not isinstance(results, RegressionResults) or not isinstance(results.model, OLS):
        raise ValueError(f"Expected the result of cw.fit(...) or smf.ols(...).fit(), but got {type(fit).__name__}.")
    if results.model.rank < results.model.exog.shape[1]:
        raise ValueError("This fit is rank deficient, so its numbers cannot be trusted. cw.fit will name the term.")


def unlabelled(fit: Fit) -> Any:
    """The same results as arrays. A fit builds a new Series or DataFrame each time that one is read."""
    return getattr(fit, "_results", fit)


def leverages(fit: Fit) -> np.ndarray:
    """The diagonal of the hat matrix: how far each row pulls its own fitted value."""
    model = unlabelled(fit).model
    return np.einsum("ij,ji->i", model.exog, model.pinv_wexog)


def is_robust(fit: Fit) -> bool:
    return bool(fit.cov_type != "nonrobust")


def error_df(fit: Fit) -> int:
    """Degrees of freedom for t and F. Clustered errors have their own."""
    results = unlabelled(fit)
    df = int(getattr(results, "df_resid_inference", results.df_resid))
    if df < 1:
        raise ValueError("This model passes through every point, so it has no tests or intervals. Use fewer terms.")
    return df


def critical_t(fit: Fit, level: float = 0.95) -> float:
    """How many standard errors a two-sided interval reaches."""
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95; got {level}.")
    return float(special.stdtrit(error_df(fit), (1 + level) / 2))


def combine(fit: Fit, weights: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Lb and its covariance LVL′, where V is the fit's own covariance, robust or not."""
    rows, results = np.atleast_2d(weights), unlabelled(fit)
    return rows @ results.params, rows @ results.cov_params() @ rows.T


def estimates(fit: Fit, weights: ArrayLike, level: float = 0.95, name: str = "estimate") -> dict[str, np.ndarray]:
    """For each row of weights on the coefficients: the estimate (under `name`), se, t, df, p, lower and upper."""
    rows, results = np.atleast_2d(weights), unlabelled(fit)
    df, reach = error_df(results), critical_t(results, level)
    estimate = rows @ results.params
    se = np.sqrt(np.maximum(((rows @ results.cov_params()) * rows).sum(axis=1), 0))
    with np.errstate(divide="ignore", invalid="ignore"):  # a combination that the model fixes has no test
        t = estimate / se
    test = {name: estimate, "se": se, "t": t, "df": np.full(len(t), df), "p": 2 * special.stdtr(df, -np.abs(t))}
    return test | {"lower": estimate - reach * se, "upper": estimate + reach * se}


def estimate_table(fit: Fit, weights: ArrayLike, rows: pd.Index, level: float, name: str = "estimate") -> pd.DataFrame:
    """The same as a table."""
    columns = estimates(fit, weights, level, name)
    table = pd.DataFrame(dict(enumerate(columns.values())), rows, copy=False)
    table.columns = _headings(*columns).copy(deep=True)
    return table


@cache
def _headings(*names: str) -> pd.Index:
    return text_index(names)


def text_index(labels: Iterable[str], name: str | None = None) -> pd.Index:
    """An Index of text. Inferring that type takes pandas longer than the arithmetic of most tables."""
    return pd.Index(list(labels), TEXT, name=name)


def wald_test(fit: Fit, weights: ArrayLike) -> dict[str, float]:
    """The F test that every one of these independent combinations is zero: f, df_num, df_den and p."""
    df = error_df(fit)
    estimate, covariance = combine(fit, weights)
    se = np.sqrt(np.diag(covariance))  # in standard units, tiny coefficients are not lost beside large ones
    f = float(estimate / se @ np.linalg.solve(covariance / np.outer(se, se), estimate / se)) / len(se)
    return {"f": f, "df_num": len(se), "df_den": df, "p": float(special.fdtrc(len(se), df, f))}


def not_significant(fit: Fit, weights: ArrayLike, level: float = 0.95) -> list[tuple[float, float]]:
    """The ranges of z in which c₀ + c₁z + c₂z² + … cannot be told from zero, where row k of weights gives cₖ.

    For a slope that changes with x this is Fieller's set; for one that changes with a moderator, the finite ends
    are the Johnson–Neyman bounds. Ranges come in order, and may reach to infinity.
    """
    c, covariance = combine(fit, weights)
    # estimate² − t²·variance is a polynomial in z, and negative where the estimate is not significant.
    products = np.outer(c, c) - critical_t(fit, level) ** 2 * covariance
    excess = np.bincount(np.add.outer(range(len(c)), range(len(c))).ravel(), products.ravel())
    roots = powers.polyroots(excess)
    edges = [-np.inf, *np.sort(roots[roots.imag == 0].real).tolist(), np.inf]
    # Far to the left its even degree gives it the sign of its top coefficient, and each root flips that.
    return list(pairwise(edges))[int(excess[excess != 0][-1] > 0) :: 2]
