"""A fit's predictors, and its design rows at any values of them."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import patsy

from ..formulas.factors import variables
from .combinations import Fit, require_fit, unlabelled

AS_LABELS = re.compile(r"C\((\w+)[,)]")


def design_info(fit: Fit) -> patsy.DesignInfo:
    """patsy's description of the fit's terms and columns."""
    require_fit(fit)
    info = getattr(unlabelled(fit).model.data, "model_spec", None)
    if info is None:
        raise ValueError('This needs a model fitted from a formula, as in cw.fit("y ~ x", data).')
    if not isinstance(info, patsy.DesignInfo):
        raise ValueError(
            "This model's formula was read by formulaic, and curvework needs patsy. "
            'Set statsmodels.formula.options.formula_engine = "patsy", and refit.'
        )
    return info


def rows_used(fit: Fit) -> pd.DataFrame:
    """The rows of the data that the fit kept, in its order."""
    design_info(fit)
    data = unlabelled(fit).model.data
    frame = data.frame if isinstance(data.frame, pd.DataFrame) else pd.DataFrame(data.frame)
    if len(frame) == len(data.endog):
        return frame
    return frame.iloc[np.delete(np.arange(len(frame)), data.missing_row_idx)]


@dataclass(frozen=True)
class _Predictors:
    columns: dict[str, pd.Series]
    numbers: dict[str, np.ndarray]  # those that are not categories, as floats
    by_term: list[set[str]]


def _predictors(fit: Fit) -> _Predictors:
    cache = getattr(unlabelled(fit), "_cache", {})  # where statsmodels keeps what it has worked out about a fit
    if "predictors" not in cache:
        rows = rows_used(fit)
        terms = [[factor.name() for factor in term.factors] for term in unlabelled(fit).model.data.model_spec.terms]
        read = [[name for code in term for name in variables(code) if name in rows] for term in terms]
        columns = {name: rows[name] for name in dict.fromkeys(name for names in read for name in names)}
        labels = {match[1] for term in terms for code in term if (match := AS_LABELS.match(code))}
        numeric = [name for name, column in columns.items() if column.dtype.kind in "iuf" and name not in labels]
        numbers = {name: np.asarray(columns[name].values, float) for name in numeric}
        cache["predictors"] = _Predictors(columns, numbers, [set(names) for names in read])
    return cache["predictors"]


def predictors(fit: Fit) -> dict[str, pd.Series]:
    """The data columns that the right of the formula reads, by name, in the rows that the fit kept."""
    return _predictors(fit).columns


def term_predictors(fit: Fit) -> list[set[str]]:
    """For each term of the model, the predictors that it reads."""
    return _predictors(fit).by_term


def require_predictors(fit: Fit, *names: str) -> None:
    """Refuse a name that the model does not use."""
    known = predictors(fit)
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise ValueError(f"{name!r} is not a predictor in this model. Choose from: {', '.join(known)}.")


def is_categorical(fit: Fit, name: str) -> bool:
    """Whether the column holds labels, or numbers that the formula takes for labels, as in `C(name)`."""
    return name not in _predictors(fit).numbers


def observed(fit: Fit, x: str) -> np.ndarray:
    """A numeric predictor's values in the fitted rows."""
    numbers = _predictors(fit).numbers
    if not isinstance(x, str) or x not in numbers:
        require_predictors(fit, x)
        raise ValueError(f"This model treats {x} as categories, so it has no curve along it. Name a numeric predictor.")
    return numbers[x]


def known_values(fit: Fit, x: str) -> np.ndarray:
    """The same without missing values, which smf.ols keeps if a term such as `x > 4` hides them."""
    values = observed(fit, x)
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def typical_values(fit: Fit, skip: Collection[str] = ()) -> dict[str, Any]:
    """Each predictor's mean or, for a category, its commonest level."""
    return {
        name: column.mode().iloc[0] if is_categorical(fit, name) else known_values(fit, name).mean()
        for name, column in predictors(fit).items()
        if name not in skip
    }


def design_rows(fit: Fit, values: Mapping[str, Any]) -> np.ndarray:
    """Design rows at `values` (a scalar or an array for each name), with other predictors at typical values."""
    require_predictors(fit, *values)
    given = typical_values(fit, skip=values) | dict(values)
    new = {name: np.atleast_1d(value) for name, value in given.items()}
    size = max(map(len, new.values()), default=1)
    # Fitted rows go along as a control: they come out changed if a term depends on the rows around it.
    model, known = unlabelled(fit).model, predictors(fit)
    control = np.array([0, len(model.exog) // 2, -1])
    for name, column in new.items():
        whole = column.repeat(size) if len(column) == 1 else column
        stored = known[name].array if is_categorical(fit, name) else known[name].values
        new[name] = np.concatenate([stored[control], whole])
        new[name].flags.writeable = False  # or one term could change what the next one reads
    design, fitted = _evaluate(model.data.model_spec, new), model.exog[control]
    sizes = np.abs(fitted)
    if not (np.abs(design[:3] - fitted) <= 1e-6 * sizes + 1e-12 * sizes.max()).all():
        raise ValueError(
            "This formula means something else on new rows (through x.mean(), say), or its data have changed since. "
            "Refit with cw.fit, and store any summary of the data in a variable first."
        )
    return design[3:]


def _evaluate(info: patsy.DesignInfo, columns: dict[str, np.ndarray]) -> np.ndarray:
    """Arrays are several times quicker than a DataFrame, which only a term such as `x.between(1, 2)` needs."""
    with suppress(patsy.PatsyError):
        if (design := _numeric_design(info, columns)) is not None:
            return design
        return np.asarray(patsy.build_design_matrices([info], columns, NA_action="raise")[0])
    table = pd.DataFrame(columns) if columns else pd.DataFrame(index=range(4))
    try:
        return np.asarray(patsy.build_design_matrices([info], table, NA_action="raise")[0])
    except patsy.PatsyError as error:
        raise ValueError(f"The model cannot be evaluated at these values: {error.message}") from None


def _numeric_design(info: patsy.DesignInfo, columns: dict[str, np.ndarray]) -> np.ndarray | None:
    """Products of the factors' columns, in patsy's order. None leaves categories, and anything amiss, to patsy."""
    if not columns or any(each.type != "numerical" for each in info.factor_infos.values()):
        return None
    size, values = len(next(iter(columns.values()))), {}
    for factor, each in info.factor_infos.items():
        value = np.asarray(factor.eval(each.state, columns))
        if value.dtype.kind not in "iuf" or value.shape[:1] != (size,) or value.size != size * each.num_columns:
            return None
        values[factor] = value.reshape(size, -1).T
    design = np.ones((size, len(info.column_name_indexes)))
    parts = (part for term in info.terms for part in product(*(values[factor] for factor in term.factors[::-1])))
    for column, part in zip(design.T, parts, strict=True):
        for value in part[::-1]:
            column *= value
    return None if np.isnan(design).any() else design
