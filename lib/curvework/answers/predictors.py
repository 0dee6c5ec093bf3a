"""Models that keep no data, from NumPy, SciPy, scikit-learn or the student's own hand, behind one interface.

None of those libraries is imported for a student who has not used it.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .numerics import Array
from .plain import is_container

HIGHEST_RAW_POWER = 6  # beyond it, plain powers are too nearly alike to fit with
NOT_LEAST_SQUARES = ("PoissonRegressor", "GammaRegressor", "TweedieRegressor")
DRAWS = {"plt", "sns", "plot", "plot_fit", "scatter"}  # trying out a function that uses these would fill the page


@dataclass(frozen=True)
class Predictor:
    """Both functions take a table, with one column for each of the model's inputs."""

    predict: Callable[[Any], Any]
    terms: Callable[[Any], Array] | None = None  # the columns whose weighted sum it predicts, if they can be known
    coefficients: Array | None = None  # any intercept comes first
    inputs: int | None = 1  # None if that cannot be known
    names: tuple[str, ...] = ()  # of its inputs
    polynomial: bool = False  # the coefficients are those of 1, x, x², ...
    generalised: bool = False  # fitted to counts or successes, and not by least squares
    is_function: bool = False  # which is a model only if it turns out to be a fit of something


def as_predictor(value: Any) -> Predictor | None:
    if isinstance(value, np.poly1d):
        return _polynomial(np.polynomial.Polynomial(value.coefficients[::-1]))
    if isinstance(value, np.polynomial._polybase.ABCPolyBase):
        return _polynomial(value)
    if is_line(value):
        return _polynomial(np.polynomial.Polynomial([value.intercept, value.slope]))
    if is_container(value):
        return _spline(*value) if _is_knots_and_weights(value) else None
    if hasattr(value, "get_knots") and hasattr(value, "get_coeffs"):
        knots, weights = value.get_knots(), value.get_coeffs()
        degree = len(weights) - len(knots) + 1
        return _spline(np.pad(knots, degree, mode="edge"), weights, degree)
    if type(value).__module__.startswith("scipy.interpolate") and callable(value):
        return _spline(*value.tck) if hasattr(value, "tck") else Predictor(lambda table: value(_column(table)))
    if hasattr(value, "predict") or hasattr(value, "coef_"):
        return _estimator(getattr(value, "best_estimator_", value))
    if inspect.isfunction(value) and value.__module__ == "__main__" and DRAWS.isdisjoint(value.__code__.co_names):
        return Predictor(_however_it_asks(value), inputs=None, is_function=True)
    return None


def is_line(value: Any) -> bool:
    """What SciPy's `linregress` returns."""
    return isinstance(value, tuple) and hasattr(value, "slope") and hasattr(value, "intercept")


def _column(table: Any) -> Array:
    return np.asarray(table, float)[:, 0]


def _polynomial(curve: Any) -> Predictor:
    """It predicts in its own basis: as plain powers, a high degree is lost to rounding."""
    degree = len(curve.coef) - 1

    def terms(table: Any) -> Array:
        x = _column(table)
        if degree <= HIGHEST_RAW_POWER:
            return np.vander(x, degree + 1, increasing=True)
        return np.polynomial.chebyshev.chebvander(2 * (x - x.min()) / np.ptp(x) - 1, degree)

    powers = np.asarray(curve.convert(kind=np.polynomial.Polynomial).coef, float)
    return Predictor(lambda table: curve(_column(table)), terms, powers, polynomial=True)


def _is_knots_and_weights(value: Any) -> bool:
    """What SciPy's `splrep` returns."""
    return isinstance(value, tuple) and [np.ndim(each) for each in value[:4]] == [1, 1, 0]


def _spline(knots: Array, weights: Array, degree: int) -> Predictor:
    from scipy.interpolate import BSpline

    curve, basis = (BSpline(knots, each, degree) for each in (weights, np.eye(len(knots) - degree - 1)))
    return Predictor(lambda table: curve(_column(table)), lambda table: basis(_column(table)))


def _estimator(model: Any) -> Predictor:
    """Anything with scikit-learn's interface, or a part of it."""
    steps = [step for _, step in getattr(model, "steps", [("", model)]) if step not in (None, "passthrough")]
    last, names = steps[-1], tuple(getattr(model, "feature_names_in_", ()))
    inputs = getattr(model, "n_features_in_", None)
    is_linear = hasattr(last, "coef_") and hasattr(last, "intercept_")
    has_intercept, of_chances = getattr(last, "fit_intercept", True), hasattr(model, "predict_proba")

    def predict(table: Any) -> Any:
        given = table if names else np.asarray(table)
        return model.predict_proba(given)[:, -1] if of_chances else model.predict(given)

    def terms(table: Any) -> Array:
        columns = table if names else np.asarray(table)
        for step in steps[:-1]:
            columns = step.transform(columns)
        columns = np.asarray(columns.toarray() if hasattr(columns, "toarray") else columns, float)
        return np.column_stack([np.ones(len(columns)), columns]) if has_intercept else columns

    return Predictor(
        predict if inputs else _however_it_asks(lambda given: model.predict(given)),
        terms if is_linear and inputs else None,
        _coefficients(last, has_intercept) if is_linear else None,
        inputs,
        names,
        generalised=of_chances or type(last).__name__ in NOT_LEAST_SQUARES,
    )


def _coefficients(model: Any, has_intercept: bool) -> Array:
    slopes = np.ravel(model.coef_)
    if not has_intercept:
        return slopes
    # `PolynomialFeatures` starts with a column of ones, which gets no weight beside the model's own intercept.
    spare = len(slopes) > 1 and abs(slopes[0]) <= 1e-9 * np.abs(slopes).max()
    return np.append(model.intercept_, slopes[int(spare) :])


def _however_it_asks(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Code of the student's own may want one column or a whole table, and gets a copy of either."""
    return lambda table: function(table.iloc[:, 0].copy() if table.shape[1] == 1 else table.copy())
