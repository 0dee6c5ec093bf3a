"""How well a curve predicts rows that it has not seen. Every error is a mean squared error."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import patsy
from scipy import linalg

from ..fits.combinations import Fit, leverages, require_fit, unlabelled
from ..fits.design import design_rows, predictors, rows_used
from ..formulas.factors import variables
from ..formulas.fitting import FROM_NUMPY
from .bases import PolynomialBasis


def loo_error(fit: Fit) -> float:
    """Leave-one-out error: each row predicted by the model fitted to all the others."""
    require_fit(fit)
    error = _leave_one_out(fit.model.exog, fit.model.endog, unlabelled(fit).resid, leverages(fit))
    if np.isnan(error):
        raise ValueError("Without one of its rows this model cannot be fitted, so it has no leave-one-out error.")
    return error


def _leave_one_out(design: np.ndarray, y: np.ndarray, residuals: np.ndarray, leverage: np.ndarray) -> float:
    # Leaving a row out multiplies its residual by 1 / (1 − leverage), so hardly any row needs a refit.
    misses = residuals / (1 - leverage).clip(min=1e-6)
    for row in np.flatnonzero(1 - leverage < 1e-6):  # here rounding would swamp that formula
        scaled = design / np.linalg.norm(design, axis=0)
        params, _, rank, _ = np.linalg.lstsq(np.delete(scaled, row, axis=0), np.delete(y, row), rcond=1e-13)
        misses[row] = y[row] - scaled[row] @ params if rank == design.shape[1] else np.nan
    return float(np.mean(misses**2))


def holdout_error(fit: Fit, data: pd.DataFrame) -> float:
    """The error on the complete rows of other data, on the scale of the formula's response."""
    names, response = predictors(fit), _response(fit)
    outcomes = [name for factor in response.factor_infos for name in variables(factor.name())]
    rows = _complete(data, [*names, *(name for name in outcomes if name in fit.model.data.frame)])
    with np.errstate(all="ignore"):
        y = np.asarray(patsy.build_design_matrices([response], rows, patsy.NAAction(NA_types=[]))[0]).ravel()
        error = float(
            np.mean((y - design_rows(fit, {name: rows[name] for name in names}) @ unlabelled(fit).params) ** 2)
        )
    if not np.isfinite(error):
        raise ValueError("The formula is infinite or undefined in some hold-out rows. Remove those rows first.")
    return error


def _response(fit: Fit) -> patsy.DesignInfo:
    """How to compute the left of the formula. statsmodels forgets it whenever it drops a row."""
    if hasattr(fit.model.data.orig_endog, "design_info"):
        return fit.model.data.orig_endog.design_info
    left = fit.model.formula.split("~")[0]
    try:
        return patsy.dmatrix(f"0 + {left}", rows_used(fit), patsy.EvalEnvironment([FROM_NUMPY])).design_info
    except patsy.PatsyError:
        raise ValueError(f"Cannot compute {left.strip()} on new rows. Fit the model with cw.fit.") from None


def errors_by_degree(
    data: pd.DataFrame, x: str, y: str, degrees: int | Iterable[int], holdout: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Training, leave-one-out and (given `holdout`) hold-out error of the polynomial of each degree.

    `degrees=8` means 1 to 8. `loo` is NaN for a curve that cannot be fitted without one of its rows.
    """
    wanted = list(range(1, degrees + 1) if isinstance(degrees, int | np.integer) else degrees)
    if not wanted or any(degree < 0 or degree != int(degree) for degree in wanted):
        raise ValueError("degrees must be whole numbers from 0 up, such as range(1, 9).")
    (x_fit, y_fit), top = _numbers(data, x, y), int(max(*wanted, 1))
    basis = PolynomialBasis()
    basis.memorize_chunk(x_fit, top)

    def design(values: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(values)), basis.transform(values, top)])

    # Each degree's design is the first columns of the highest one's, so one factorisation serves them all.
    q, r = linalg.qr(design(x_fit), mode="economic")
    effects = q.T @ y_fit
    if holdout is not None:
        x_new, y_new = _numbers(holdout, x, y)
        q_new = linalg.solve_triangular(r, design(x_new).T, trans="T").T
    table = []
    for size in (int(degree) + 1 for degree in wanted):
        columns = q[:, :size]
        residuals, leverage = y_fit - columns @ effects[:size], np.einsum("ij,ij->i", columns, columns)
        errors = {"training": np.mean(residuals**2), "loo": _leave_one_out(columns, y_fit, residuals, leverage)}
        if holdout is not None:
            errors["holdout"] = np.mean((y_new - q_new[:, :size] @ effects[:size]) ** 2)
        table.append(errors)
    return pd.DataFrame(table, index=pd.Index(wanted, name="degree"))


def _complete(data: pd.DataFrame, names: list[str]) -> dict[str, pd.Series]:
    """These columns, in the rows that have all of them."""
    for name in names:
        if name not in data:
            raise ValueError(f"The data have no column {name!r}. They have: {', '.join(map(str, data))}.")
    columns = {name: data[name] for name in names}
    missing = np.any([pd.isna(column.values) for column in columns.values()], axis=0)
    if missing.all():
        raise ValueError(f"No row has a value for all of {', '.join(names)}. Check the data and any filter on them.")
    return {name: column[~missing] for name, column in columns.items()} if missing.any() else columns


def _numbers(data: pd.DataFrame, *names: str) -> list[np.ndarray]:
    rows = _complete(data, list(names))
    columns = [rows[name] for name in names]
    for column in columns:
        if column.dtype.kind not in "iuf" or not np.isfinite(column.to_numpy(float)).all():
            raise ValueError(f"{column.name} must hold finite numbers. Convert it, or remove the rows that do not.")
    return [column.to_numpy(float) for column in columns]
