"""Run every check over a write-up."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

import numpy as np

from ..answers.kinds.model import ModelAnswer
from ..answers.plain import Plain
from .clauses import read_clauses, simplified
from .context import Context
from .findings import Finding, Findings, Slip
from .inference import check_test
from .models import ModelFacts, Models
from .reading import span, without_markup
from .variance import check_variance
from .whole_text import WholeText

MOST_MODELS = 16
MOST_STATISTICS = 300
LONGEST_SENTENCE = 2_000


def check_writeup(text: str, models: Mapping[str, object]) -> Findings:
    """List the slips in the statistics that `text` reports about `models`, which maps names to fitted models.

    It is silent about whatever it cannot read or cannot be sure of, so an empty list is not proof of a right answer.
    """
    if not isinstance(models, Mapping):
        raise TypeError('Give the models with their names, as in check_writeup(text, {"quadratic": quadratic}).')
    if not isinstance(text, str):  # an answer that is still a placeholder
        return Findings()
    with np.errstate(all="ignore"):
        slips = sorted(_slips(without_markup(text), models), key=lambda slip: span(slip[0])[0])
    return Findings(Finding(text[slice(*span(statistics))], message) for statistics, message in slips)


def _slips(plain: str, models: Mapping[str, object]) -> Iterator[Slip]:
    whole, seen = None, 0
    for clause in read_clauses(plain):
        seen += len(clause.statistics)
        if seen > MOST_STATISTICS:
            return
        if len(clause.sentence) <= LONGEST_SENTENCE:
            whole = whole or WholeText(simplified(plain), _usable(models))
            context = Context(clause, whole)
            yield from check_variance(context)
            for report in clause.reports:
                yield from check_test(report, context)


def _usable(models: Mapping[str, object]) -> Models:
    usable = []
    for name, answer in islice(models.items(), MOST_MODELS):
        if not isinstance(answer, Plain):
            from ..answers.capture import capture  # it loads pandas, which the grader's main process does without

            answer = capture(answer)
        if isinstance(answer, ModelAnswer):
            with suppress(ValueError):
                usable.append(ModelFacts(str(name)[:60], answer))
    return Models(usable)
