"""What a question's function returns: the right value, and what each common slip would give."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from curvework.answers.diagnosis import Slip
from curvework.answers.plot_target import PlotTarget, Surface
from curvework.answers.targets import Between, ChoiceTarget, ModelTarget, NumbersTarget, Target

from .numerics import Fit


@dataclass(frozen=True)
class Mistake:
    """A slip's name, the value it gives (None if there is none on these data), and what the student is told."""

    name: str
    value: Any  # or a lambda that gives it
    message: str
    section: str | None = None

    @cached_property
    def result(self) -> Any:
        return self.value() if inspect.isfunction(self.value) else self.value


@dataclass(frozen=True)
class Drawing:
    """What a plot must show. Each curve is a fine grid of x with its y; a band is two curves."""

    points: tuple[ArrayLike, ArrayLike] | None = None
    curves: Sequence[tuple[ArrayLike, ArrayLike]] = field(default_factory=list)
    contours: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None


def between(low: float, high: float) -> Between:
    return Between(low=low, high=high)


class Expected:
    kind: ClassVar[str]

    def __init__(self, value: Any, *mistakes: Mistake, also: Sequence[Any] = (), lesson: str = "") -> None:
        """`also` lists other right values. `lesson` is said to a student who gets a practice question right."""
        self.value = value
        self.mistakes = mistakes
        self.also = also
        self.lesson = lesson

    def target(self, value: Any) -> Target:
        raise NotImplementedError

    def right_targets(self) -> list[Target]:
        return [self.target(value) for value in (self.value, *self.also)]

    def slip(self, mistake: Mistake) -> Slip | None:
        """None if the mistake does not arise on these data."""
        if not self._possible(mistake.result):
            return None
        target = self.target(mistake.result)
        return Slip(name=mistake.name, target=target, message=mistake.message, section=mistake.section)

    def _possible(self, value: Any) -> bool:
        return value is not None


class Number(Expected):
    """One number, or as many as the question's `size`."""

    kind = "number"

    def right_targets(self) -> list[Target]:
        if isinstance(self.value, Between):
            raise TypeError("give the exact number first, for later questions, and the range as also=[between(...)]")
        return super().right_targets()

    def target(self, value: Any) -> Target:
        return value if isinstance(value, Between) else NumbersTarget(values=np.ravel(value))

    def _possible(self, value: Any) -> bool:
        return isinstance(value, Between) or (value is not None and bool(np.isfinite(np.asarray(value, float)).all()))


class Choice(Expected):
    kind = "choice"

    def target(self, value: Any) -> Target:
        return ChoiceTarget(option=value)


class Model(Expected):
    """Judged by fitted values and degrees of freedom; `basis` and `errors` add the coefficients and the covariance."""

    kind = "model"

    def __init__(self, value: Fit, *mistakes: Mistake, basis: bool = False, errors: bool = False, **rest: Any) -> None:
        super().__init__(value, *mistakes, **rest)
        self.basis = basis
        self.errors = errors

    def target(self, value: Fit) -> Target:
        variance = ((value.design @ value.covariance) * value.design).sum(axis=1) if self.errors else None
        return ModelTarget(
            fitted=value.fitted,
            df_resid=value.df,
            response_sd=value.y.std(),
            coefficients=value.coefficients,
            basis_matters=self.basis,
            fitted_se=None if variance is None else np.sqrt(np.abs(variance)),
        )


class Plot(Expected):
    kind = "plot"

    def target(self, value: Drawing) -> Target:
        curves = [np.column_stack(curve).astype(float) for curve in value.curves]
        grid = value.contours and Surface.model_validate(dict(zip(("x", "y", "heights"), value.contours, strict=True)))
        return PlotTarget(
            points=None if value.points is None else np.column_stack(value.points),
            curves=[curve[np.argsort(curve[:, 0], kind="stable")] for curve in curves],
            surface=grid,
        )
