"""A number, or a list of numbers in order."""

import numbers
import re
from collections.abc import Iterator, Sequence, ValuesView
from decimal import Decimal
from typing import Any, Literal

import numpy as np

from ..kind import Expected, Form, Kind, Mistake, RoundedForm, Target
from ..numerics import Array
from ..plain import MOST_NUMBERS, Answer, Unusable, Vector, is_container
from ..predictors import is_line
from .choice import TextAnswer


class NumbersAnswer(Answer):
    kind: Literal["numbers"] = "numbers"
    values: Vector

    def describe(self) -> str:
        return "a single number" if len(self.values) == 1 else f"{len(self.values):,} numbers"


class _Sized(Form):
    size: int = 1  # in a base of its own, so that a notebook's check lists it before the precision


class NumberForm(RoundedForm, _Sized):
    kind: Literal["number"] = "number"

    @staticmethod
    def recognise(value: Any) -> Answer | None:
        value = list(value) if isinstance(value, ValuesView) else value
        if not (isinstance(value, numbers.Real | Decimal) or is_container(value)) or is_line(value):
            return None
        if isinstance(value, list | tuple):  # `predict` gives a single prediction as a column of one
            value = [np.ravel(each)[0] if is_container(each) and np.size(each) == 1 else each for each in value]
        array = np.ravel(value)
        if array.size > MOST_NUMBERS:
            return Unusable(description=f"a table of {array.size:,} values")
        if array.size == 1 and isinstance(array[0], str | bool | np.bool_):
            return None  # a choice
        if array.dtype.kind == "c":
            array = np.real_if_close(array)  # np.roots returns real roots as complex numbers
        if array.dtype.kind == "U":
            return Unusable(description="a list with text in it: numbers take no quotes")
        if array.dtype.kind not in "fiuO":
            return None
        values = array.astype(float)
        if not np.isfinite(values).all():
            return Unusable(description="missing (`nan`) or infinite")
        return NumbersAnswer(values=values)

    def describe(self) -> str:
        if self.decimals == 0:
            return "a whole number" if self.size == 1 else f"a list of {self.size} whole numbers"
        return f"{'a number' if self.size == 1 else f'a list of {self.size} numbers'}, {self.precision()}"

    def accepts(self, answer: Answer) -> bool:
        return isinstance(answer, NumbersAnswer) and len(answer.values) == self.size

    def remedy(self, answer: Answer) -> str:
        if isinstance(answer, TextAnswer):
            return "Write numbers with no quotes, units or % sign." if re.search(r"\d", answer.text) else ""
        if isinstance(answer, NumbersAnswer) and len(answer.values) < self.size:
            return "Put them all in square brackets, with commas between them."
        if isinstance(answer, Unusable) and ": " in answer.description:
            return ""  # the description ends with its own remedy
        return (
            "Print it, and store only the part asked for: `[0]` takes the first of a list, `.loc[row, column]` a "
            "cell of a table, and `.name` a named part."
        )


