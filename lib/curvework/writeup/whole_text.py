"""What the text as a whole allows: other models, other kinds of p or of error, and so which tests a value may be."""

from dataclasses import dataclass
from functools import cached_property

from . import wording
from .clauses import Report
from .models import Models, Test


@dataclass
class WholeText:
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

    def candidates(self, report: Report) -> list[Test]:
        """The tests that have the value of the report's F or t, and its b, whatever their degrees of freedom."""
        if f := report.get("F"):
            least, most = f.sizes
            return [
                test
                for test in (*self.models.f_tests, *self.models.squared_t_tests)
                if least <= abs(test.value) <= most
            ]
        t, b = report.get("t"), report.get("b")
        if t is None:
            return []
        tests = self.models.t_tests
        if b and self.may_be_robust:
            holders = dict.fromkeys(test.model for test in tests if b.matches(test.b))
            tests = tests + [test for model in holders for test in model.sandwich_t_tests]
        return [test for test in tests if t.matches(test.value) and (b is None or b.matches(test.b))]
