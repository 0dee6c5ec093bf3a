"""Linear combinations of a fit's coefficients: the arithmetic behind every slope, jump, band and test."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.polynomial import polynomial as powers
from numpy.typing import ArrayLike
from scipy import special, stats
from statsmodels.regression.linear_model import OLS, RegressionResults, RegressionResultsWrapper

from ..formulas.internals import inference_df_of

Fit: TypeAlias = RegressionResultsWrapper


def require_fit(fit: Fit) -> None:
    """Refuse anything but a full-rank least-squares fit."""
    if isinstance(fit, OLS):
        raise ValueError("This model has not been fitted: add .fit() after smf.ols(...).")
    if not isinstance(fit, RegressionResults | RegressionResultsWrapper) or not isinstance(fit.model, OLS):
        raise ValueError(f"Expected the result of cw.fit(...) or smf.ols(...).fit(), but got {type(fit).__name__}.")
    if fit.nobs - fit.df_resid < fit.model.exog.shape[1]:
        raise ValueError("This fit is rank deficient, so its numbers cannot be trusted. cw.fit will name the term.")


def leverages(fit: Fit) -> np.ndarray:
    """The diagonal of the hat matrix X(X′X)⁻¹X′: how far each row pulls its own fitted value."""
    return (fit.model.exog * fit.model.pinv_wexog.T).sum(axis=1)


def is_robust(fit: Fit) -> bool:
    return bool(fit.cov_type != "nonrobust")


def error_df(fit: Fit) -> int:
    """Degrees of freedom for t and F."""
    df = int(inference_df_of(fit))
    if df < 1:
        raise ValueError("This model passes through every point, so it has no tests or intervals. Use fewer terms.")
    return df


def critical_t(df: int, level: float) -> float:
    """How many standard errors a two-sided interval reaches."""
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95; got {level}.")
    return float(special.stdtrit(df, (1 + level) / 2))


def combine(fit: Fit, weights: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Lb and its covariance LVL′, where V is the fit's own covariance, robust or not."""
    rows = np.atleast_2d(weights)
    return rows @ np.asarray(fit.params), rows @ np.asarray(fit.cov_params()) @ rows.T


def estimates(fit: Fit, weights: ArrayLike, level: float, labels: pd.Index | None = None) -> pd.DataFrame:
    """For each row of weights on the coefficients: estimate, se, t, df, p, lower and upper."""
    rows, df = np.atleast_2d(weights), error_df(fit)
    estimate = rows @ np.asarray(fit.params)
    variance = (rows @ np.asarray(fit.cov_params()) * rows).sum(axis=1)  # the diagonal of LVL′ alone
    se = np.sqrt(variance.clip(min=0))
    with np.errstate(divide="ignore", invalid="ignore"):  # a combination that the model fixes has no test
        t = estimate / se
    reach = critical_t(df, level) * se
    test = {"estimate": estimate, "se": se, "t": t, "df": df, "p": 2 * special.stdtr(df, -np.abs(t))}
    return pd.DataFrame(test | {"lower": estimate - reach, "upper": estimate + reach}, labels)


def wald_test(fit: Fit, weights: ArrayLike) -> dict[str, float]:
    """The F test that every one of these independent combinations is zero: f, df_num, df_den and p."""
    df = error_df(fit)
    estimate, covariance = combine(fit, weights)
    se = np.sqrt(np.diag(covariance))  # in standard units, tiny coefficients are not lost beside large ones
    t, correlation = estimate / se, covariance / np.outer(se, se)
    f = float(t @ np.linalg.solve(correlation, t)) / len(t)
    return {"f": f, "df_num": len(t), "df_den": df, "p": float(stats.f.sf(f, len(t), df))}


def not_significant(c: np.ndarray, covariance: np.ndarray, t: float) -> list[tuple[float, float]]:
    """The ranges of z in which c₀ + c₁z + c₂z² + … is within t standard errors of zero.

    For a slope that changes with x this is Fieller's set; for one that changes with a moderator, the finite ends
    are the Johnson–Neyman bounds. Ranges come in order, and may reach to infinity.
    """
    # estimate² − t²·variance is a polynomial in z, and negative where the estimate is not significant.
    excess = np.zeros(2 * len(c) - 1)
    for j, k in np.ndindex(covariance.shape):
        excess[j + k] += c[j] * c[k] - t**2 * covariance[j, k]
    roots = powers.polyroots(excess)
    ranges = list(pairwise([-np.inf, *np.sort(roots[roots.imag == 0].real).tolist(), np.inf]))
    # Far to the left its even degree gives it the sign of its top coefficient, and each root flips that.
    return ranges[1::2] if excess[excess != 0][-1] > 0 else ranges[::2]
