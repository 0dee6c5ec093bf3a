"""A linear model, judged by what it fits to each row: in any basis, row order or library."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ..kind import Expected, Form, Kind, Mistake, Target
from ..numerics import Array, Fit, ols
from ..plain import MOST_NUMBERS, Answer, Matrix, Plain, Unusable, Vector, is_container
from ..predictors import Predictor, as_predictor

if TYPE_CHECKING:
    from pandas import DataFrame

ESTIMATE_TOLERANCE = 1e-4
RESPONSE_TOLERANCE = 1e-3  # of its standard deviation: rounding it moves the fitted values far less
MOST_TRIALS = 3
MOST_TERMS = 60  # in a wrong model that is built on
OTHER_BASIS = "The fitted values are right, but the terms are not coded as asked, so the coefficients differ."

Rows = NDArray[np.intp]


class ModelAnswer(Answer):
    """A fitted linear model, in whatever basis and row order it was fitted."""

    kind: Literal["model"] = "model"
    response: Vector
    fitted: Vector
    design: Matrix
    terms: list[str]
    coefficients: Vector
    covariance: Matrix
    df_resid: float
    cov_type: str = Field(default="nonrobust", max_length=40)
    use_t: bool = True
    row_labels: Vector | None = None

    @model_validator(mode="after")
    def _shapes_agree(self) -> "ModelAnswer":
        rows, columns = self.design.shape
        per_row = [self.response, self.fitted] + ([] if self.row_labels is None else [self.row_labels])
        if rows == 0 or columns == 0 or any(len(values) != rows for values in per_row):
            raise ValueError("the rows do not agree")
        if {len(self.terms), len(self.coefficients), *self.covariance.shape} != {columns}:
            raise ValueError("the terms do not agree")
        return self

    def describe(self) -> str:
        return "a fitted model"


class Predictions(Plain):
    fitted: Vector
    row_labels: Vector | None = None
    estimated: int | None = None  # how many coefficients, if that can be known

    @model_validator(mode="after")
    def _one_label_for_each_row(self) -> "Predictions":
        if self.row_labels is not None and len(self.row_labels) != len(self.fitted):
            raise ValueError("the rows do not agree")
        return self


class EquationAnswer(Answer):
    """A model that predicts but keeps no data, such as a NumPy polynomial, a SciPy spline or a scikit-learn pipeline.

    Where the notebook holds what it was fitted to, that makes whole `fits`. Otherwise there are its `predictions` from
    the notebook's likeliest inputs.
    """

    kind: Literal["equation"] = "equation"
    coefficients: Vector | None = None  # the intercept comes first
    polynomial: bool = False  # they are those of 1, x, x², ...
    generalised: bool = False  # not fitted by least squares
    fits: list[ModelAnswer] = Field(default_factory=list, max_length=MOST_TRIALS)
    predictions: list[Predictions] = Field(default_factory=list, max_length=MOST_TRIALS)

    def describe(self) -> str:
        return "a fitted model"


class ModelForm(Form):
    kind: Literal["model"] = "model"

    @staticmethod
    def recognise(value: Any) -> Answer | None:
        if is_container(value):  # a table's columns are its attributes too
            return _read_predictor(as_predictor(value))
        if is_fitted(value):
            return too_large(value) or ModelAnswer(**read_fit(value))
        if hasattr(value, "exog") and hasattr(value, "fit"):
            return Unusable(description="a model that has not been fitted: add `.fit()`")
        if hasattr(value, "tables") and hasattr(value, "as_text"):
            return Unusable(description="a printed summary: store the model itself, without `.summary()`")
        if hasattr(value, "get_params") and not hasattr(value, "n_features_in_") and hasattr(value, "predict"):
            return Unusable(description="a model that has not been fitted: add `.fit(X, y)`")
        return _read_predictor(as_predictor(value))

    def describe(self) -> str:
        return "a fitted model"

    def accepts(self, answer: Answer) -> bool:
        return isinstance(answer, ModelAnswer | EquationAnswer)

    def remedy(self, answer: Answer) -> str:
        if answer.kind != "numbers":
            return ""
        return (
            "Store the model, and not its coefficients or predictions. `np.poly1d` makes one of `np.polyfit`'s result."
        )


def _read_predictor(model: Predictor | None) -> EquationAnswer | None:
    if model is None:
        return None
    from ..trials import best_trials  # it loads pandas

    trials = best_trials(model, MOST_TRIALS)
    if model.is_function and not any(trial.found for trial in trials):
        return None
    fits, predictions = [], []
    for trial in trials:
        design, labels = trial.design, trial.row_labels
        if trial.found and design is not None and not model.generalised:
            fits.append(_as_answer(ols(trial.response, design, intercept=False), labels))
        else:
            estimated = None if design is None else design.shape[1]
            predictions.append(Predictions(fitted=trial.fitted, row_labels=labels, estimated=estimated))
    return EquationAnswer(
        coefficients=model.coefficients, polynomial=model.polynomial, generalised=model.generalised, fits=fits,
        predictions=predictions,
    )  # fmt: skip


def _as_answer(fit: Any, row_labels: Array | None = None) -> ModelAnswer:
    terms = len(fit.coefficients)
    return ModelAnswer(
        response=fit.y, fitted=fit.fitted, design=fit.design, terms=[""] * terms, df_resid=fit.df,
        row_labels=row_labels,
        coefficients=fit.coefficients, covariance=fit.covariance if fit.df else np.zeros((terms, terms)),
    )  # fmt: skip


def is_fitted(value: Any) -> bool:
    return hasattr(value, "df_resid") and hasattr(value, "fittedvalues")


def too_large(fit: Any) -> Unusable | None:
    rows, terms = fit.model.exog.shape
    return (
        Unusable(description=f"a model with {terms:,} terms and {rows:,} rows") if rows * terms > MOST_NUMBERS else None
    )


def read_fit(fit: Any) -> dict[str, Any]:
    """The fields of a `ModelAnswer`, from statsmodels' results."""
    import pandas as pd

    model = fit.model
    labels = model.data.row_labels
    covariance = np.asarray(fit.cov_params())
    return {
        "response": model.endog,
        "fitted": np.asarray(fit.fittedvalues),
        "design": model.exog,
        "terms": [str(name) for name in model.exog_names],
        "coefficients": np.asarray(fit.params),
        # An exact fit leaves nothing to estimate the error from.
        "covariance": covariance if fit.df_resid or np.isfinite(covariance).all() else np.zeros_like(covariance),
        "df_resid": fit.df_resid,
        "cov_type": str(getattr(fit, "cov_type", "nonrobust")),
        "use_t": bool(getattr(fit, "use_t", True)),
        "row_labels": labels if labels is not None and pd.api.types.is_integer_dtype(labels) else None,
    }


