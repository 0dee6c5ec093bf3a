"""Work out what a clause is about, and which of the models' tests a typed statistic is."""

from dataclasses import dataclass
from functools import cached_property

from . import wording
from .clauses import Clause, Report
from .models import Model, Models, Test


@dataclass
class Writeup:
    words: str
    models: Models

    @cached_property
    def looks_elsewhere(self) -> bool:
        """Whether the text gives any sign of a model that the checker was not given."""
        shapes, terms, _ = wording.mentions(self.words)
        missing = any(not self.models.called(shape) for shape in shapes | (terms - {"linear"}))
        return missing or wording.ELSEWHERE.search(self.words) is not None

    @cached_property
    def has_another_p(self) -> bool:
        return wording.ANOTHER_P.search(self.words) is not None

    @cached_property
    def may_be_robust(self) -> bool:
        return any(not model.answer.use_t for model in self.models.all) or bool(wording.ROBUST.search(self.words))


@dataclass
class Context:
    clause: Clause
    writeup: Writeup

    @cached_property
    def _mentions(self) -> tuple[set[str], set[str], set[str]]:
        return wording.mentions(self.clause.words)

    @cached_property
    def shape(self) -> str | None:
        return next(iter(self._mentions[0]), None)

    @cached_property
    def subject(self) -> list[Model]:
        """The models that fit the one description in the clause. Empty when there is any doubt."""
        shapes, terms, names = self._mentions
        clause, models = self.clause, self.writeup.models
        named = [model for model in models.all if model.name.lower() in names]
        if len(shapes) + len(named) != 1 or (terms and self.shape == "linear" and terms != shapes):
            return []
        kinds = [statistic.kind for statistic in clause.statistics]
        if any(kinds.count(kind) > 1 for kind in ("R2", "share", "F")) or any(wording.mentions(clause.between)[:2]):
            return []
        if wording.COMPARING.search(clause.words) or wording.ELSEWHERE.search(clause.sentence):
            return []
        if "respectively" in clause.sentence or (terms and {"R2", "share", "F"} & set(kinds)):
            return []
        return models.called(self.shape) if self.shape else named

    @cached_property
    def step(self) -> list[Model]:
        """The models whose highest power is the one that the clause names, as in "adding a quadratic term"."""
        shapes, terms, _ = self._mentions
        powers = (shapes | terms) - {"linear"}
        return self.writeup.models.called(powers.pop()) if len(powers) == 1 else []

    @cached_property
    def is_plain(self) -> bool:
        """Whether a number that matches nothing can safely be called wrong."""
        opening, words = self.clause.opening, self.clause.words
        if not (wording.is_plain(opening) and self.clause.sentence.startswith(words)):
            return False
        return any(wording.mentions(opening)) and not self.writeup.looks_elsewhere

    def differs_from_subject(self, model: Model) -> bool:
        """Whether `model` is certainly not what the clause describes."""
        return model not in self.subject and (self.shape is None or bool(model.shapes))

    def candidates(self, report: Report) -> list[Test]:
        """The tests that have the value of the report's F or t, and its b, whatever their degrees of freedom."""
        models = self.writeup.models
        if f := report.get("F"):
            least, most = f.sizes
            return [test for test in (*models.f_tests, *models.squared_t_tests) if least <= abs(test.value) <= most]
        t, b = report.get("t"), report.get("b")
        if t is None:
            return []
        tests = models.t_tests
        if b and self.writeup.may_be_robust:
            holders = dict.fromkeys(test.model for test in tests if b.matches(test.b))
            tests = tests + [test for model in holders for test in model.sandwich_t_tests]
        return [test for test in tests if t.matches(test.value) and (b is None or b.matches(test.b))]
