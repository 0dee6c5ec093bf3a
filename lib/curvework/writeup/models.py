"""What a write-up could rightly say about a set of least-squares models. Each fact is computed when first needed."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..answers.kinds.model import ModelAnswer
from . import apa_numbers
from .wording import DEGREES, shapes_in_name

MOST_COLUMNS = 60
Array = NDArray[np.float64]


class Test(NamedTuple):
    """A t or an F. For an F, `smaller` is the model that `model` is tested against: None is the mean alone."""

    model: "ModelFacts"
    value: float
    df: tuple[float, ...]
    smaller: "ModelFacts | None" = None
    b: float = np.nan
    robust: bool = False

    def written_as(self, letter: str) -> str:
        """In APA style, as Markdown."""
        return f"*{letter}*({apa_numbers.degrees(*self.df)}) = {apa_numbers.statistic(self.value)}"


class ModelFacts:
    """Raises ValueError for anything but an ordinary least-squares fit that leaves some error."""

    def __init__(self, name: str, answer: ModelAnswer) -> None:
        self.name, self.answer = name, answer
        if answer.kind != "model":
            raise ValueError("a generalised linear model has no R² or F")
        if answer.design.shape[1] > MOST_COLUMNS:
            raise ValueError("too many columns")
        if answer.cov_type.upper() not in ("NONROBUST", "HC0", "HC1", "HC2", "HC3"):
            raise ValueError("errors such as clustered ones have degrees of freedom of their own")
        rows = slice(None) if answer.row_labels is None else np.argsort(answer.row_labels, kind="stable")
        self.y, self.design = answer.response[rows], answer.design[rows]
        lengths = np.sqrt(np.einsum("ij,ij->j", self.design, self.design))
        if not np.isfinite(lengths).all():
            raise ValueError("too large to square")
        lengths[lengths == 0] = 1
        left, singular, right = np.linalg.svd(self.design / lengths, full_matrices=False)
        kept = singular > 1e-11 * singular[0]
        self.basis: Array = left[:, kept]  # orthonormal, with the design's span
        self._to_coefficients = (right[kept] / lengths).T / singular[kept]
        self._coordinates = self.y @ self.basis
        self.residuals = self.y - self.basis @ self._coordinates
        self.n, self.rank = self.basis.shape
        self.df = self.n - self.rank
        self.rss = float(self.residuals @ self.residuals)
        self.has_constant = self.spans(np.ones(self.n))
        around = self.y - self.y.mean() * self.has_constant  # as statsmodels and R do without an intercept
        self.tss = float(around @ around)
        gap = self.y - answer.fitted[rows] - self.residuals
        if not (0 < self.df == answer.df_resid and 1e-100 < self.rss < 1e100 and gap @ gap < 1e-8 * self.rss):
            raise ValueError("not an ordinary least-squares fit")
        if not self.tss > 1e-20 * (self.y @ self.y):
            raise ValueError("the response is constant")
        self.r2 = 1 - self.rss / self.tss
        self.adjusted_r2 = 1 - (1 - self.r2) * (self.n - self.has_constant) / self.df

    def spans(self, columns: Array) -> bool:
        outside = columns - self.basis @ (self.basis.T @ columns)
        return bool(np.vdot(outside, outside) <= 1e-12 * np.vdot(columns, columns))

    def contains(self, other: "ModelFacts") -> bool:
        """Whether `other` is nested in this model."""
        if other.n != self.n or other.rank >= self.rank or other.rss < self.rss * (1 - 1e-9):
            return False
        if abs(other.tss - self.tss) > 1e-9 * self.tss:
            return False
        return self.spans(other.basis) and bool(np.abs(self.y - other.y).max() <= 1e-9 * np.sqrt(self.tss))

    @cached_property
    def shapes(self) -> set[str]:
        """What a write-up may call this model: by its name, or by being a polynomial in one of its own columns."""
        shapes, degree = shapes_in_name(self.name), self.rank - 1
        if degree in DEGREES and self.has_constant and not shapes:
            for column in self.design.T[: self.rank]:
                x = column - column.mean()
                if (size := np.abs(x).max()) > 1e-9 * abs(column[0]):
                    powers = np.vander(x / size, self.rank)
                    if self.spans(powers) and len(np.unique(x)) > self.rank:
                        return {DEGREES[degree]}
        return shapes

    def _t_tests(self, variances: Array, robust: bool) -> Iterator[Test]:
        b = self.answer.coefficients
        for estimate, t in zip(b.tolist(), (b / np.sqrt(variances)).tolist(), strict=True):
            yield Test(self, t, (self.df,), b=estimate, robust=robust)

    @cached_property
    def t_tests(self) -> list[Test]:
        """Each coefficient's classical t, and its t as fitted if that is another."""
        tests = list(self._t_tests((self._to_coefficients**2).sum(axis=1) * self.rss / self.df, robust=False))
        if self.answer.cov_type != "nonrobust":
            tests += self._t_tests(np.diag(self.answer.covariance), robust=True)
        return tests

    @cached_property
    def sandwich_t_tests(self) -> list[Test]:
        """Each coefficient's t under HC3, HC2, HC1 and HC0."""
        influence = (self._to_coefficients @ self.basis.T * self.residuals) ** 2
        spare = 1 - (self.basis**2).sum(axis=1)
        weights = [spare**-2, 1 / spare, np.full(self.n, self.n / self.df), np.ones(self.n)]
        return [test for weight in weights for test in self._t_tests(influence @ weight, robust=True)]

    def wald_f(self, smaller: Array) -> float:
        """The F, with the covariance as fitted, for everything outside the span of the columns `smaller`."""
        tested = np.linalg.svd(self.basis.T @ smaller)[0][:, smaller.shape[1] :].T
        contrasts, estimates = tested @ self.basis.T @ self.design, tested @ self._coordinates
        try:
            solved = np.linalg.solve(contrasts @ self.answer.covariance @ contrasts.T, estimates)
        except np.linalg.LinAlgError:
            return np.nan
        return float(estimates @ solved) / len(estimates)