class ModelTarget(Target):
    """Each row's fitted value is compared with that of the row which has the same response."""

    kind: Literal["model"] = "model"
    fitted: Vector
    df_resid: float
    response_sd: float
    coefficients: Vector
    basis_matters: bool = False
    fitted_se: Vector | None = None  # the covariance, in a form that is the same in every basis
    # A practice file may lack these two, and its fitted values are then compared in order of size.
    response: Vector | None = None
    design: Matrix | None = None

    tolerance: ClassVar[float] = 1e-5  # of the response's standard deviation

    def matches(self, answer: ModelAnswer | EquationAnswer, form: Form) -> bool:
        if isinstance(answer, EquationAnswer):
            return self.fitted_se is None and self._same_equation(answer)
        return self.other_family(answer) is None and self._same_fit(answer) and self._other_details(answer) is None

    def clue(self, answer: ModelAnswer | EquationAnswer, form: Form) -> str | None:
        if isinstance(answer, EquationAnswer):
            return self._equation_clue(answer, form)
        rows = len(self.fitted)
        if family := self.other_family(answer):
            return family
        if len(answer.fitted) != rows:
            return f"Your model was fitted to {len(answer.fitted):,} rows. The one asked for uses {rows:,}."
        if self._same_fit(answer):
            return self._other_details(answer)
        if (estimated := rows - answer.df_resid) < len(answer.terms):
            return (
                f"Only {estimated:g} of your {len(answer.terms)} coefficients could be estimated. Either some terms "
                "repeat others, or high powers were lost to rounding, which `poly` avoids."
            )
        if answer.df_resid != self.df_resid:
            return (
                f"Your model estimates {estimated:g} coefficients, counting any intercept. "
                f"The one asked for has {rows - self.df_resid:g}."
            )
        if _same_values(answer.fitted, self.fitted, atol=self._slack):
            return (
                "Your fitted values do not belong to the right rows. If you sorted or reversed one column, do that to "
                "the whole table, so that each response stays beside its own predictors."
            )
        return "Your model has the right number of terms, but other fitted values. Check the response and each term."

    def other_family(self, answer: ModelAnswer) -> str | None:
        if answer.kind == "model":
            return None
        return f"You fitted {answer.describe()}. The one asked for is fitted by least squares."

    @property
    def _slack(self) -> float:
        return self.tolerance * self.response_sd

    def _same_fit(self, answer: ModelAnswer) -> bool:
        if answer.df_resid != self.df_resid or not _same_values(answer.fitted, self.fitted, atol=self._slack):
            return False
        if self.response is None or self.design is None:
            return True
        given, wanted = np.array([answer.response, answer.fitted]), np.array([self.response, self.fitted])
        labels = answer.row_labels
        as_labelled = np.arange(len(self.fitted)) if labels is None else np.argsort(labels, kind="stable")
        slack = np.array([[RESPONSE_TOLERANCE * self.response_sd], [self._slack]])
        if any((np.abs(rows - wanted) <= slack).all() for rows in (given, given[:, as_labelled])):
            return True
        by_response = _paired_rows(given, wanted, *slack.ravel())
        if by_response is None:
            return False
        # On an evenly spaced x, a reversed response gives the same pairs as reversed rows do. The predictors differ.
        paired, labelled = (_shared_columns(answer.design[rows], self.design) for rows in (by_response, as_labelled))
        return paired >= labelled

    def _other_details(self, answer: ModelAnswer) -> str | None:
        if self.basis_matters and not self._same_coefficients(answer):
            return OTHER_BASIS
        if self.fitted_se is None or _same_values(_fitted_se(answer), self.fitted_se, rtol=ESTIMATE_TOLERANCE):
            return None
        return "The fitted values are right, but the standard errors are not the kind asked for."

    def _same_coefficients(self, answer: ModelAnswer | EquationAnswer) -> bool:
        given, noise = answer.coefficients, 1e-10 * np.abs(self.coefficients).max()
        return given is not None and _same_values(given, self.coefficients, rtol=ESTIMATE_TOLERANCE, atol=noise)

    def _same_equation(self, answer: EquationAnswer) -> bool:
        """Its inputs may be nowhere in the notebook, and the coefficients are then all that there is to go by."""
        if self._same_coefficients(answer) and self._powers_in_order(answer):
            return True
        return not self.basis_matters and self._same_predictions(answer)

    def _powers_in_order(self, answer: EquationAnswer) -> bool:
        """NumPy's two kinds of polynomial take their coefficients in opposite orders, and are easily mixed up."""
        if not answer.polynomial or answer.coefficients is None or self.design is None:
            return True
        at_each_column = np.polynomial.polynomial.polyval(self.design.T, answer.coefficients)
        return bool((np.abs(at_each_column - self.fitted).max(axis=1) <= 0.01 * self.response_sd).any())

    def _same_predictions(self, answer: EquationAnswer) -> bool:
        if answer.generalised != (self.kind != "model"):
            return False
        # The response that was found for a fit may be a stand-in, such as a larger model's fitted values.
        of_fits = [
            Predictions(fitted=fit.fitted, row_labels=fit.row_labels, estimated=len(fit.terms)) for fit in answer.fits
        ]
        return any(map(self._same_fit, answer.fits)) or any(map(self._row_for_row, [*of_fits, *answer.predictions]))

    def _row_for_row(self, given: Predictions) -> bool:
        rows = len(self.fitted)
        if len(given.fitted) != rows or given.estimated not in (None, rows - self.df_resid):
            return False
        if self.response is None:
            return _same_values(given.fitted, self.fitted, atol=self._slack)
        in_order = given.fitted if given.row_labels is None else given.fitted[np.argsort(given.row_labels)]
        return bool((np.abs(in_order - self.fitted) <= self._slack).all())

    def _equation_clue(self, answer: EquationAnswer, form: Form) -> str | None:
        if self._same_predictions(answer):
            keeps_none = "The fitted values are right, but this kind of model has no standard errors. Use `cw.fit`."
            return OTHER_BASIS if self.fitted_se is None else keeps_none
        if answer.fits:
            return self.clue(answer.fits[0], form)
        return (
            "Your model's predictions are not those asked for. Check its rows, its response and each term, and that "
            "nothing penalises or smooths the fit. High powers are easily lost to rounding, which `poly` avoids."
        )


