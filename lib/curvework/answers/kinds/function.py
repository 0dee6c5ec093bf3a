"""A function. It is called on the question's inputs where the student's code runs, and only its results leave."""

import contextlib
import io
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, field_validator

from ..kind import Expected, Kind, RoundedForm, Target
from ..plain import Answer, Unusable, Vector, quotable
from .number import NumberForm, NumbersAnswer

MOST_CALLS = 50
MOST_RESULTS = 1_000  # numbers from one call

Argument = int | float | str | list[int | float]
Results = Annotated[list[Vector], Field(max_length=MOST_CALLS)]  # one for each call


class FunctionAnswer(Answer):
    kind: Literal["function"] = "function"
    results: Results

    def describe(self) -> str:
        return "a function"


class FunctionForm(RoundedForm):
    kind: Literal["function"] = "function"
    inputs: dict[str, list[Argument]]  # each parameter's value in each call

    steers_capture: ClassVar[bool] = True

    @field_validator("inputs", mode="before")
    @classmethod
    def _one_value_for_each_call(cls, inputs: Any) -> dict[str, list[Any]]:
        listed = isinstance(inputs, dict) and all(
            isinstance(v, list | tuple | range | np.ndarray) for v in inputs.values()
        )
        if not (listed and inputs):
            raise ValueError('give each parameter its values, as in inputs={"x": [0, 1, 2], "knot": [1, 1, 3]}')
        lengths = {len(values) for values in inputs.values()}
        if len(lengths) > 1 or not 2 <= min(lengths) <= MOST_CALLS:
            raise ValueError(f"each parameter needs one value for each call, and there may be 2 to {MOST_CALLS} calls")
        return {name: [np.asarray(each).tolist() for each in values] for name, values in inputs.items()}

    @property
    def calls(self) -> list[tuple[Argument, ...]]:
        return list(zip(*self.inputs.values(), strict=True))

    def capture(self, value: Any) -> Answer | None:
        if not callable(value):
            return None
        results = []
        for arguments in self.calls:
            given = f"given {self.in_words(arguments)}"
            try:
                with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                    result = call(value, arguments)
            except ModuleNotFoundError:
                raise
            except (Exception, SystemExit) as error:
                cause = quotable(f"{type(error).__name__}: {error}", 120)
                return Unusable(description=f"a function that, {given}, stops with `{cause}`")
            if result is None:
                return Unusable(description=f"a function that, {given}, returns nothing: end it with `return`")
            if (numbers := _as_numbers(result)) is None:
                limit = f"1 to {MOST_RESULTS:,} numbers, none of them missing (`nan`) or infinite"
                return Unusable(description=f"a function that, {given}, does not return {limit}")
            results.append(numbers)
        return FunctionAnswer(results=results)

    def describe(self) -> str:
        parameters = " and ".join(f"`{name}`" for name in self.inputs)
        in_order = ", in that order," * (len(self.inputs) > 1)
        return f"a function that takes {parameters}{in_order} and returns its result, {self.precision()}"

    def accepts(self, answer: Answer) -> bool:
        return isinstance(answer, FunctionAnswer) and len(answer.results) == len(self.calls)

    def remedy(self, answer: Answer) -> str:
        return "" if isinstance(answer, Unusable) else "Define it with `def`, and store nothing else in its name."

    def in_words(self, arguments: tuple[Argument, ...]) -> str:
        shown = (f"{each:g}" if isinstance(each, float) else repr(each) for each in arguments)
        return f"`{quotable(', '.join(f'{name}={each}' for name, each in zip(self.inputs, shown, strict=True)), 100)}`"


def call(function: Callable[..., Any], arguments: tuple[Argument, ...]) -> Any:
    """By position, since students name their own parameters. Each call gets arrays of its own."""
    return function(*(np.array(each) if isinstance(each, list) else each for each in arguments))


def _as_numbers(result: Any) -> Any:
    with contextlib.suppress(Exception):  # the result is the student's, and may raise anything
        answer = NumberForm.recognise(np.asarray(result) * 1)  # True counts as 1
        if isinstance(answer, NumbersAnswer) and 1 <= len(answer.values) <= MOST_RESULTS:
            return answer.values
    return None


class FunctionTarget(Target):
    kind: Literal["function"] = "function"
    results: Results

    def matches(self, answer: FunctionAnswer, form: FunctionForm) -> bool:
        return all(self._each_call(answer, form))

    def clue(self, answer: FunctionAnswer, form: FunctionForm) -> str | None:
        right = list(self._each_call(answer, form))
        first = right.index(False)
        given, size, wanted = form.in_words(form.calls[first]), len(answer.results[first]), len(self.results[first])
        if size != wanted:
            return (
                f"Given {given}, your function returns {size:,} number{'s' * (size != 1)}. It should return {wanted:,}."
            )
        return f"Your function is right in {sum(right)} of the {len(right)} calls. It first goes wrong given {given}."

    def _each_call(self, answer: FunctionAnswer, form: FunctionForm) -> Iterator[bool]:
        for given, wanted in zip(answer.results, self.results, strict=True):
            yield given.shape == wanted.shape and bool(form.agree(given, wanted).all())


class Function(Expected):
    """The right value, and each mistake's, is a function of the question's `inputs`."""

    kind = "function"
    form: FunctionForm

    def target(self, value: Callable[..., Any]) -> Target:
        return FunctionTarget(results=self._results(value))

    def as_answer(self, value: Callable[..., Any]) -> Answer:
        return FunctionAnswer(results=[self.form.rounded(each) for each in self._results(value)])

    def arises(self, value: Any) -> bool:
        return value is not None and all(np.isfinite(each).all() for each in self._results(value))

    def _results(self, function: Callable[..., Any]) -> list[Any]:
        if not callable(function):
            example = f"lambda {', '.join(self.form.inputs)}: ..."
            raise TypeError(f"a Function takes a function, as in `{example}`, not a {type(function).__name__}")
        return [np.ravel(call(function, arguments)).astype(float) for arguments in self.form.calls]

    def to_build_on(
        self, answer: FunctionAnswer, right: bool, named: list[Any], tables: Sequence[Any]
    ) -> Iterator[Any]:
        """Of a function that is no named mistake we know only its results, so it can be followed only at the inputs."""
        yield from named
        calls, results = self.form.calls, answer.results

        def as_recorded(*arguments: Any) -> Any:
            result = results[calls.index(tuple(np.asarray(each).tolist() for each in arguments))]
            return float(result[0]) if len(result) == 1 else result

        if any(not np.array_equal(each, results[0]) for each in results):  # a constant is a placeholder
            yield as_recorded


KIND = Kind(FunctionForm, (FunctionAnswer,), (FunctionTarget,), for_keys=(Function,))
