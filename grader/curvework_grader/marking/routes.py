"""The values that each of a key's steps can have for one student: the true one, and those that follow their own."""

import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from curvework.answers.diagnosis import Diagnosis, diagnose
from curvework.answers.kind import Form, Target
from curvework.answers.plain import Answer

from ..keys.declare import CodeQuestion, KeyStep
from ..keys.load import Computed, KeyFault, Truth

# Bounds on the ways of mixing true and mistaken values, which would otherwise multiply down a chain of questions.
MOST_IMPLIED = 6
MOST_ROUTES = 40
MOST_MIXTURES = 5_000
TRUE = "true"


@dataclass(frozen=True, eq=False)
class Route:
    """One value that a step can have for this student."""

    computed: Computed
    slips: frozenset[str] = frozenset()  # the student's wrong answers that it rests on
    versions: frozenset[tuple[str, object]] = frozenset()  # which value of each step it was computed from

    @property
    def true(self) -> bool:
        return all(version == TRUE for _, version in self.versions)

    @property
    def targets(self) -> list[Target]:
        return self.computed.answers.right if self.computed.answers else []

    def gives(self, answer: Answer, form: Form) -> bool:
        return any(target.matches(answer, form) for target in self.targets)


def _worth_trying(inputs: list[Route]) -> bool:
    """No student has two versions of one answer, and a value made from both could match a wrong answer by accident."""
    versions = frozenset().union(*(route.versions for route in inputs))
    return len(dict(versions)) == len(versions) and not all(route.true for route in inputs)


class Mixture:
    """One choice among the values of a step's inputs. The step is computed from it only when that is needed."""

    def __init__(self, truth: Truth, step: KeyStep, inputs: list[Route]) -> None:
        self._truth, self._step, self._inputs = truth, step, inputs
        self.slips = frozenset[str]().union(*(each.slips for each in inputs))

    @cached_property
    def route(self) -> Route | None:
        try:
            computed = self._truth.compute(
                self._step, [each.computed.value for each in self._inputs], from_student=True
            )
        except KeyFault:
            return None  # no value from a student can make a key fail
        versions = frozenset({(self._step.name, object())}).union(*(each.versions for each in self._inputs))
        return Route(computed, self.slips, versions)


class Routes:
    def __init__(self, truth: Truth, own: dict[str, list[Route]] | None = None, most: int = MOST_ROUTES) -> None:
        self.truth = truth
        self.own = {} if own is None else own  # by question, the student's values that later answers may build on
        self._most = most
        self._implied: dict[str, list[Mixture]] = {}

    def diagnose(self, question: CodeQuestion, answer: Answer) -> tuple[Diagnosis, Route]:
        """Also gives the route that explained the answer. Raises KeyFault only if the key fails on the true values."""
        routes, drawn = itertools.tee(self.to(question))
        candidates = (each.computed.answers for each in drawn)
        diagnosis = diagnose(question.name, answer, question.form, filter(None, candidates))
        return diagnosis, next(itertools.islice(routes, diagnosis.expectation, None))

    def to(self, question: CodeQuestion) -> Iterator[Route]:
        if on_own := self._on_own_open_answers(question):
            yield from on_own
        else:
            yield Route(self.truth[question.name])
            yield from self._following(question)

    def build_on(self, name: str, answer: Answer, found: Diagnosis, against: Route, slips: frozenset[str]) -> None:
        """Lets later answers follow this one, if it was a real attempt."""
        values = self._own_values(answer, found, against)
        self.own[name] = [Route(Computed(value), slips, frozenset({(name, object())})) for value in values]

    def _following(self, question: CodeQuestion) -> Iterator[Route]:
        fewest_slips_first = sorted(self._mixtures(question.name), key=lambda mixture: len(mixture.slips))
        return filter(None, (mixture.route for mixture in fewest_slips_first))

    def _on_own_open_answers(self, question: CodeQuestion) -> list[Route]:
        """The key's value for an open question is one right answer among many, and gives way to the student's."""
        replaced = {
            (step.name, TRUE)
            for step in self.truth.key.questions
            if step.form.is_open and any(not route.slips for route in self.own.get(step.name, []))
        }
        if not (replaced and any(replaced & self._true_versions(need) for need in question.needs)):
            return []
        return [route for route in self._following(question) if not replaced & route.versions]

    def _mixtures(self, name: str) -> list[Mixture]:
        """The ways in which the step could follow from the student's own earlier answers, the likeliest first."""
        if name not in self._implied:
            step = self.truth.key.steps[name]
            choices = [self._routes_into(step, need) for need in step.needs]
            picks = itertools.islice(itertools.product(*(range(len(each)) for each in choices)), MOST_MIXTURES)
            mixed = ([each[i] for each, i in zip(choices, pick, strict=True)] for pick in sorted(picks, key=sum))
            chosen = itertools.islice(filter(_worth_trying, mixed), self._most)
            self._implied[name] = [Mixture(self.truth, step, inputs) for inputs in chosen]
        return self._implied[name]

    def _routes_into(self, step: KeyStep, need: str) -> list[Route]:
        """The student's own value, the true one, and then those that their earlier answers imply."""
        true = Route(Computed(self.truth.argument(step, need)), versions=self._true_versions(need))
        if need not in self.truth.key.steps:
            return [true]
        implied = filter(None, (mixture.route for mixture in self._mixtures(need)))
        return [*self.own.get(need, []), true, *itertools.islice(implied, MOST_IMPLIED)]

    def _true_versions(self, name: str) -> frozenset[tuple[str, object]]:
        """A student may answer a question rightly whatever came before it. A shared step is bound to its inputs."""
        step = self.truth.key.steps.get(name)
        inputs = () if step is None or isinstance(step, CodeQuestion) else step.needs
        return frozenset({(name, TRUE)}).union(*map(self._true_versions, inputs))

    def _own_values(self, answer: Answer, found: Diagnosis, against: Route) -> list[Any]:
        """The values that later answers may build on, beside those that the key already computes."""
        answers = against.computed.answers
        assert answers
        right = found.outcome == "right"
        named = answers.values_of(found.slip.name) if found.slip else []
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            values = list(answers.expected.to_build_on(answer, right, named, self.frames))
        return [*values, against.computed.value] if right and not against.true else values

    @cached_property
    def frames(self) -> list[pd.DataFrame]:
        """The student's own tables: those that the key uses."""
        needed = sorted({need for step in self.truth.key.steps.values() for need in step.needs})
        return [table for name in needed if isinstance(table := self.truth.data.get(name), pd.DataFrame)]
