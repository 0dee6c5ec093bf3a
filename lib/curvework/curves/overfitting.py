"""How well a curve predicts rows that it has not seen. Every error is a mean squared error."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import patsy

from ..fits.combinations import Fit, leverages, require_fit
from ..fits.design import Design
from ..formulas.factors import variables
from ..formulas.fitting import KEEP_EVERY_ROW, complete_rows
from ..formulas.internals import formula_of, response_of
from ..formulas.parsing import Formula
from .bases import PolynomialBasis


def loo_error(fit: Fit) -> float:
    """Leave-one-out error: each row predicted by the model fitted to all the others."""
    require_fit(fit)
    error = _leave_one_out(fit.model.exog, fit.model.endog, np.asarray(fit.resid), leverages(fit))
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
    design = Design(fit)
    response = response_of(fit) or _read_response(formula_of(fit), design.data)
    outcomes = [name for factor in response.factor_infos for name in variables(factor.name()) if name in design.data]
    rows = complete_rows(pd.DataFrame(data), [*design.predictors, *outcomes])
    with np.errstate(all="ignore"):
        y = np.ravel(patsy.build_design_matrices([response], rows, KEEP_EVERY_ROW)[0])
        predicted = design.rows({name: rows[name] for name in design.predictors}) @ np.asarray(fit.params)
        error = float(np.mean((y - predicted) ** 2))
    if not np.isfinite(error):
        raise ValueError("The formula is infinite or undefined in some hold-out rows. Remove those rows first.")
    return error


def _read_response(formula: str, fitted_rows: pd.DataFrame) -> patsy.DesignInfo:
    """How to compute the left of the formula."""
    left = formula.split("~")[0].strip()
    alone = Formula(f"{left} ~ 1", formula.meanings if isinstance(formula, Formula) else {}, fitted_rows.columns)
    try:
        return patsy.dmatrices(alone, fitted_rows)[0].design_info
    except patsy.PatsyError:
        raise ValueError(f"Cannot compute {left} on new rows. Fit the model with cw.fit.") from None


def errors_by_degree(
    data: pd.DataFrame, x: str, y: str, degrees: int | Iterable[int], holdout: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Training, leave-one-out and (given `holdout`) hold-out error of the polynomial of each degree.

    `degrees=8` means 1 to 8. `loo` is NaN for a curve that cannot be fitted without one of its rows.
    """
    wanted = list(range(1, degrees + 1) if isinstance(degrees, int | np.integer) else degrees)
    if not wanted or any(degree < 0 or degree != int(degree) for degree in wanted):
        raise ValueError("degrees must be whole numbers from 0 up, such as range(1, 9).")
    x_fit, y_fit = _numeric_columns(data, x, y)
    new = None if holdout is None else _numeric_columns(holdout, x, y)
    basis = PolynomialBasis()
    basis.learn(x_fit, max(*wanted, 1))

    def design(values: np.ndarray, degree: int) -> np.ndarray:
        return np.column_stack([np.ones(len(values)), basis.columns(values)[:, :degree]])

    table = []
    for degree in map(int, wanted):
        q, r = np.linalg.qr(design(x_fit, degree))
        residuals, leverage = y_fit - q @ (q.T @ y_fit), (q**2).sum(axis=1)
        errors = {"training": np.mean(residuals**2), "loo": _leave_one_out(q, y_fit, residuals, leverage)}
        if new is not None:
            x_new, y_new = new
            errors["holdout"] = np.mean((y_new - design(x_new, degree) @ np.linalg.solve(r, q.T @ y_fit)) ** 2)
        table.append(errors)
    return pd.DataFrame(table, index=pd.Index(wanted, name="degree"))


def _numeric_columns(data: pd.DataFrame, *names: str) -> list[np.ndarray]:
    rows = complete_rows(pd.DataFrame(data), list(names))
    for name in names:
        if rows[name].dtype.kind not in "iuf" or not np.isfinite(rows[name].to_numpy(float)).all():
            raise ValueError(f"{name} must hold finite numbers. Convert it, or remove the rows that do not.")
    return [rows[name].to_numpy(float) for name in names]
