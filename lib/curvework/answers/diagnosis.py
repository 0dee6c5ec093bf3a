"""Say whether an answer is right and, if not, which slip explains it. Lessons and the grader both use this."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from .form import Form
from .plain import Absent, Answer, ModelAnswer, NumbersAnswer, Plain, PlotAnswer
from .plot_target import PlotTarget
from .targets import ModelTarget, NumbersTarget, Target


class Slip(Plain):
    name: str
    target: Target
    message: str
    section: str | None = None


class Expectation(Plain):
    right: list[Target]
    slips: list[Slip]


class Candidate(Protocol):
    """An expectation, or one whose slips are worked out only if they are asked for."""

    @property
    def right(self) -> list[Target]: ...

    @property
    def slips(self) -> list[Slip]: ...


@dataclass(frozen=True)
class Diagnosis:
    outcome: Literal["right", "wrong", "wrong-form", "unanswered"]
    message: str = ""
    slip: Slip | None = None
    expectation: int = 0  # which of the expectations explained the answer


def diagnose(name: str, answer: Answer, form: Form, candidates: Iterable[Candidate]) -> Diagnosis:
    """The first candidate is the true one; others follow from the student's earlier answers, and are drawn as needed.

    Right answers are tried before slips, so a slip that cannot be told from a right answer is ignored.
    """
    if problem := form.problem(name, answer):
        return Diagnosis("unanswered" if isinstance(answer, Absent) else "wrong-form", problem)
    expectations = []
    with np.errstate(all="ignore"):  # a student's numbers may be large enough to overflow
        for index, expectation in enumerate(candidates):
            expectations.append(expectation)
            if any(target.matches(answer, form) for target in expectation.right):
                return Diagnosis("right", expectation=index)
        for index, expectation in enumerate(expectations):
            for slip in expectation.slips:
                if slip.target.matches(answer, form):
                    return Diagnosis("wrong", slip.message, slip, index)
        clues = (_clue(answer, form, expectation.right[0]) for expectation in expectations)
        return Diagnosis("wrong", next(filter(None, clues), "This is not the answer. Check each step of your working."))


def _clue(answer: Answer, form: Form, target: Target) -> str | None:
    """What can be said about a wrong answer that matches no named slip."""
    if isinstance(answer, NumbersAnswer) and isinstance(target, NumbersTarget):
        return _number_clue(answer, form, target)
    if isinstance(answer, ModelAnswer) and isinstance(target, ModelTarget):
        return _model_clue(answer, target)
    if isinstance(answer, PlotAnswer) and isinstance(target, PlotTarget):
        return target.shortfall(answer)
    return None


def _number_clue(answer: NumbersAnswer, form: Form, target: NumbersTarget) -> str | None:
    values = answer.values
    for changed, clue in (
        (-values, "The size is right, but the sign is not."),
        (values[::-1], "These are the right numbers, in the opposite order."),
        (values / 100, "This is 100 times too large. Is it a percentage where a proportion was asked for?"),
        (values * 100, "This is 100 times too small. Is it a proportion where a percentage was asked for?"),
    ):
        if target.matches(answer.model_copy(update={"values": changed}), form):
            return clue
    if form.decimals != 0 and np.allclose(values, target.values, rtol=0.02, atol=0):
        return (
            "This is close, but not close enough. If you rounded it, or copied rounded numbers from a table, compute "
            "it again from the stored values."
        )
    return None


def _model_clue(answer: ModelAnswer, target: ModelTarget) -> str:
    rows = len(target.fitted)
    if len(answer.fitted) != rows:
        return f"Your model was fitted to {len(answer.fitted):,} rows. The one asked for uses {rows:,}."
    if (estimated := rows - answer.df_resid) < len(answer.terms) and not target.same_fit(answer):
        return (
            f"Only {estimated:g} of your {len(answer.terms)} coefficients could be estimated. Either some terms repeat "
            "others, or high powers were lost to rounding, which `poly` avoids."
        )
    if answer.df_resid != target.df_resid:
        return (
            f"Your model estimates {rows - answer.df_resid:g} coefficients, counting any intercept. "
            f"The one asked for has {rows - target.df_resid:g}."
        )
    if not target.same_fit(answer):
        return "Your model has the right number of terms, but other fitted values. Check the response and each term."
    if target.basis_matters and not target.same_coefficients(answer):
        return "The fitted values are right, but the terms are not coded as asked, so the coefficients differ."
    return "The fitted values are right, but the standard errors are not the kind asked for."
