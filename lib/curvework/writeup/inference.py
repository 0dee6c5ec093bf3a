"""Checks on a test: its degrees of freedom, its p, its standard error, and whether it is robust."""

from collections.abc import Iterator
from itertools import pairwise

from scipy import special

from . import apa_numbers, wording
from .clauses import Report
from .context import Context
from .findings import Slip, as_code
from .models import Test
from .reading import Statistic

_NORMAL = 1e9  # degrees of freedom at which t is z
_FEW_MORE_TERMS = 30


def check_test(report: Report, context: Context) -> Iterator[Slip]:
    statistic = report.get("F") or report.get("t")
    candidates = context.whole.candidates(report)
    true = _test_with_other_df(statistic, report, candidates, context) if statistic else None
    if statistic and true:
        right = true.written_as(statistic.kind)
        yield [statistic], f"Check the degrees of freedom: {as_code(true.model.name)} gives {right}."
    for test, p in pairwise(report.values()):
        if p.kind == "p" and test.kind in ("F", "t", "z") and not context.whole.has_another_p:
            yield from _check_p(test, p, candidates if test is statistic else [], context)
    yield from _check_ratio(report)
    if "F" not in report:
        yield from _check_robust(report, candidates, context)


def _test_with_other_df(typed: Statistic, report: Report, candidates: list[Test], context: Context) -> Test | None:
    """The test that `typed` certainly is, if its degrees of freedom are not that test's."""
    if not typed.df or not candidates or typed.unit > 0.011 or not typed.df[-1].is_integer():
        return None
    if typed.kind == "t" and (named := [test for test in candidates if test.model in context.subject]):
        return None if any(test.df == typed.df for test in named) else named[0]
    if any(test.df == typed.df for test in candidates):
        return None
    for test in candidates:
        # A larger model that we were not given has nearly the same tests, on slightly fewer degrees of freedom.
        fewer = test.df[-1] - typed.df[-1]
        if 0 < fewer <= _FEW_MORE_TERMS and context.whole.looks_elsewhere:
            continue
        # Two or three digits can agree by chance, so something else must point to the same test.
        r2, change, b = report.get("R2"), report.get("change"), report.get("b")
        if (
            (b and b.figures >= 2 and b.matches(test.b))
            or (r2 and r2.matches(test.model.r2))
            or (change and test.smaller and change.is_near(test.model.r2 - test.smaller.r2))
            or typed.df[::-1] == test.df
            or (
                (typed.figures >= 4 or test.model in context.subject + context.step)
                and not context.whole.looks_elsewhere
            )
        ):
            return test
    return None


def _p_value(kind: str, size: float, df: tuple[float, ...]) -> float:
    return float(special.fdtrc(df[0], df[1], size) if kind == "F" else 2 * special.stdtr(df[0], -size))


def _check_p(test: Statistic, p: Statistic, candidates: list[Test], context: Context) -> Iterator[Slip]:
    if "respectively" in context.clause.sentence or 0 in test.df:
        return
    # A p that is right for the real test is not a second slip when the degrees of freedom were mistyped.
    dfs = [test.df] * bool(test.df) + [candidate.df for candidate in candidates if test.df or test.figures >= 3]
    if test.kind == "z":
        dfs = [(_NORMAL,)]
    if not dfs:
        return
    shown = _p_value(test.kind, abs(test.value), dfs[0])
    if test.kind == "z" and context.whole.models.all:
        dfs.append((min(model.df for model in context.whole.models.all),))
    if context.whole.may_be_robust or not test.df:
        dfs.append((*dfs[0][:-1], _NORMAL))  # statsmodels takes a robust p from the normal curve by default
    least, most = test.sizes
    for df in dict.fromkeys(dfs):
        low, high = _p_value(test.kind, most, df), _p_value(test.kind, least, df)
        small_enough, large_enough = low <= p.value + p.slack, high >= p.value - p.slack
        fits = {"<": low <= p.value or p.matches(low) * (p.figures > 1), ">": high >= p.value}
        if fits.get(p.relation, small_enough and large_enough) or (p.value == 0 and high < 0.001):
            return
        if max(high, p.value) < 1e-15:  # R prints no p below 2.2e-16
            return
    yield [test, p], f"This *p* does not fit its *{test.kind}*, which gives *p* {apa_numbers.p_value(shown)}."


def _check_ratio(report: Report) -> Iterator[Slip]:
    b, se, t = report.get("b"), report.get("SE"), report.get("t") or report.get("z")
    if b and se and t and se.value > 0:
        # A whole unit of room, as any of the three may have been cut short.
        least = (abs(t.value) - t.unit) * (se.value - se.unit) if abs(t.value) > t.unit else 0
        most = (abs(t.value) + t.unit) * (se.value + se.unit)
        if not least - b.unit <= abs(b.value) <= most + b.unit:
            ratio = apa_numbers.statistic(b.value / se.value)
            yield [b, se, t], f"These do not agree: *{t.kind}* is *b* / *SE*, which here is about {ratio}."


def _check_robust(report: Report, candidates: list[Test], context: Context) -> Iterator[Slip]:
    b, t, clause = report.get("b"), report.get("t"), context.clause
    if not (b and t and candidates) or min(b.figures, t.figures) < 2 or any(test.robust for test in candidates):
        return
    if len(clause.reports) > 1 or wording.NOT_ALL_ROBUST.search(clause.sentence):
        return
    classical = candidates[0]
    if wording.CALLED_ROBUST.search(clause.words) and t.df in ((), classical.df):
        hc3 = next((test for test in classical.model.sandwich_t_tests if test.b == classical.b), None)
        if hc3 and abs(hc3.value) < 1e100:
            yield (
                [t],
                f"You call this robust, but it is the classical *t* of {as_code(classical.model.name)}. "
                f"With HC3 errors, {hc3.written_as('t')}.",
            )