def _fitted_se(model: Any) -> Array:
    return np.sqrt(np.abs(((model.design @ model.covariance) * model.design).sum(axis=1)))


def _same_values(given: Array, wanted: Array, rtol: float = 0, atol: float = 0) -> bool:
    """In any order."""
    if given.shape != wanted.shape:
        return False
    wanted = np.sort(wanted)
    return bool((np.abs(np.sort(given) - wanted) <= atol + rtol * np.abs(wanted)).all())


def _paired_rows(given: Array, wanted: Array, response_slack: float, slack: float) -> Rows | None:
    """For each wanted pair of a response and its fitted value, the row that has the same pair."""
    if not _same_values(given[0], wanted[0], atol=response_slack):
        return None
    # Responses that rounding error could put in either order count as tied, and go by their fitted values.
    responses = np.sort(wanted[0])
    borders = ((responses[1:] + responses[:-1]) / 2)[np.diff(responses) > 2 * response_slack]
    theirs, ours = (np.lexsort((fitted, np.searchsorted(borders, y))) for y, fitted in (given, wanted))
    return theirs[np.argsort(ours)] if (np.abs(given[1, theirs] - wanted[1, ours]) <= slack).all() else None


def _shared_columns(given: Array, wanted: Array) -> int:
    """How many of the wanted columns are among the given ones, row for row, whatever their centre and unit."""
    centred = [design[:, np.ptp(design, axis=0) > 0] for design in (given, wanted)]
    centred = [columns - columns.mean(axis=0) for columns in centred]
    theirs, ours = (columns / np.linalg.norm(columns, axis=0) for columns in centred)
    return int((theirs.T @ ours > 1 - 1e-9).any(axis=0).sum())


