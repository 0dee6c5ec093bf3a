"""Recognise the right method, worked with numbers that were typed from a printed table or otherwise rounded."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import ArrayLike, NDArray

from curvework.answers.diagnosis import Slip
from curvework.answers.kinds.number import NumberForm, NumbersAnswer, NumbersTarget
from curvework.answers.numerics import Array, Estimate, Fit
from curvework.answers.plain import Answer, PlotAnswer
from curvework.answers.plot_target import PlotTarget

from ...keys.declare import CodeQuestion
from ..routes import Route
from .habits import Habit, Reworking, recast

TYPED = "typed-from-table"
MESSAGE = (
    "This is what the right method gives from rounded numbers, such as those in a printed table, and it is not close "
    "enough. Compute from the stored values, such as `.params` and `.rsquared`, and do not round."
)
MOST_DEGREE = 3  # of a curve whose equation a student might type


def _as_printed(values: ArrayLike, decimals: int) -> Array:
    """A summary gives very small and very large numbers to four significant figures instead."""
    return np.array([round(v, decimals) if 1e-4 <= abs(v) < 1e4 else float(f"{v:.4g}") for v in np.ravel(values)])


@dataclass(frozen=True)
class _Coefficients(Habit):
    decimals: int

    def read(self, fit: Fit) -> Fit:
        rounded = _as_printed(fit.coefficients, self.decimals)
        return replace(fit, coefficients=rounded, given_covariance=fit.covariance if fit.df else None)


@dataclass(frozen=True, eq=False)
class _FitWithRoundedR2(Fit):
    decimals: int = 3

    @property
    def rss(self) -> float:
        exact = recast(self, Fit)
        return exact.rss * (1 - round(exact.r2, self.decimals)) / (1 - exact.r2) if exact.r2 < 1 else exact.rss


@dataclass(frozen=True)
class _R2(Habit):
    decimals: int

    def bears_on(self, question: CodeQuestion) -> bool:
        return isinstance(question.form, NumberForm)

    def read(self, fit: Fit) -> Fit:
        return recast(fit, _FitWithRoundedR2, decimals=self.decimals)


@dataclass(frozen=True)
class _PrintedEstimate(Estimate):
    """A row of a summary, in which each number is rounded by itself."""

    exact: Estimate

    @property
    def t(self) -> float:
        return round(self.exact.t, 3)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        lower, upper = self.exact.interval(level)
        return round(lower, 3), round(upper, 3)


@dataclass(frozen=True, eq=False)
class _FitWithPrintedRows(Fit):
    whole_row: bool = True  # or else t and the interval are worked out from the estimate and its error

    def estimate(self, weights: ArrayLike) -> Estimate:
        exact = super().estimate(weights)
        row = float(_as_printed(exact.value, 4)[0]), round(exact.se, 3) or exact.se, exact.df
        return _PrintedEstimate(*row, exact) if self.whole_row else Estimate(*row)


@dataclass(frozen=True)
class _Rows(Habit):
    whole_row: bool

    def bears_on(self, question: CodeQuestion) -> bool:
        return isinstance(question.form, NumberForm)

    def read(self, fit: Fit) -> Fit:
        return recast(fit, _FitWithPrintedRows, whole_row=self.whole_row)


WAYS_OF_PRINTING = (*map(_Coefficients, (4, 3, 2, 5, 6)), *map(_R2, (3, 2, 4)), *map(_Rows, (True, False)))


def slip(route: Route) -> Slip:
    return Slip(name=TYPED, target=route.targets[0], message=MESSAGE)


def route_from_rounded_numbers(reworking: Reworking, question: CodeQuestion, answer: Answer) -> Route | None:
    form = question.form
    exact = reworking.plain.to(question)
    reworked = (route for habit in WAYS_OF_PRINTING for route in reworking.routes(habit, question))
    if isinstance(answer, PlotAnswer):
        found = next((each for each in exact if any(_drawn_from_typed(answer, t) for t in each.targets)), None)
        return found or next((each for each in reworked if each.gives(answer, form)), None)
    if not (isinstance(answer, NumbersAnswer) and isinstance(form, NumberForm) and form.decimals != 0):
        return None
    given, needs_no_table = answer.values, None
    for route in exact:
        for wanted in _numbers(route, len(given)):
            explained = form.agree(given, wanted) | _is_a_rounding(given, wanted)
            if explained.all():
                return route
            needs_no_table = explained if needs_no_table is None else needs_no_table
    if needs_no_table is None or not given[~needs_no_table].all():
        return None  # rounding can leave nothing of a difference, but a zero shows no method
    for route in reworked:
        if any((needs_no_table | form.agree(given, wanted)).all() for wanted in _numbers(route, len(given))):
            return route
    return None


def _numbers(route: Route, size: int) -> list[Array]:
    return [each.values for each in route.targets if isinstance(each, NumbersTarget) and len(each.values) == size]


def _is_a_rounding(given: Array, exact: Array) -> NDArray[np.bool_]:
    """To two significant figures or three decimals at least, since anything coarser could be a guess."""
    decimals = np.arange(7)[:, None]
    units = given * 10.0**decimals
    rounded = (np.abs(units - units.round()) < 1e-6) & (np.abs(units - exact * 10.0**decimals) <= 0.5001)
    return (rounded & (np.abs(units.round()) >= np.where(decimals < 3, 10, 1))).any(axis=0)


def _drawn_from_typed(answer: PlotAnswer, target: object) -> bool:
    """Whether the plot is right once each line with a rounded equation is redrawn from the exact one."""
    if not isinstance(target, PlotTarget):
        return False
    equations = [each for curve in (*target.curves, *target.lines) if (each := _equation(curve)) is not None]

    def redrawn(line: Array) -> Array:
        typed = _equation(line)
        for exact in equations:
            if typed is not None and typed.shape == exact.shape and _is_a_rounding(typed, exact).all():
                return np.column_stack([line[:, 0], polynomial.polyval(line[:, 0], exact)])
        return line

    if not equations:
        return False
    panels = [each.model_copy(update={"lines": [*map(redrawn, each.lines)]}) for each in answer.panels]
    return target.shortfall(answer.model_copy(update={"panels": panels})) is None


def _equation(line: Array) -> Array | None:
    x, y = line.T
    for degree in range(1, min(MOST_DEGREE, len(np.unique(x)) - 1) + 1):
        coefficients = polynomial.polyfit(x, y, degree)
        if np.abs(polynomial.polyval(x, coefficients) - y).max() <= 1e-9 * np.abs(y).max():
            return coefficients
    return None
