"""A generalised linear model of counts or of successes, the same from `glm`, `poisson`, `logit` or `probit`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator
from scipy import special

from ..kind import Kind
from ..numerics import Array, Estimate, Terms, floats, least_squares
from ..plain import Answer, Vector, is_container, quotable
from .model import Model, ModelAnswer, ModelForm, ModelTarget, Rows, is_fitted, read_fit, too_large

# For each link: the mean at a value of the linear predictor, and its slope there.
LINKS: dict[str, tuple[Any, Any]] = {
    "log": (np.exp, np.exp),
    "logit": (special.expit, lambda eta: special.expit(eta) * special.expit(-eta)),
    "probit": (special.ndtr, lambda eta: np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)),
}
FAMILIES = {"poisson": ("log",), "binomial": ("logit", "probit")}  # with their links, the usual one first
DISCRETE = {"Poisson": ("poisson", "log"), "Logit": ("binomial", "logit"), "Probit": ("binomial", "probit")}
MOST_ROUNDS = 50


class GlmAnswer(ModelAnswer):
    """`response` and `fitted` are counts, also where the student gave rates or proportions with weights."""

    kind: Literal["glm"] = "glm"  # type: ignore[assignment]
    family: str = Field(max_length=60)
    link: str = Field(max_length=60)
    offset: Vector
    trials: Vector  # what each row's mean is multiplied by to give its count

    @model_validator(mode="after")
    def _one_for_each_row(self) -> "GlmAnswer":
        if not len(self.offset) == len(self.trials) == len(self.response):
            raise ValueError("the rows do not agree")
        return self

    def describe(self) -> str:
        return _in_words(self.family, self.link)


def _in_words(family: str, link: str) -> str:
    return f"a model of the `{quotable(family)}` family with the `{quotable(link)}` link"


class GlmForm(ModelForm):
    """Which family to use may be the point of the question, so any fitted model has the form."""

    kind: Literal["glm"] = "glm"  # type: ignore[assignment]

    @staticmethod
    def recognise(value: Any) -> Answer | None:
        if is_container(value) or not is_fitted(value):
            return None
        model = value.model
        if hasattr(model, "family"):
            family, link = (type(each).__name__.lower() for each in (model.family, model.family.link))
        elif hasattr(value, "prsquared"):  # one of statsmodels' discrete models
            family, link = DISCRETE.get(type(model).__name__, (type(model).__name__.lower(), "log"))
        else:
            return None
        if (family, link) == ("gaussian", "identity"):
            return None  # least squares by another name
        return too_large(value) or GlmAnswer(family=family, link=link, **_read_counts(value))

    def describe(self) -> str:
        return "a fitted generalised linear model"


def _read_counts(fit: Any) -> dict[str, Any]:
    model, fields = fit.model, read_fit(fit)
    rows, terms = model.exog.shape

    def given(*names: str) -> list[Any]:
        return [each for name in names if (each := getattr(model, name, None)) is not None]

    trials = np.ones(rows)
    for weights in given("n_trials", "var_weights", "freq_weights"):
        trials = trials * weights
    return (
        fields
        | {
            "response": model.endog * trials,
            "fitted": np.asarray(fit.predict()) * trials,  # a discrete model's `fittedvalues` are on the link's scale
            "offset": sum(
                given("offset", "exposure"), np.zeros(rows)
            ),  # statsmodels keeps an exposure as its logarithm
            "trials": trials,
            "df_resid": rows - model.df_model - 1,  # statsmodels' own counts frequency weights as rows
            # A negative binomial model lists its dispersion after its terms.
            "terms": fields["terms"][:terms],
            "coefficients": fields["coefficients"][:terms],
            "covariance": fields["covariance"][:terms, :terms],
        }
    )


class GlmTarget(ModelTarget):
    kind: Literal["glm"] = "glm"  # type: ignore[assignment]
    family: str
    link: str

    tolerance: ClassVar[float] = 1e-3  # an optimiser such as BFGS stops a little short of the maximum

    def other_family(self, answer: ModelAnswer) -> str | None:
        if isinstance(answer, GlmAnswer) and (answer.family, answer.link) == (self.family, self.link):
            return None
        theirs = answer.describe() if isinstance(answer, GlmAnswer) else "a model by least squares"
        return f"You fitted {theirs}. The one asked for is {_in_words(self.family, self.link)}."

    def clue(self, answer: Any, form: Any) -> str | None:
        if isinstance(answer, GlmAnswer) and self.family == "binomial":
            failures = {"response": answer.trials - answer.response, "fitted": answer.trials - answer.fitted}
            if self.matches(answer.model_copy(update=failures), form):
                return (
                    "Your model is for the chance of the other outcome, as `glm` gives when the response is text or "
                    "True and False. Code the outcome asked for as 1, and the other as 0."
                )
        return super().clue(answer, form)


@dataclass(frozen=True, eq=False)
class GlmFit(Terms):
    """A Poisson or binomial model: the key's own, or a student's earlier answer in whatever basis they chose."""

    y: Array
    design: Array
    coefficients: Array
    covariance: Array
    family: str
    link: str
    offset: Array
    trials: Array
    rows: Rows | None = None  # positions in the data, when a student used only some rows

    @property
    def df(self) -> int:
        return self.n - self.design.shape[1]

    @cached_property
    def fitted(self) -> Array:
        """The expected counts."""
        return self.trials * LINKS[self.link][0](self.design @ self.coefficients + self.offset)

    @property
    def deviance(self) -> float:
        failures = special.kl_div(self.trials - self.y, self.trials - self.fitted) if self.family == "binomial" else 0
        return 2 * float((special.kl_div(self.y, self.fitted) + failures).sum())

    @property
    def pearson_chi2(self) -> float:
        variances = self.fitted * (1 - self.fitted / self.trials) if self.family == "binomial" else self.fitted
        return float((self.residuals**2 / variances).sum())

    def estimate(self, weights: ArrayLike) -> Estimate:
        """A weighted sum of the coefficients. Its test and interval are from z."""
        return replace(super().estimate(weights), df=np.inf)

    def quasi(self) -> "GlmFit":
        """The same fit with its covariance scaled by the dispersion, as statsmodels' `scale="X2"` gives."""
        return replace(
            self, covariance=self.refit(self.design, intercept=False).covariance * self.pearson_chi2 / self.df
        )

    def in_terms_of(self, *columns: ArrayLike) -> "GlmFit":
        """The same fit, written with an intercept and `columns`. Raises if it cannot be."""
        linear = self.design @ self.coefficients
        target = least_squares(linear, *map(self.used, columns))
        if not np.allclose(target.fitted, linear, rtol=0, atol=1e-6):
            raise ValueError("these columns cannot express the fitted values")
        mapping = target.unscaled @ target.design.T @ self.design
        covariance = mapping @ self.covariance @ mapping.T
        return replace(self, design=target.design, coefficients=target.coefficients, covariance=covariance)

    def refit(self, *columns: ArrayLike, intercept: bool = True) -> "GlmFit":
        """Another model with the same response, rows, family and offset, so that a slip in those is charged once."""
        same: dict[str, Any] = {name: getattr(self, name) for name in ("family", "link", "offset", "trials")}
        return replace(glm(self.y, *map(self.used, columns), intercept=intercept, **same), rows=self.rows)