class Model(Expected):
    """Judged by fitted values and degrees of freedom; `basis` and `errors` add the coefficients and the covariance."""

    kind = "model"

    def __init__(self, value: Any, *mistakes: Mistake, basis: bool = False, errors: bool = False, **rest: Any) -> None:
        super().__init__(value, *mistakes, **rest)
        self.basis = basis
        self.errors = errors

    def target(self, value: Any) -> ModelTarget:
        if not isinstance(value, Fit):
            raise TypeError(f"a Model takes a Fit, as ols(...) makes, not a {type(value).__name__}")
        return ModelTarget(**self.target_fields(value))

    def target_fields(self, fit: Any) -> dict[str, Any]:
        return {
            "response": fit.y,
            "fitted": fit.fitted,
            "design": fit.design,
            "df_resid": fit.df,
            "response_sd": fit.y.std(),
            "coefficients": fit.coefficients,
            "basis_matters": self.basis,
            "fitted_se": _fitted_se(fit) if self.errors else None,
        }

    def as_answer(self, value: Any) -> ModelAnswer:
        return _as_answer(value)

    def to_build_on(self, answer: Any, right: bool, named: list[Any], tables: Sequence["DataFrame"]) -> Iterator[Any]:
        yield from named
        if right:
            yield from (value for value in self.also if self.target(value).matches(answer, self.form))
        else:
            models = answer.fits if isinstance(answer, EquationAnswer) else [answer]
            yield from itertools.islice(filter(None, (self._own_fit(each, tables) for each in models)), 1)

    def _own_fit(self, answer: ModelAnswer, tables: Sequence["DataFrame"]) -> Any:
        """The student's model in the data's row order, if it is a true fit to their data, and no trick."""
        rows_used, terms = answer.design.shape
        if not 1 <= terms <= min(MOST_TERMS, rows_used - 1) or 2 * rows_used < self.value.n:
            return None
        located = next(_locate_rows(answer, self.value.y, tables), None)
        if located is None:
            return None
        rows, available = located
        order = np.argsort(rows)
        fit = self.solve_again(answer, order)
        if fit is None or min(fit.fitted.std(), fit.residuals.std()) <= 1e-6 * fit.y.std():
            return None
        return replace(fit, rows=None if rows_used == available else rows[order])

    def solve_again(self, answer: ModelAnswer, order: Rows) -> Any:
        """Our own fit of the student's response and terms, with the rows in `order`, if it gives what they got."""
        fit = next((each for each in _solutions(answer, order) if _reproduces(each, answer.fitted[order])), None)
        return fit and replace(fit, given_covariance=None if answer.cov_type == "nonrobust" else answer.covariance)


