"""Say whether an answer is right and, if not, which slip explains it. Lessons and the grader both use this."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Protocol

import numpy as np

from .kind import Form, Target
from .plain import Absent, Answer, Plain
from .registry import AnyTarget

NO_CLUE = "This is not the answer. Check each step of your working."


class Slip(Plain):
    """A key's `Mistake`, worked out on one set of data."""

    name: str
    target: AnyTarget
    message: str
    section: str | None = None
    credit: float = 0


class Expectation(Plain):
    right: list[AnyTarget]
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
    credit: float = 0  # the share of the points that a wrong answer still earns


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
        by_parts = _by_its_parts(answer, form, expectations)
        if named := _as_a_slip(answer, form, expectations):
            return replace(named, credit=max(named.credit, by_parts.credit if by_parts else 0))
        clues = (expectation.right[0].clue(answer, form) for expectation in expectations)
        return by_parts or Diagnosis("wrong", next(filter(None, clues), NO_CLUE))


def _as_a_slip(answer: Answer, form: Form, expectations: list[Candidate]) -> Diagnosis | None:
    for index, expectation in enumerate(expectations):
        for slip in expectation.slips:
            if slip.target.matches(answer, form):
                return Diagnosis("wrong", slip.message, slip, index, slip.credit)
    return None


def _by_its_parts(answer: Answer, form: Form, expectations: list[Candidate]) -> Diagnosis | None:
    """The parts must all agree with one target: a pick from several could be right by accident."""
    targets = [(index, target) for index, each in enumerate(expectations) for target in each.right]
    index, best = max(targets, key=lambda each: each[1].share_right(answer, form))
    share = best.share_right(answer, form)
    return Diagnosis("wrong", best.clue(answer, form) or NO_CLUE, None, index, share) if share else None
