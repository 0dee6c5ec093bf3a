"""`cw.fit`: least squares from a formula, which is either right or refused."""

import inspect
import sys
from collections import ChainMap
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
import patsy
from statsmodels.base.data import PandasData
from statsmodels.regression.linear_model import OLS

import curvework

from ..fits.combinations import Fit, text_index
from . import parsing
from .factors import Factor, variables
from .solving import solve

FROM_NUMPY = {"np": np, "log": np.log, "exp": np.exp, "sqrt": np.sqrt}
FROM_LIBRARY = ("poly", "hinge", "truncated_powers", "bspline")
OPTIONS = ("cov_type", "cov_kwds", "use_t")


def fit(formula: str, data: pd.DataFrame, **options: Any) -> Fit:
    """Fit `formula` to the complete rows of `data`, and return ordinary statsmodels results.

    A formula may use `poly`, `hinge`, `truncated_powers`, `bspline`, `log`, `exp`, `sqrt`, `np` and your own
    variables. `cov_type="HC3"` gives robust standard errors, tested with t.
    """
    if not isinstance(formula, str) or not isinstance(data, pd.DataFrame | Mapping):
        raise ValueError('cw.fit takes a formula and then a DataFrame, as in cw.fit("y ~ x", data).')
    if unknown := options.keys() - OPTIONS:
        raise ValueError(f"cw.fit has no option {min(unknown)!r}. It takes {', '.join(OPTIONS)}.")
    caller = sys._getframe(1)
    scope = ChainMap(caller.f_locals, caller.f_globals)
    try:
        with np.errstate(all="ignore"):  # values that are not finite get a message of their own
            model = _model(formula, data if isinstance(data, pd.DataFrame) else pd.DataFrame(data), scope)
        return solve(model, **options)
    except ValueError as error:
        # The message holds the remedy, and a screenful of the library's own frames would bury it.
        raise error.with_traceback(None) from None
    except (patsy.PatsyError, SyntaxError) as error:
        cause = error.__cause__
        if isinstance(cause, NameError):
            columns = ", ".join(map(str, data))
            raise ValueError(f"The formula uses {cause.name!r}, which is not a column. Use: {columns}.") from None
        reason = cause or getattr(error, "message", error)
        raise ValueError(f"Cannot use the formula {formula!r}: {reason}") from None


def _model(formula: str, data: pd.DataFrame, scope: Mapping[str, Any]) -> OLS:
    terms = parsing.parse(formula)
    factors = [factor for term in terms.lhs_termlist + terms.rhs_termlist for factor in term.factors]
    names = list(dict.fromkeys(name for factor in factors for name in variables(factor.name())))
    rows = _complete_rows(data, names, scope)
    functions = _functions(factors, scope)
    environment = patsy.EvalEnvironment([functions, scope, FROM_NUMPY])
    keep_all = patsy.NAAction(on_NA="raise", NA_types=[])
    y, design = patsy.dmatrices(terms, rows, environment, keep_all)
    if y.shape[1] != 1 or len(y) != len(rows):
        raise ValueError("The left of ~ must be one numeric column. Convert text or True/False to numbers first.")
    for matrix in (y, design):
        if not np.isfinite(matrix).all():
            counts = (~np.isfinite(np.asarray(matrix))).sum(axis=0)
            raise ValueError(
                f"{matrix.design_info.column_names[counts.argmax()]} is infinite or undefined in {counts.max()} of "
                f"{len(rows)} rows (the log of zero or less, perhaps). Remove those rows or change the transform."
            )
    response, columns = (
        pd.DataFrame(np.asarray(matrix), rows.index, text_index(matrix.design_info.column_names))
        for matrix in (y, design)
    )
    response.design_info = y.design_info  # as smf.ols leaves it; hold-out error evaluates the response with it
    model = OLS(response, columns, formula=formula, model_spec=design.design_info, missing_idx=None)
    model.data.__class__ = FormulaData
    model.formula, model.data.frame = formula, rows
    read = {name for factor in factors for name in factor.names if name in factor.called or name not in rows}
    model.data.outside = {name: scope[name] for name in read - functions.keys() if name in scope}
    return model


class FormulaData(PandasData):
    """A pickle or a deep copy loses the formula's terms. statsmodels would read them again by other rules than ours."""

    outside: dict[str, Any]  # the caller's variables that the formula reads

    def __getstate__(self) -> dict[str, Any]:
        modules = {name: value.__name__ for name, value in self.outside.items() if inspect.ismodule(value)}
        values = {name: value for name, value in self.outside.items() if name not in modules}
        return vars(self) | {"model_spec": None, "outside": values, "modules": modules}

    def __setstate__(self, state: dict[str, Any]) -> None:
        modules = {name: import_module(module) for name, module in state.pop("modules").items()}
        self.__dict__ = state | {"outside": state["outside"] | modules}
        again = _model(self.formula, self.frame, self.outside).data
        self.model_spec, self.orig_endog = again.model_spec, again.orig_endog


def _functions(factors: list[Factor], scope: Mapping[str, Any]) -> dict[str, Any]:
    """What the formula's calls mean. A notebook's own `def hinge` counts; its `poly = Polynomial(...)` does not."""
    functions: dict[str, Any] = {}
    for factor in factors:
        for name in factor.called & {*FROM_NUMPY, *FROM_LIBRARY}:
            if name == "poly" or not inspect.isfunction(scope.get(name)):
                functions[name] = FROM_NUMPY.get(name) or getattr(curvework, name)
        for owner, _, name in (called.partition(".") for called in factor.called):
            if owner in ("cw", "curvework") and name in FROM_LIBRARY:
                functions[owner] = curvework
    return functions


def _complete_rows(data: pd.DataFrame, names: list[str], scope: Mapping[str, Any]) -> pd.DataFrame:
    for name in names:
        # A variable with one value a row is a column in all but name, and must lose the same rows.
        outside = None if name in data else scope.get(name)
        if isinstance(outside, np.ndarray | pd.Series) and outside.shape == (len(data),):
            labelled = isinstance(outside, pd.Series) and data.index.is_unique and outside.index.isin(data.index).all()
            data = data.assign(**{name: outside if labelled else np.asarray(outside)})
    used = {name: data[name] for name in names if name in data}
    complete = np.ones(len(data), dtype=bool)
    for name, column in used.items():
        if column.ndim > 1:
            raise ValueError(f"The data have more than one column called {name!r}. Rename or drop the others.")
        values = column.values
        known = pd.notna(values)
        complete &= known
        if values.dtype.kind in "iu" and (np.abs(np.asarray(values[known], float)) > 2**53).any():
            raise ValueError(f"{name} holds integers so large that they may have overflowed. Compute it from floats.")
    if not complete.any():
        raise ValueError(f"No row has a value for all of {', '.join(used)}. Check the data and any filter on them.")
    rows = data.copy() if complete.all() else data.take(np.flatnonzero(complete))
    for name, column in used.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            rows[name] = rows[name].cat.remove_unused_categories()
    return rows
