"""The decorators of a key. A function's parameters name what it needs: data, shared steps, or earlier questions."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

from curvework.answers.form import Form

from .expected import Expected

Function = Callable[..., Any]


@dataclass(frozen=True)
class Step:
    function: Function

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def needs(self) -> tuple[str, ...]:
        return tuple(inspect.signature(self.function).parameters)


class Assumption(Step):
    """Something that the assignment's text takes for granted about every student's data."""


@dataclass(frozen=True)
class Question(Step):
    form: Form
    section: str
    points: float = 0
    hints: tuple[str, ...] = ()

    @property
    def is_practice(self) -> bool:
        return not self.points


@dataclass(frozen=True)
class Criterion:
    points: float
    text: str

    def __post_init__(self) -> None:
        if not (isinstance(self.points, Real) and isinstance(self.text, str)):
            raise TypeError('a criterion is its points and then its text, as in Criterion(2, "Names the peak")')


@dataclass(frozen=True)
class Written(Step):
    """Marked by a person. The function returns the true numbers, by label, that the marker should see."""

    section: str
    rubric: tuple[Criterion, ...]

    @property
    def points(self) -> float:
        return sum(criterion.points for criterion in self.rubric)


def _form(function: Function, details: dict[str, Any]) -> Form:
    returns = inspect.get_annotations(function, eval_str=True).get("return")
    if not (isinstance(returns, type) and issubclass(returns, Expected)):
        raise TypeError(f"{function.__name__} needs a return annotation: Number, Model, Choice or Plot")
    if unknown := details.keys() - Form.model_fields.keys():
        raise TypeError(f"{function.__name__} has an unknown setting: {', '.join(sorted(unknown))}")
    form = Form.model_validate({"kind": returns.kind, **details})
    if form.kind == "choice" and len(form.options) < 2:
        raise TypeError(f"{function.__name__} is a Choice, so it needs two or more options: add options=[...]")
    return form


def question(*, points: float, section: str, **form: Any) -> Callable[[Function], Question]:
    """A marked question. The student's variable has the function's name; `section` is a heading of the lesson."""
    if points <= 0:
        raise ValueError("a question's points must be above zero")
    return lambda function: Question(function, _form(function, form), section, points)


def practice(*, section: str, hints: Sequence[str], **form: Any) -> Callable[[Function], Question]:
    """A question in the lesson, on the lesson's data."""
    if not hints or isinstance(hints, str):
        raise ValueError("hints must be a list of one or more texts")
    return lambda function: Question(function, _form(function, form), section, hints=tuple(hints))


def written(*, section: str, rubric: Sequence[Criterion]) -> Callable[[Function], Written]:
    if not (isinstance(rubric, Sequence) and all(isinstance(item, Criterion) for item in rubric)):
        raise TypeError('a rubric is a list of criteria, as in rubric=[Criterion(2, "Names the peak")]')
    return lambda function: Written(function, section, tuple(rubric))


def shared(function: Function) -> Step:
    """A computation that several questions need, done once a student."""
    return Step(function)


def assume(function: Function) -> Assumption:
    """The function returns whether the data are as the assignment's text says. `build` tries it on many ids."""
    return Assumption(function)
