"""A confidence interval by a method of the student's own choice, judged against the truth but not by luck."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from ..kind import Expected, Form, Kind, Mistake, Target
from ..numerics import Array, floats
from ..plain import Answer, Matrix, Vector
from .number import NumbersAnswer, looks_computed

# As shares of a sound interval's width.
NARROWEST, WIDEST = 0.6, 2.0
ALIKE = 0.15  # limits this close come from much the same method
THE_SAME = 0.0005  # and these from the very same one


class IntervalForm(Form):
    kind: Literal["interval"] = "interval"
    is_open: ClassVar[bool] = True

    def describe(self) -> str:
        return "an interval, as a list of its lower and upper limits"

    def accepts(self, answer: Answer) -> bool:
        return isinstance(answer, NumbersAnswer) and len(answer.values) == 2

    def remedy(self, answer: Answer) -> str:
        return "Store just the two limits, as in `[lower, upper]`."


def _distance(limits: Array, others: Array) -> float:
    """From the nearest of the other intervals, as a share of its width."""
    return float((np.abs(others - limits) / np.diff(others)).max(axis=-1).min(initial=np.inf))


class IntervalLike(Target):
    """What one mistaken method gives."""

    kind: Literal["interval-like"] = "interval-like"
    limits: Vector

    def matches(self, answer: NumbersAnswer, form: IntervalForm) -> bool:
        return _distance(np.sort(answer.values), self.limits) <= ALIKE


class SoundInterval(Target):
    """One interval in twenty misses the truth by bad luck. It then still holds a sound method's estimate."""

    kind: Literal["sound-interval"] = "sound-interval"
    true: float
    sound: Matrix
    mistaken: Matrix  # these may hold the truth by good luck

    def matches(self, answer: NumbersAnswer, form: IntervalForm) -> bool:
        low, high = limits = np.sort(answer.values)
        as_wide = self.sound[self._as_wide(high - low)]
        if not len(as_wide) or self._is_mistaken(limits, THE_SAME):
            return False
        if low <= self.true <= high or low <= self.sound[0].mean() <= high:
            return True
        # The other sound estimates may lean a little, and towards a mistaken one.
        return any(low <= each <= high for each in as_wide.mean(axis=1)) and not self._is_mistaken(limits, ALIKE)

    def _is_mistaken(self, limits: Array, share: float) -> bool:
        return _distance(limits, self.mistaken) < min(share, _distance(limits, self.sound))

    def clue(self, answer: NumbersAnswer, form: IntervalForm) -> str | None:
        low, high = np.sort(answer.values)
        usual = float(np.ptp(self.sound[0]))
        widths = f"Your interval is {high - low:.3g} wide, where a sound method's is about {usual:.3g}."
        if self._as_wide(high - low).any():
            return (
                f"Your interval has a fair width, but is too {'high' if low > self.true else 'low'}, by more than bad "
                "luck in your data explains. Check that it is for the quantity asked, the right way round, and from a "
                "model that fits and has every predictor that it needs."
            )
        if high - low < usual:
            return f"{widths} It claims more than the data can tell. Check its standard error, and the multiplier."
        return (
            f"{widths} It says less than the data can tell. Check that it is for a mean, from all of your rows, and "
            "from a model that does not overfit."
        )

    def _as_wide(self, width: float) -> NDArray[np.bool_]:
        ratios = width / np.ptp(self.sound, axis=1)
        return (ratios >= NARROWEST) & (ratios <= WIDEST)


class Interval(Expected):
    """The limits from a sound method on this student's data. `also` has those of other sound methods."""

    kind = "interval"
    form: IntervalForm

    def __init__(self, value: Any, *mistakes: Mistake, true: float, **rest: Any) -> None:
        super().__init__(value, *mistakes, **rest)
        self.true = true

    def handed_on(self, value: Any) -> Array:
        if (limits := floats(value)).shape != (2,):
            raise ValueError(f"an interval is two numbers, and this is {limits.size}")
        return np.sort(limits)

    def target(self, value: Any) -> Target:
        return IntervalLike(limits=self.handed_on(value))

    def right_targets(self) -> list[Target]:
        sound = np.array([self.handed_on(each) for each in (self.value, *self.also)])
        mistaken = [self.handed_on(each.result) for each in self.mistakes if self.arises(each.result)]
        return [SoundInterval(true=self.true, sound=sound, mistaken=np.reshape(mistaken, (-1, 2)))]

    def as_answer(self, value: Any) -> Answer:
        return NumbersAnswer(values=self.handed_on(value))

    def to_build_on(self, answer: NumbersAnswer, right: bool, named: list[Any], tables: Sequence[Any]) -> Iterator[Any]:
        if right or named or looks_computed(answer, self.handed_on(self.value), whole=False):
            yield np.sort(answer.values)


KIND = Kind(IntervalForm, (), (SoundInterval, IntervalLike), for_keys=(Interval,))