class Models:
    def __init__(self, models: list[ModelFacts]) -> None:
        self.all = models

    def called(self, shape: str) -> list[ModelFacts]:
        return [model for model in self.all if shape in model.shapes]

    def overall(self, model: ModelFacts) -> list[Test]:
        """The model's tests against the mean alone, the classical one first."""
        return [test for test in self.f_tests if test.model is model and test.smaller is None]

    @cached_property
    def nested(self) -> list[tuple[ModelFacts, ModelFacts]]:
        """Every (smaller, larger) pair."""
        return [(smaller, larger) for larger in self.all for smaller in self.all if larger.contains(smaller)]

    @cached_property
    def t_tests(self) -> list[Test]:
        return [test for model in self.all for test in model.t_tests]

    @cached_property
    def squared_t_tests(self) -> list[Test]:
        return [Test(t.model, t.value * t.value, (1, *t.df), b=t.b) for t in self.t_tests]

    @cached_property
    def f_tests(self) -> list[Test]:
        tests = []
        for smaller, model in [*((None, model) for model in self.all), *self.nested]:
            df = model.rank - (smaller.rank if smaller else model.has_constant)
            if df == 0:
                continue
            gain = ((smaller.rss if smaller else model.tss) - model.rss) / df
            tests.append(Test(model, gain * model.df / model.rss, (df, model.df), smaller))
            for largest in (larger for inner, larger in self.nested if inner is model):
                # A table of three models divides by the largest's error; anova_lm prints the row's df beside that F.
                value = gain * largest.df / largest.rss
                tests += [Test(model, value, (df, error), smaller) for error in (largest.df, model.df)]
            if model.answer.cov_type != "nonrobust":
                columns = smaller.basis if smaller else np.ones((model.n, int(model.has_constant)))
                tests.append(Test(model, model.wald_f(columns), (df, model.df), smaller, robust=True))
        return tests
