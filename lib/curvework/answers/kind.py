"""The interface of a kind of answer. A file in `kinds/` gives a `Form`, a `Target` and an `Expected`, as a `Kind`.

A student's value is captured as an `Answer`, checked against the question's `Form`, and compared with `Target`s, which
a key makes by returning an `Expected`.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from .plain import Absent, Answer, Plain

if TYPE_CHECKING:
    from pandas import DataFrame

NO_VALUE = "has no value yet"
INDISTINGUISHABLE_FROM_ZERO = 1e-12  # 1 - cdf gives 0 for a smaller p


class Form(Plain):
    """What a question asks for. Students see all of it, and nothing in it says which answer is right."""

    kind: str
    steers_capture: ClassVar[bool] = False  # whether `capture` is overridden, so that the form must travel with it
    is_open: ClassVar[bool] = False  # whether right answers differ, so that later questions rest on the student's own

    @staticmethod
    def recognise(value: Any) -> Answer | None:
        """`value` as plain data, if it is of this kind whatever the question. It runs in the student's process."""
        return None

    def capture(self, value: Any) -> Answer | None:
        """As `recognise`, for a kind that needs the question's settings. It is tried first."""
        return None

    def for_capture(self) -> str:
        """What the student's process is told. Where that is nothing, a stored run outlives a change of settings."""
        return self.model_dump_json() if self.steers_capture else ""

    def describe(self) -> str:
        """A phrase that completes "It should be ..."."""
        raise NotImplementedError

    def accepts(self, answer: Answer) -> bool:
        raise NotImplementedError

    def remedy(self, answer: Answer) -> str:
        """The next step after an answer that was not accepted."""
        return ""

    def problem(self, name: str, answer: Answer) -> str | None:
        """Why `answer` does not have this form, or None if it does."""
        if isinstance(answer, Absent):
            return f"`{name}` {NO_VALUE}. It should be {self.describe()}."
        if self.accepts(answer):
            return None
        return f"`{name}` is {answer.describe()}. It should be {self.describe()}. {self.remedy(answer)}".rstrip()


class RoundedForm(Form):
    """The form of any answer whose numbers may be rounded."""

    digits: int = Field(default=3, ge=1)
    decimals: int | None = None

    def precision(self) -> str:
        if self.decimals is None:
            return f"to {self.digits} significant figures or more"
        return f"to {self.decimals} decimal place{'s' * (self.decimals != 1)} or more"

    def agree(self, given: NDArray[np.float64], wanted: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Which numbers are within half a unit in the last place asked for."""
        return np.abs(given - wanted) <= np.maximum(0.5001 * self._last_place(wanted), INDISTINGUISHABLE_FROM_ZERO)

    def rounded(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        step = np.maximum(self._last_place(values), INDISTINGUISHABLE_FROM_ZERO)
        return (values / step).round() * step

    def _last_place(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        if self.decimals is not None:
            return np.full(values.shape, 10.0**-self.decimals)
        return 10.0 ** (np.floor(np.log10(np.maximum(np.abs(values), 1e-300))) - self.digits + 1)


class Target(Plain):
    """A value that answers are compared with, by meaning. An answer comes here only if its `form` accepts it."""

    kind: str

    def matches(self, answer: Any, form: Any) -> bool:
        raise NotImplementedError

    def clue(self, answer: Any, form: Any) -> str | None:
        """What can be said about a wrong answer that no named mistake explains."""
        return None

    def share_right(self, answer: Any, form: Any) -> float:
        """The share of the points that a wrong answer earns for its right parts."""
        return 0


@dataclass(frozen=True)
class Mistake:
    """A slip's name, the value it gives (None if there is none on these data), and what the student is told."""

    name: str
    value: Any  # or a lambda with no arguments that gives it
    message: str
    section: str | None = None
    credit: float = 0  # the share of the question's points that it still earns
    cause: str | None = None  # mistakes in different questions that share this are one slip, and are charged once

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and isinstance(self.message, str) and isinstance(self.section, str | None)):
            raise TypeError("write Mistake(name, value, message), and then any section=... or credit=...")
        if not isinstance(self.cause, str | None):
            raise TypeError(f'the cause of {self.name} is a name that other mistakes share, such as cause="no-two"')
        if not (isinstance(self.credit, Real) and 0 <= float(self.credit) < 1):
            raise ValueError(f"the credit of {self.name} is a share of the points, from 0 to below 1, such as 0.5")

    @cached_property
    def result(self) -> Any:
        code = self.value.__code__ if inspect.isfunction(self.value) else None
        put_off = code and code.co_argcount == len(self.value.__defaults__ or ())
        return self.value() if put_off else self.value


class Expected:
    """What a key's question returns: the right value, and what each common slip would give."""

    kind: ClassVar[str]
    form: Any  # the question's, set before any method is called

    def __init__(self, value: Any, *mistakes: Mistake, also: Sequence[Any] = (), lesson: str = "") -> None:
        """`also` lists other right values. `lesson` is said to a student who gets a practice question right."""
        for stray in (each for each in mistakes if not isinstance(each, Mistake)):
            raise TypeError(
                f"{type(self).__name__} takes one value and then Mistakes, but was given a {type(stray).__name__}. "
                "Put several numbers in one list, and unpack a list of mistakes with *"
            )
        self.value = value
        self.mistakes = mistakes
        self.also = also
        self.lesson = lesson

    def target(self, value: Any) -> Target:
        """Raises an error for the key's author if `value` is not of this kind."""
        raise NotImplementedError

    def as_answer(self, value: Any) -> Answer:
        """What a student who had computed `value` would hand in, rounded as far as the form allows."""
        raise NotImplementedError

    def right_targets(self) -> list[Target]:
        return [self.target(value) for value in (self.value, *self.also)]

    def arises(self, value: Any) -> bool:
        """Whether a mistake that gives `value` can be made on these data."""
        return value is not None

    def handed_on(self, value: Any) -> Any:
        """`value` as the key's later questions receive it."""
        return value

    def to_build_on(self, answer: Any, right: bool, named: list[Any], tables: Sequence["DataFrame"]) -> Iterator[Any]:
        """The student's own values that later answers may follow: none, unless this was a real attempt.

        `named` has the values of the mistake that the answer was found to be, and `tables` the student's data.
        """
        return iter(())


@dataclass(frozen=True)
class Kind:
    form: type[Form]
    answers: tuple[type[Answer], ...]
    targets: tuple[type[Target], ...]
    for_keys: tuple[Callable[..., Any], ...]  # what a key can import: the `Expected`, and its helpers
