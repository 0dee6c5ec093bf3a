"""Work out what a clause is about."""

from dataclasses import dataclass
from functools import cached_property

from . import wording
from .clauses import Clause
from .models import ModelFacts
from .reading import OF_A_WHOLE_MODEL
from .whole_text import WholeText


@dataclass
class Context:
    clause: Clause
    whole: WholeText

    @cached_property
    def _mentions(self) -> wording.Mentions:
        return wording.mentions(self.clause.words)

    @cached_property
    def shape(self) -> str | None:
        return next(iter(self._mentions.models), None)

    @cached_property
    def subject(self) -> list[ModelFacts]:
        """The models that fit the one description in the clause. Empty when there is any doubt."""
        shapes, terms, names = self._mentions
        clause, models = self.clause, self.whole.models
        named = [model for model in models.all if model.name.lower() in names]
        if len(shapes) + len(named) != 1 or (terms and self.shape == "linear" and terms != shapes):
            return []
        kinds = [statistic.kind for statistic in clause.statistics]
        between = wording.mentions(clause.between)
        if any(kinds.count(kind) > 1 for kind in OF_A_WHOLE_MODEL) or between.models or between.terms:
            return []
        if wording.COMPARING.search(clause.words) or wording.ELSEWHERE.search(clause.sentence):
            return []
        if "respectively" in clause.sentence or (terms and any(kind in OF_A_WHOLE_MODEL for kind in kinds)):
            return []
        return models.called(self.shape) if self.shape else named

    @cached_property
    def step(self) -> list[ModelFacts]:
        """The models whose highest power is the one that the clause names, as in "adding a quadratic term"."""
        shapes, terms, _ = self._mentions
        powers = (shapes | terms) - {"linear"}
        return self.whole.models.called(powers.pop()) if len(powers) == 1 else []

    @cached_property
    def is_plain(self) -> bool:
        """Whether a number that matches nothing can safely be called wrong."""
        opening, words = self.clause.opening, self.clause.words
        if not (wording.is_plain(opening) and self.clause.sentence.startswith(words)):
            return False
        return any(wording.mentions(opening)) and not self.whole.looks_elsewhere

    def differs_from_subject(self, model: ModelFacts) -> bool:
        """Whether `model` is certainly not what the clause describes."""
        return model not in self.subject and (self.shape is None or bool(model.shapes))
