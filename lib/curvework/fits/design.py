"""A fit's predictors, and its design rows at any values of them."""

import re
from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import patsy

from ..formulas.factors import Factor, variables
from ..formulas.fitting import KEEP_EVERY_ROW
from ..formulas.internals import NEEDS_PATSY, rows_of, terms_of
from .combinations import Fit, require_fit

At: TypeAlias = Mapping[str, Any] | None


class Design:
    """How a fit's formula turns values of the predictors into the rows of X."""

    def __init__(self, fit: Fit) -> None:
        require_fit(fit)
        self.info: patsy.DesignInfo = terms_of(fit)
        if self.info is None:
            raise ValueError('This needs a model fitted from a formula, as in cw.fit("y ~ x", data).')
        if not isinstance(self.info, patsy.DesignInfo):
            raise ValueError(NEEDS_PATSY)
        self.matrix, self.data = fit.model.exog, rows_of(fit)
        codes = [[factor.name() for factor in term.factors] for term in self.info.terms]
        read = [[name for code in term for name in variables(code) if name in self.data] for term in codes]
        self.predictors_by_term = [set(names) for names in read]
        self.predictors = {name: self.data[name] for names in read for name in names}
        # Categories are labels, or numbers that the formula takes for labels, as in C(name).
        self.categories = {name for name, column in self.predictors.items() if column.dtype.kind not in "iuf"}
        self.categories |= {found[1] for term in codes for code in term if (found := re.match(r"C\((\w+)[,)]", code))}

    def require(self, *names: str) -> None:
        """Refuse a name that the model does not use."""
        for name in names:
            if not isinstance(name, str) or name not in self.predictors:
                known = ", ".join(self.predictors)
                raise ValueError(f"{name!r} is not a predictor in this model. Choose from: {known}.")

    def observed(self, x: str) -> np.ndarray:
        """A numeric predictor's values in the fitted rows."""
        self.require(x)
        if x in self.categories:
            raise ValueError(
                f"This model treats {x} as categories, so it has no curve along it. Name a numeric predictor."
            )
        return self.predictors[x].to_numpy(float, na_value=np.nan)

    def typical_values(self, skip: Collection[str] = ()) -> dict[str, Any]:
        """Each predictor's mean or, for a category, its commonest level."""
        return {
            name: column.mode().iloc[0] if name in self.categories else np.nanmean(self.observed(name))
            for name, column in self.predictors.items()
            if name not in skip
        }

    def rows(self, values: Mapping[str, Any]) -> np.ndarray:
        """Design rows at `values` (a scalar or an array for each name), with other predictors at typical values."""
        self.require(*values)
        given = self.typical_values(skip=values) | dict(values)
        size = max(map(np.size, given.values()), default=1)
        # Three fitted rows go first, as a control: they come out changed if a term depends on the rows around it.
        control = [0, len(self.matrix) // 2, -1]
        columns = {
            name: np.concatenate([self.predictors[name].array[control], np.broadcast_to(value, size)])
            for name, value in given.items()
        }
        on_arrays = all(isinstance(each, Factor) and each.takes_arrays for each in self.info.factor_infos)
        table = columns if on_arrays and columns and not self.categories else pd.DataFrame(columns, range(3 + size))
        try:
            rows = np.asarray(patsy.build_design_matrices([self.info], table, KEEP_EVERY_ROW)[0])
        except patsy.PatsyError as error:
            raise ValueError(f"The model cannot be evaluated at these values: {error.message}") from None
        if (undefined := np.isnan(rows).any(axis=0)).any():
            term = self.info.column_names[undefined.argmax()]
            raise ValueError(f"The model cannot be evaluated at these values: {term} is missing or undefined there.")
        fitted = self.matrix[control]
        if not np.allclose(rows[:3], fitted, rtol=1e-6, atol=1e-12 * np.abs(fitted).max()):
            raise ValueError(
                "This formula means something else on new rows (through x.mean(), say), or its data have changed "
                "since. Refit with cw.fit, and store any summary of the data in a variable first."
            )
        return rows[3:]
