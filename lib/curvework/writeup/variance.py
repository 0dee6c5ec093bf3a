"""Checks on variance explained: R², its F, and the change in R²."""

import math
from collections.abc import Iterator

from . import apa_numbers
from .clauses import Report
from .context import Context
from .findings import Slip, as_code
from .models import ModelFacts, Models
from .reading import OF_A_WHOLE_MODEL, Statistic


def check_variance(context: Context) -> Iterator[Slip]:
    if borrowed := _borrowed(context):
        yield borrowed
        return
    for report in context.clause.reports:
        if "change" in report:
            yield from _check_change(report, context)
        elif "R2" in report or "share" in report:
            yield from _check_r2(report, context)


def _summary(model: ModelFacts, models: Models) -> str:
    parts = [
        f"*R*² = {apa_numbers.proportion(model.r2)}",
        *(test.written_as("F") for test in models.overall(model)[:1]),
    ]
    return f"{as_code(model.name)} has {', '.join(parts)}"


def _is_from(statistic: Statistic, model: ModelFacts, models: Models) -> bool:
    if statistic.kind == "F":
        return any(statistic.matches(test.value) and statistic.df in ((), test.df) for test in models.overall(model))
    return statistic.kind in ("R2", "share") and any(map(statistic.matches, (model.r2, model.adjusted_r2)))


def _could_describe(statistic: Statistic, model: ModelFacts, context: Context) -> bool:
    models = context.whole.models
    if _is_from(statistic, model, models):
        return True
    if statistic.kind == "F":
        tests = context.whole.candidates({"F": statistic})
        return any(model in (test.model, test.smaller) and statistic.df in ((), test.df) for test in tests)
    changes = [larger.r2 - smaller.r2 for smaller, larger in models.nested if model in (smaller, larger)]
    return any(map(statistic.is_near, (model.r2, model.adjusted_r2, 1 - model.r2, *changes)))


def _borrowed(context: Context) -> Slip | None:
    """A clause about one model that quotes the R² or F of another."""
    statistics = [statistic for statistic in context.clause.statistics if statistic.kind in OF_A_WHOLE_MODEL]
    if not statistics or not context.subject:
        return None
    foreign = [s for s in statistics if not any(_could_describe(s, model, context) for model in context.subject)]
    if not foreign:
        return None
    models = context.whole.models
    others = [model for model in models.all if context.differs_from_subject(model)]
    taken = {model: [s for s in foreign if _is_from(s, model, models)] for model in others}
    source = max(taken, key=lambda model: len(taken[model]), default=None)
    if source is None or not taken[source]:
        return None
    if context.whole.looks_elsewhere and max(statistic.figures for statistic in taken[source]) < 3:
        return None
    what = " and ".join(dict.fromkeys("*F*" if statistic.kind == "F" else "*R*²" for statistic in taken[source]))
    return taken[source], (
        f"You quote the {what} of {as_code(source.name)}, but the sentence is about another model: "
        f"{_summary(context.subject[0], models)}."
    )


def _check_r2(report: Report, context: Context) -> Iterator[Slip]:
    r2, f = report.get("R2") or report["share"], report.get("F")
    models = context.whole.models
    by_f = [model for model in models.all if f and f.df and f.figures >= 3 and _is_from(f, model, models)]
    if by_f or (not f and context.subject and context.is_plain):
        described = by_f or context.subject
        if r2.value <= 1 and not any(_could_describe(r2, model, context) for model in described):
            yield [r2], f"Check this *R*²: {_summary(described[0], models)}."
    elif f and not context.whole.may_be_robust and not context.whole.candidates({"F": f}):
        for model in models.all:
            # The F follows from R² and its degrees of freedom, so it is wrong even if this is some other model.
            if r2.matches(model.r2) and any(test.df == f.df for test in models.overall(model)[:1]):
                least, most = (share / max(1 - share, 1e-300) * f.df[1] / f.df[0] for share in r2.sizes)
                adjusted = "adj" in context.clause.words
                if not (adjusted or least - f.unit <= f.value <= most + f.unit or context.whole.looks_elsewhere):
                    yield [f], f"Check this *F*: {_summary(model, models)}."
                return


def _check_change(report: Report, context: Context) -> Iterator[Slip]:
    change, f = report["change"], report.get("F")
    if f:
        tests = [test for test in context.whole.candidates(report) if math.isnan(test.b)]
        tests = [test for test in tests if test.df == f.df or (f.figures >= 3 and test.model in context.step)]
        if any(test.smaller is None for test in tests) or (context.whole.looks_elsewhere and f.figures < 3):
            return
        pairs = [(test.smaller, test.model) for test in tests if test.smaller]
    else:
        pairs = [pair for pair in context.whole.models.nested if pair[1] in context.step and context.is_plain]
        pairs.sort(key=lambda pair: -pair[0].rank)
    if pairs and not any(_is_change(change, *pair) for pair in pairs):
        smaller, larger = pairs[0]
        exact = apa_numbers.proportion(larger.r2 - smaller.r2)
        yield [change], f"From {as_code(smaller.name)} to {as_code(larger.name)}, Δ*R*² = {exact}. Check your value."


def _is_change(change: Statistic, smaller: ModelFacts, larger: ModelFacts) -> bool:
    places = round(-math.log10(change.unit))
    return any(
        change.matches(after - before) or any(change.matches(round(after, n) - round(before, n)) for n in (places, 3))
        for before, after in [(smaller.r2, larger.r2), (smaller.adjusted_r2, larger.adjusted_r2)]
    )
