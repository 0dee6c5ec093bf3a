"""Turn whatever a student stored in a variable into plain data."""

import numbers
import warnings
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from .plain import Absent, Answer, EquationAnswer, ModelAnswer, NumbersAnswer, TextAnswer, Unusable

MOST_NUMBERS = 200_000


def capture(value: object) -> Answer:
    """Describe `value` without comparing it with anything, so an object that equals everything gains nothing."""
    if value is None or value is ...:
        return Absent()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return _describe(value)
    except ValidationError:
        return Unusable(description=f"{_type_name(value)} with missing or infinite values")
    except Exception:  # the object is the student's, and may raise anything
        return Unusable(description=_type_name(value))


def _type_name(value: object) -> str:
    return f"an object of type `{type(value).__name__[:60]}`"


def _describe(value: Any) -> Answer:
    if isinstance(value, str):
        return TextAnswer(text=str(value)[:300])
    if isinstance(value, bool | np.bool_):
        return TextAnswer(text="yes" if value else "no")
    if isinstance(value, np.poly1d):
        return EquationAnswer(coefficients=value.coefficients[::-1])
    if isinstance(value, np.polynomial._polybase.ABCPolyBase):
        return EquationAnswer(coefficients=np.asarray(value.convert(kind=np.polynomial.Polynomial).coef, float))
    if isinstance(value, numbers.Real | Decimal | list | tuple | np.ndarray | pd.Series | pd.DataFrame | pd.Index):
        return _array(value)
    if hasattr(value, "fittedvalues") and hasattr(value, "df_resid"):
        return _model(value)
    if hasattr(value, "coef_") and hasattr(value, "intercept_"):
        return EquationAnswer(coefficients=np.append(value.intercept_, value.coef_))
    if hasattr(value, "exog") and hasattr(value, "fit"):
        return Unusable(description="a model that has not been fitted: add `.fit()`")
    if hasattr(value, "tables") and hasattr(value, "as_text"):
        return Unusable(description="a printed summary: store the model itself, without `.summary()`")
    if hasattr(value, "figure") or hasattr(value, "axes"):
        return _plot([value])
    if isinstance(value, set):
        return Unusable(description="a set, which has no order: use `[ ]` in place of `{ }`")
    if hasattr(value, "pvalue"):
        return Unusable(description="a whole test: take the number that you need from it, such as its `.pvalue`")
    if callable(value):
        return Unusable(description="a function that has not been called: add `()`")
    return Unusable(description=_type_name(value))


def _array(value: Any) -> Answer:
    array = np.ravel(value)
    if array.size > MOST_NUMBERS:
        return Unusable(description=f"a table of {array.size:,} values")
    if array.size and hasattr(array[0], "figure"):
        return _plot(list(array))
    if array.size == 1 and isinstance(array[0], str | bool | np.bool_):
        return _describe(array[0])
    if array.dtype.kind == "c":
        array = np.real_if_close(array)  # np.roots returns real roots as complex numbers
    if array.dtype.kind == "U":
        return Unusable(description="a list with text in it: numbers take no quotes")
    if array.dtype.kind not in "fiuO":
        return Unusable(description=_type_name(value))
    values = array.astype(float)
    if not np.isfinite(values).all():
        return Unusable(description="missing (`nan`) or infinite")
    return NumbersAnswer(values=values)


def _model(fit: Any) -> Answer:
    from ..fits.combinations import unlabelled  # statsmodels is loaded only by those who fitted something

    fit = unlabelled(fit)
    model = fit.model
    if model.exog.size > MOST_NUMBERS:
        return Unusable(description=f"a model with {model.exog.shape[1]:,} terms and {len(model.exog):,} rows")
    labels = model.data.row_labels
    covariance = np.asarray(fit.cov_params())
    if fit.df_resid == 0:
        covariance = np.zeros_like(covariance)  # an exact fit leaves nothing to estimate it from
    return ModelAnswer(
        response=model.endog,
        fitted=np.asarray(fit.fittedvalues),
        design=model.exog,
        terms=[str(name) for name in model.exog_names],
        coefficients=np.asarray(fit.params),
        covariance=covariance,
        df_resid=fit.df_resid,
        cov_type=str(getattr(fit, "cov_type", "nonrobust")),
        use_t=bool(getattr(fit, "use_t", True)),
        row_labels=labels if labels is not None and pd.api.types.is_integer_dtype(labels) else None,
    )


def _plot(artists: list[Any]) -> Answer:
    from .capture_plot import capture_plot  # matplotlib is loaded only by those who drew something

    return capture_plot(artists)
