"""A fit's predictors, and its design rows at any values of them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import patsy

from .factors import variables
from .linear import Fit, require_fit, unlabelled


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
    data = fit.model.data
    frame = data.frame if isinstance(data.frame, pd.DataFrame) else pd.DataFrame(data.frame)
    return frame if len(frame) == fit.nobs else frame.iloc[np.delete(np.arange(len(frame)), data.missing_row_idx)]


def predictors(fit: Fit) -> dict[str, pd.Series]:
    """The data columns that the right of the formula reads, by name, in the rows that the fit kept."""
    cache = getattr(unlabelled(fit), "_cache", {})  # where statsmodels keeps what it has worked out about a fit
    if "predictors" not in cache:
        rows, terms = rows_used(fit), design_info(fit).terms
        names = dict.fromkeys(name for term in terms for factor in term.factors for name in variables(factor.name()))
        cache["predictors"] = {name: rows[name] for name in names if name in rows}
    return cache["predictors"]


def require_predictors(fit: Fit, *names: str) -> None:
    """Refuse a name that the model does not use."""
    known = predictors(fit)
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise ValueError(f"{name!r} is not a predictor in this model. Choose from: {', '.join(known)}.")


def is_categorical(fit: Fit, name: str) -> bool:
    """Whether the column holds labels, or numbers that the formula takes for labels, as in `C(name)`."""
    as_labels = (f"C({name})", f"C({name},")
    return predictors(fit)[name].dtype.kind not in "iuf" or any(
        factor.name().startswith(as_labels) for factor in unlabelled(fit).model.data.model_spec.factor_infos
    )


def observed(fit: Fit, x: str) -> np.ndarray:
    """A numeric predictor's values in the fitted rows."""
    require_predictors(fit, x)
    if is_categorical(fit, x):
        raise ValueError(f"This model treats {x} as categories, so it has no curve along it. Name a numeric predictor.")
    return np.asarray(predictors(fit)[x].values, float)


def typical_values(fit: Fit, skip: Collection[str] = ()) -> dict[str, Any]:
    """Each predictor's mean or, for a category, its commonest level."""
    return {
        name: column.mode().iloc[0] if is_categorical(fit, name) else column.mean()
        for name, column in predictors(fit).items()
        if name not in skip
    }


def design_rows(fit: Fit, values: Mapping[str, Any]) -> np.ndarray:
    """Design rows at `values` (a scalar or an array for each name), with other predictors at typical values."""
    require_predictors(fit, *values)
    given = typical_values(fit, skip=values) | dict(values)
    new = np.broadcast_arrays(*(np.atleast_1d(value) for value in given.values()))
    # Fitted rows go along as a control: they come out changed if a term depends on the rows around it.
    known, control = predictors(fit), np.array([0, int(fit.nobs) // 2, -1])
    pairs = zip(given, new, strict=True)
    design = _evaluate(fit, {name: np.concatenate([known[name].array[control], column]) for name, column in pairs})
    fitted = fit.model.exog[control]
    if not (np.abs(design[:3] - fitted) <= 1e-6 * np.abs(fitted) + 1e-12 * np.abs(fitted).max()).all():
        raise ValueError(
            "This formula means something else on new rows (through x.mean(), say), or its data have changed since. "
            "Refit with cw.fit, and store any summary of the data in a variable first."
        )
    return design[3:]


def _evaluate(fit: Fit, columns: dict[str, np.ndarray]) -> np.ndarray:
    """Arrays are several times quicker than a DataFrame, which only a term such as `x.between(1, 2)` needs."""
    for column in columns.values():
        column.flags.writeable = False  # or one term could change what the next one reads
    info = [design_info(fit)]
    with suppress(patsy.PatsyError):
        return np.asarray(patsy.build_design_matrices(info, columns, NA_action="raise")[0])
    table = pd.DataFrame(columns) if columns else pd.DataFrame(index=range(4))
    try:
        return np.asarray(patsy.build_design_matrices(info, table, NA_action="raise")[0])
    except patsy.PatsyError as error:
        raise ValueError(f"The model cannot be evaluated at these values: {error.message}") from None
