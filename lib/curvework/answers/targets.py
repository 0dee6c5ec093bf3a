"""Values that an answer is compared with. Each judges meaning, not spelling."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from .form import Form, plain_words
from .plain import Answer, EquationAnswer, ModelAnswer, NumbersAnswer, Plain, TextAnswer, Vector
from .plot_target import PlotTarget

INDISTINGUISHABLE_FROM_ZERO = 1e-12  # 1 - cdf gives 0 for a smaller p
FIT_TOLERANCE = 1e-5  # of the response's standard deviation
ESTIMATE_TOLERANCE = 1e-4


class NumbersTarget(Plain):
    kind: Literal["numbers"] = "numbers"
    values: Vector

    def matches(self, answer: Answer, form: Form) -> bool:
        if not isinstance(answer, NumbersAnswer) or answer.values.shape != self.values.shape:
            return False
        return bool((np.abs(answer.values - self.values) <= rounding_allowance(self.values, form)).all())


def rounding_allowance(values: NDArray[np.float64], form: Form) -> NDArray[np.float64]:
    """Half a unit in the last place that the question asks for."""
    if form.decimals is None:
        magnitude = np.floor(np.log10(np.maximum(np.abs(values), 1e-300)))
        last_place = 10.0 ** (magnitude - form.digits + 1)
    else:
        last_place = np.full(values.shape, 10.0**-form.decimals)
    return np.maximum(0.5001 * last_place, INDISTINGUISHABLE_FROM_ZERO)


class Between(Plain):
    """Any number in a range, such as the knots that fit as well as the best one."""

    kind: Literal["between"] = "between"
    low: float
    high: float

    def matches(self, answer: Answer, form: Form) -> bool:
        if not isinstance(answer, NumbersAnswer) or len(answer.values) != 1:
            return False
        nearest = np.clip(answer.values, self.low, self.high)
        return NumbersTarget(values=nearest).matches(answer, form)


class ChoiceTarget(Plain):
    kind: Literal["choice"] = "choice"
    option: str

    def matches(self, answer: Answer, form: Form) -> bool:
        return isinstance(answer, TextAnswer) and plain_words(answer.text) == plain_words(self.option)


class ModelTarget(Plain):
    """Arrays are compared sorted, so the order of rows and of terms does not matter."""

    kind: Literal["model"] = "model"
    fitted: Vector
    df_resid: float
    response_sd: float
    coefficients: Vector
    basis_matters: bool = False
    fitted_se: Vector | None = None  # the covariance, in a form that is the same in every basis

    def matches(self, answer: Answer, form: Form) -> bool:
        if isinstance(answer, EquationAnswer):
            return self.fitted_se is None and self.same_coefficients(answer)
        if not isinstance(answer, ModelAnswer) or not self.same_fit(answer):
            return False
        if self.basis_matters and not self.same_coefficients(answer):
            return False
        return self.fitted_se is None or _same_values(fitted_se(answer), self.fitted_se, rtol=ESTIMATE_TOLERANCE)

    def same_fit(self, answer: ModelAnswer) -> bool:
        close = _same_values(answer.fitted, self.fitted, atol=FIT_TOLERANCE * self.response_sd)
        return close and answer.df_resid == self.df_resid

    def same_coefficients(self, answer: ModelAnswer | EquationAnswer) -> bool:
        noise = 1e-10 * np.abs(self.coefficients).max()
        return _same_values(answer.coefficients, self.coefficients, rtol=ESTIMATE_TOLERANCE, atol=noise)


def fitted_se(model: ModelAnswer) -> NDArray[np.float64]:
    return np.sqrt(np.abs(((model.design @ model.covariance) * model.design).sum(axis=1)))


def _same_values(given: NDArray[np.float64], wanted: NDArray[np.float64], rtol: float = 0, atol: float = 0) -> bool:
    if given.shape != wanted.shape:
        return False
    wanted = np.sort(wanted)
    return bool((np.abs(np.sort(given) - wanted) <= atol + rtol * np.abs(wanted)).all())


Target = Annotated[NumbersTarget | Between | ChoiceTarget | ModelTarget | PlotTarget, Field(discriminator="kind")]