def _solutions(answer: ModelAnswer, order: Rows) -> Iterator[Fit]:
    """The exact one, and then statsmodels' own for columns that repeat each other or are lost to rounding."""
    y, design = answer.response[order], answer.design[order]
    with contextlib.suppress(ValueError, np.linalg.LinAlgError):
        yield ols(y, design, intercept=False)
    rows, terms = design.shape
    redundant = answer.df_resid - (rows - terms)
    if redundant in range(1, terms):
        with contextlib.suppress(np.linalg.LinAlgError):
            inverse = np.linalg.pinv(answer.design, rcond=1e-15)  # in their row order, for the same rounding
            yield Fit(y, design, inverse @ answer.response, inverse @ inverse.T, redundant=int(redundant))


def _reproduces(fit: Fit, fitted: Array) -> bool:
    return np.allclose(fit.fitted, fitted, rtol=0, atol=1e-5 * fit.y.std())


def _locate_rows(answer: ModelAnswer, true_y: Array, frames: Sequence["DataFrame"]) -> Iterator[tuple[Rows, int]]:
    """Ways of matching the model's rows with the data's, such that its response is a column or a transform of one."""
    tables = [frame.select_dtypes("number").to_numpy(float) for frame in frames]
    for table in [*tables, true_y[:, None]]:
        guesses = [np.arange(len(table))] if len(table) == len(answer.response) else []
        labels = answer.row_labels
        if labels is not None and len(set(labels)) == len(labels) and 0 <= labels.min() <= labels.max() < len(table):
            guesses.insert(0, labels.astype(np.intp))
        for rows in guesses:
            if any(_in_step(answer.response, column) for column in table[rows].T):
                yield rows, len(table)


def _in_step(response: Array, column: Array) -> bool:
    order = np.argsort(column)
    along, steps = np.diff(column[order]), np.diff(response[order])
    signs = np.sign(np.where(np.abs(steps) <= 1e-12 * np.ptp(response), 0, steps))
    return bool(along.any()) and any(np.array_equal(signs, way * np.sign(along)) for way in (1, -1))


KIND = Kind(ModelForm, (ModelAnswer, EquationAnswer), (ModelTarget,), for_keys=(Model,))