class NumbersTarget(Target):
    kind: Literal["numbers"] = "numbers"
    values: Vector
    parts: bool = False

    def matches(self, answer: NumbersAnswer, form: NumberForm) -> bool:
        return answer.values.shape == self.values.shape and bool(form.agree(answer.values, self.values).all())

    def share_right(self, answer: NumbersAnswer, form: NumberForm) -> float:
        counts = self.parts and answer.values.shape == self.values.shape
        return float(form.agree(answer.values, self.values).mean()) if counts else 0

    def clue(self, answer: NumbersAnswer, form: NumberForm) -> str | None:
        values = answer.values
        if values.shape != self.values.shape:
            return None
        for changed, clue in (
            (-values, "The size is right, but the sign is not."),
            (values[::-1], "These are the right numbers, in the opposite order."),
            (values / 100, "This is 100 times too large. Is it a percentage where a proportion was asked for?"),
            (values * 100, "This is 100 times too small. Is it a proportion where a percentage was asked for?"),
        ):
            if form.agree(changed, self.values).all():
                return clue
        if self.share_right(answer, form):
            wrong = np.flatnonzero(~form.agree(values, self.values)) + 1
            which = f"number{'s' * (len(wrong) > 1)} {', '.join(map(str, wrong))}"
            return f"You have {len(values) - len(wrong)} of the {len(values)} right. Check {which}, counting from 1."
        if form.decimals != 0 and self._rounded_too_far(values, form):
            zeros = " Zeros at the start do not count: 0.0123 has three." * (form.decimals is None)
            return f"You have rounded too far. Store the value itself, or give it {form.precision()}.{zeros}"
        if form.decimals != 0 and np.allclose(values, self.values, rtol=0.02, atol=0):
            return (
                "This is close, but not close enough. If you rounded it, or copied rounded numbers from a table, "
                "compute it again from the stored values."
            )
        return None

    def _rounded_too_far(self, values: Array, form: NumberForm) -> bool:
        """A bare 0 may be a guess, so it counts only where a printed table would show 0.00."""
        at_places = [
            np.isclose(values, values.round(places), rtol=1e-9, atol=0)
            & (np.abs(values - self.values) <= 0.5001 * 10.0**-places)  # a half may be rounded either way
            for places in range(1, 9)
        ]
        at_places[0] &= values != 0
        return bool((np.any(at_places, axis=0) | form.agree(values, self.values)).all())


class Between(Target):
    """Any number in a range, such as the knots that fit as well as the best one."""

    kind: Literal["between"] = "between"
    low: float
    high: float

    def matches(self, answer: NumbersAnswer, form: NumberForm) -> bool:
        nearest = np.clip(answer.values, self.low, self.high)
        return len(answer.values) == 1 and bool(form.agree(answer.values, nearest).all())


def between(low: float, high: float) -> Between:
    return Between(low=low, high=high)


class Number(Expected):
    """One number, or as many as the question's `size`. With `parts`, each right one earns its share of the points."""

    kind = "number"
    form: NumberForm

    def __init__(self, value: Any, *mistakes: Mistake, parts: bool = False, **rest: Any) -> None:
        if isinstance(value, Between):
            raise TypeError("give the exact number first, for later questions, and the range as also=[between(...)]")
        super().__init__(value, *mistakes, **rest)
        self.parts = parts

    def target(self, value: Any) -> Target:
        return value if isinstance(value, Between) else NumbersTarget(values=np.ravel(value), parts=self.parts)

    def as_answer(self, value: Any) -> Answer:
        values = np.ravel((value.low + value.high) / 2 if isinstance(value, Between) else value).astype(float)
        return NumbersAnswer(values=self.form.rounded(values))

    def arises(self, value: Any) -> bool:
        return isinstance(value, Between) or (value is not None and bool(np.isfinite(np.asarray(value, float)).all()))

    def to_build_on(self, answer: NumbersAnswer, right: bool, named: list[Any], tables: Sequence[Any]) -> Iterator[Any]:
        true = np.ravel(self.value)
        real = right or named or looks_computed(answer, true, whole=self.form.decimals == 0)
        # A right answer that was rounded is built on too.
        if real and not np.allclose(answer.values, true, rtol=1e-7, atol=0):
            yield float(answer.values[0]) if len(answer.values) == 1 else answer.values


def looks_computed(answer: NumbersAnswer, true_value: Any, whole: bool) -> bool:
    """A round number such as 0.5 is a placeholder, unless it is near the truth. A count may be any modest one."""
    values = answer.values
    if whole:
        most = 10 * np.abs(true_value).max() + 20
        return bool(((values == values.round()) & (values > 0) & (values <= most)).all())
    rounded = np.array([float(f"{value:.1g}") == value for value in values])
    near = (np.abs(values - true_value) < np.abs(true_value) / 3) & (np.abs(values) != 1)
    return bool((near | ~rounded).all())


KIND = Kind(NumberForm, (NumbersAnswer,), (NumbersTarget, Between), for_keys=(Number, between))