def glm(
    y: ArrayLike, *columns: ArrayLike, family: str, link: str | None = None, offset: ArrayLike = 0,
    trials: ArrayLike = 1, intercept: bool = True,
) -> GlmFit:  # fmt: skip
    """Fit counts, or successes out of `trials`, by iteratively reweighted least squares."""
    if family not in FAMILIES or link not in (None, *FAMILIES[family]):
        raise ValueError('glm takes family="poisson", or family="binomial" with the link "logit" or "probit"')
    link = link or FAMILIES[family][0]
    counts = floats(y)
    offset, trials = (np.broadcast_to(floats(each), counts.shape) for each in (offset, trials))
    if not np.isfinite([counts, offset, trials]).all():
        raise ValueError("the response, the offset or the trials have missing or infinite values")
    if (counts < 0).any() or (trials <= 0).any() or (family == "binomial" and (counts > trials).any()):
        raise ValueError("a count must be 0 or more and, if it is binomial, at most its trials=")
    rough = np.log((counts + 0.5) / trials) if family == "poisson" else 2 * (counts + 0.5) / (trials + 1) - 1
    start = least_squares(rough - offset, *columns, intercept=intercept)
    fit = GlmFit(counts, start.design, start.coefficients, start.unscaled, family, link, offset, trials)
    mean_at, slope_at = LINKS[link]
    for _ in range(MOST_ROUNDS):
        linear = fit.design @ fit.coefficients + offset
        # Both binomial links are symmetric, so this is one minus the mean, without its rounding error.
        mean, rest = mean_at(linear), mean_at(-linear) if family == "binomial" else 1
        residuals = counts * rest - (trials - counts) * mean if family == "binomial" else fit.residuals
        spread = np.sqrt(np.maximum(trials * mean * rest, 1e-300))
        try:
            step = least_squares(
                residuals / spread, fit.design * (trials * slope_at(linear) / spread)[:, None], intercept=False
            )
        except ValueError:
            break  # the weights have vanished
        fit = replace(fit, coefficients=fit.coefficients + step.coefficients, covariance=step.unscaled)
        if np.abs(fit.design @ step.coefficients).max() < 1e-7:
            return fit
    raise ValueError("the fit does not converge: do the columns separate the outcomes, or has a group only zeros?")


class Glm(Model):
    """Judged as a `Model` is, and by its family and link. A mistake's value may be a least-squares `Fit`."""

    kind = "glm"

    def target(self, value: Any) -> ModelTarget:
        if isinstance(value, GlmFit):
            return GlmTarget(family=value.family, link=value.link, **self.target_fields(value))
        if value is self.value or not isinstance(value, Terms):
            raise TypeError(f"a Glm takes a GlmFit, as glm(...) makes, not a {type(value).__name__}")
        return super().target(value)

    def as_answer(self, value: Any) -> ModelAnswer:
        answer = super().as_answer(value)
        if not isinstance(value, GlmFit):
            return answer
        own = {name: getattr(value, name) for name in ("family", "link", "offset", "trials")}
        return GlmAnswer.model_validate(dict(answer) | own | {"kind": "glm"})

    def solve_again(self, answer: ModelAnswer, order: Rows) -> Any:
        if not isinstance(answer, GlmAnswer):
            return super().solve_again(answer, order)
        try:
            fit = glm(
                answer.response[order], answer.design[order], intercept=False, family=answer.family, link=answer.link,
                offset=answer.offset[order], trials=answer.trials[order],
            )  # fmt: skip
        except ValueError:
            return None
        agrees = np.allclose(fit.fitted, answer.fitted[order], rtol=0, atol=GlmTarget.tolerance * fit.y.std())
        return replace(fit, covariance=answer.covariance) if agrees else None


KIND = Kind(GlmForm, (GlmAnswer,), (GlmTarget,), for_keys=(Glm, GlmFit, glm))
