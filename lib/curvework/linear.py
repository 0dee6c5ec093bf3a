"""Linear combinations of a fit's coefficients: the arithmetic behind every slope, jump, band and test."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import patsy
from numpy.polynomial import polynomial as powers
from numpy.typing import ArrayLike
from scipy import special
from statsmodels.regression.linear_model import OLS, RegressionResultsWrapper

from .formulas import variables

Fit: TypeAlias = RegressionResultsWrapper


def require_fit(fit: Fit) -> None:
    """Refuse anything but a full-rank least-squares fit."""
    if not isinstance(getattr(fit, "model", None), OLS):
        raise ValueError(f"Expected the result of cw.fit(...) or smf.ols(...).fit(), but got {type(fit).__name__}.")
    if fit.model.rank < fit.model.exog.shape[1]:
        raise ValueError("This fit is rank deficient, so its numbers cannot be trusted. cw.fit will name the term.")


def design_info(fit: Fit) -> patsy.DesignInfo:
    """patsy's description of the fit's terms and columns."""
    require_fit(fit)
    info = getattr(fit.model.data, "model_spec", None)
    if not isinstance(info, patsy.DesignInfo):
        raise ValueError('This needs a model fitted from a formula, as in cw.fit("y ~ x", data).')
    return info


def rows_used(fit: Fit) -> pd.DataFrame:
    """The rows of the data that the fit kept, in its order."""
    design_info(fit)
    frame = pd.DataFrame(fit.model.data.frame)
    if len(frame) == fit.nobs:
        return frame
    return frame.iloc[np.delete(np.arange(len(frame)), fit.model.data.missing_row_idx)]


def predictors(fit: Fit) -> list[str]:
    """The data columns that the right of the formula reads."""
    names = (name for term in design_info(fit).terms for factor in term.factors for name in variables(factor.name()))
    return [name for name in dict.fromkeys(names) if name in fit.model.data.frame]


def require_predictors(fit: Fit, *names: str) -> None:
    """Refuse a name that the model does not use."""
    known = predictors(fit)
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise ValueError(f"{name!r} is not a predictor in this model. Choose from: {', '.join(known)}.")


def is_categorical(fit: Fit, name: str) -> bool:
    """Whether the column holds labels, or numbers that the formula takes for labels, as in `C(name)`."""
    factors = design_info(fit).factor_infos
    as_labels = any(factor.name().startswith((f"C({name})", f"C({name},")) for factor in factors)
    return as_labels or pd.Series(fit.model.data.frame[name]).dtype.kind not in "iuf"


def typical_values(fit: Fit, skip: Sequence[str] = ()) -> dict[str, Any]:
    """Each predictor's mean or, for a category, its commonest level."""
    rows = rows_used(fit)
    names = [name for name in predictors(fit) if name not in skip]
    return {name: rows[name].mode().iloc[0] if is_categorical(fit, name) else rows[name].mean() for name in names}


def design_rows(fit: Fit, values: Mapping[str, Any] | pd.DataFrame) -> np.ndarray:
    """Design rows at `values` (a scalar or an array for each name), with other predictors at typical values."""
    require_predictors(fit, *values)
    given = typical_values(fit, skip=list(values)) | {name: values[name] for name in values}
    new = np.broadcast_arrays(*(np.atleast_1d(value) for value in given.values()))
    # Fitted rows go along as a control: they come out changed if a term depends on the rows around it.
    rows, control = rows_used(fit), [0, int(fit.nobs) // 2, -1]
    pairs = zip(given, new, strict=True)
    columns = {name: np.concatenate([np.asarray(rows[name].array[control]), column]) for name, column in pairs}
    table = pd.DataFrame(columns) if columns else pd.DataFrame(index=range(4))
    try:
        design = np.asarray(patsy.build_design_matrices([design_info(fit)], table, NA_action="raise")[0])
    except patsy.PatsyError as error:
        raise ValueError(f"The model cannot be evaluated at these values: {error.message}") from None
    fitted = fit.model.exog[control]
    if not np.allclose(design[:3], fitted, rtol=1e-6, atol=1e-12 * np.abs(fitted).max()):
        raise ValueError(
            "This formula means something else on new rows (through x.mean(), say), or its data have changed since. "
            "Refit with cw.fit, and store any summary of the data in a variable first."
        )
    return design[3:]


def leverages(fit: Fit) -> np.ndarray:
    """The diagonal of the hat matrix: how far each row pulls its own fitted value."""
    return np.einsum("ij,ji->i", fit.model.exog, fit.model.pinv_wexog)


def is_robust(fit: Fit) -> bool:
    return bool(fit.cov_type != "nonrobust")


def error_df(fit: Fit) -> int:
    """Degrees of freedom for t and F. Clustered errors have their own."""
    df = int(getattr(fit, "df_resid_inference", fit.df_resid))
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
    rows = np.atleast_2d(weights)
    return rows @ np.asarray(fit.params), rows @ np.asarray(fit.cov_params()) @ rows.T


def estimates(fit: Fit, weights: ArrayLike, level: float = 0.95, index: Any = None) -> pd.DataFrame:
    """For each row of weights on the coefficients: estimate, se, t, df, p, lower and upper."""
    rows, df, reach = np.atleast_2d(weights), error_df(fit), critical_t(fit, level)
    estimate = rows @ np.asarray(fit.params)
    se = np.sqrt(((rows @ np.asarray(fit.cov_params())) * rows).sum(axis=1).clip(min=0))
    with np.errstate(divide="ignore", invalid="ignore"):  # a combination that the model fixes has no test
        t = estimate / se
    test = {"estimate": estimate, "se": se, "t": t, "df": df, "p": 2 * special.stdtr(df, -np.abs(t))}
    return pd.DataFrame(test | {"lower": estimate - reach * se, "upper": estimate + reach * se}, index=index)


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
    return list(pairwise(edges))[int(np.trim_zeros(excess, "b")[-1] > 0) :: 2]
