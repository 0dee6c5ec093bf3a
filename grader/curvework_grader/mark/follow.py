"""Mark one student's answers in order, charging each slip once."""

import contextlib
import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from curvework.answers.diagnosis import Diagnosis, diagnose
from curvework.answers.form import plain_words
from curvework.answers.plain import Answer, ModelAnswer, NumbersAnswer, TextAnswer

from ..keys.declare import Question, Step
from ..keys.load import Computed, KeyFault, Truth
from .attempt import looks_computed, number_value, own_fit

# Bounds on the ways of mixing true and mistaken values, which would otherwise multiply down a chain of questions.
MOST_IMPLIED = 4
MOST_ROUTES = 40
MOST_MIXTURES = 5_000


@dataclass(frozen=True, eq=False)
class Route:
    """One value that a step can have for this student, and the wrong answers that it rests on."""

    computed: Computed
    slips: frozenset[str] = frozenset()
    true: bool = False


@dataclass(frozen=True)
class Judgement:
    diagnosis: Diagnosis
    follows: frozenset[str]  # the earlier wrong answers that the matching value rests on


class Marker:
    def __init__(self, truth: Truth) -> None:
        self.truth = truth
        self._own: dict[str, list[Route]] = {}
        self._implied: dict[str, list[Route]] = {}

    def judge(self, question: Question, answer: Answer) -> Judgement:
        """Raises KeyFault only if the key fails on the true values."""
        routes = [Route(self.truth[question.name]), *self._implied_routes(question.name)]
        routes.sort(key=lambda route: len(route.slips))
        expectations = [route.computed.expectation for route in routes if route.computed.expectation]
        diagnosis = diagnose(question.name, answer, question.form, expectations)
        route = routes[diagnosis.expectation]
        if diagnosis.outcome in ("right", "wrong"):
            slips = route.slips if diagnosis.outcome == "right" else route.slips | {question.name}
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                values = list(self._usable_values(question, answer, diagnosis, route.computed))
            matched = [route] if diagnosis.outcome == "right" and diagnosis.expectation else []
            self._own[question.name] = [*(Route(Computed(value), slips) for value in values), *matched]
        return Judgement(diagnosis, route.slips)

    def _implied_routes(self, name: str) -> list[Route]:
        """What the step gives from the student's own earlier answers, the likeliest mixtures of them first."""
        if name not in self._implied:
            step = self.truth.key.steps[name]
            choices = [self._routes_into(step, need) for need in step.needs]
            picks = itertools.islice(itertools.product(*(range(len(each)) for each in choices)), MOST_MIXTURES)
            mixtures = ([each[i] for each, i in zip(choices, pick, strict=True)] for pick in sorted(picks, key=sum))
            self._implied[name] = []
            for inputs in itertools.islice((m for m in mixtures if not all(r.true for r in m)), MOST_ROUTES):
                with contextlib.suppress(KeyFault):  # no value from a student can make a key fail
                    computed = self.truth.compute(step, [each.computed.value for each in inputs])
                    self._implied[name].append(Route(computed, frozenset().union(*(each.slips for each in inputs))))
        return self._implied[name]

    def _routes_into(self, step: Step, need: str) -> list[Route]:
        """The student's own value, the true one, and then those that their earlier answers imply."""
        true = Route(Computed(self.truth.argument(step, need)), true=True)
        if need not in self.truth.key.steps:
            return [true]
        own = self._own.get(need, [])
        return [*own, true, *[route for route in self._implied_routes(need) if route not in own][:MOST_IMPLIED]]

    def _usable_values(self, question: Question, answer: Answer, found: Diagnosis, against: Computed) -> Iterator[Any]:
        """The values that later answers may build on, beside those that the key already computes."""
        assert against.expected and against.expectation
        right = found.outcome == "right"
        named = [slip.value for slip in against.expected.mistakes if found.slip and slip.name == found.slip.name]
        if isinstance(answer, NumbersAnswer):
            real = right or named or looks_computed(answer, against.value, whole=question.form.decimals == 0)
            # A right answer that was rounded is built on too.
            if real and not np.allclose(answer.values, against.value, rtol=1e-7, atol=0):
                yield number_value(answer)
        elif isinstance(answer, TextAnswer):
            chosen = next(each for each in question.form.options if plain_words(each) == plain_words(answer.text))
            if chosen != against.value:
                yield chosen
        elif question.form.kind == "model":
            others = zip(against.expected.also, against.expectation.right[1:], strict=True)
            yield from named + [value for value, target in others if right and target.matches(answer, question.form)]
            if isinstance(answer, ModelAnswer) and not right and (fit := own_fit(answer, against.value, self._frames)):
                yield fit

    @property
    def _frames(self) -> list[pd.DataFrame]:
        """The student's own tables: those that the key uses."""
        needed = sorted({need for step in self.truth.key.steps.values() for need in step.needs})
        return [table for name in needed if isinstance(table := self.truth.data.get(name), pd.DataFrame)]
