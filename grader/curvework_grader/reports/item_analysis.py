"""How hard each question was, how well it told stronger students from weaker, and which mistakes were made."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ..marking.verdict import Verdict
from ..records.standing import Place, Standing

FEWEST = 10  # students, below which a correlation says next to nothing
Z_95 = statistics.NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Discrimination:
    r: float | None
    interval: tuple[float, float] = (-1.0, 1.0)
    why_not: str = ""


@dataclass(frozen=True)
class QuestionSummary:
    title: str
    max_points: float
    marked: int
    share: float | None  # of the points, earned on average
    discrimination: Discrimination
    outcomes: Counter[str]
    section: str | None


@dataclass(frozen=True)
class CommonMistake:
    name: str
    question: str
    students: int
    message: str
    section: str | None


def discrimination(item: Sequence[float], rest: Sequence[float]) -> Discrimination:
    """Pearson's r, with Fisher's interval: tanh(atanh r ± 1.96 / √(n − 3))."""
    if len(item) < FEWEST:
        return Discrimination(None, why_not=f"Too few marks: it needs {FEWEST}")
    # Rounded, since sums of the same marks in another order can differ in their last digit.
    if len({round(points, 9) for points in item}) == 1:
        return Discrimination(None, why_not="Undefined: every mark is the same")
    if len({round(points, 9) for points in rest}) == 1:
        return Discrimination(None, why_not="Undefined: the other marks do not vary")
    r = min(max(statistics.correlation(item, rest), -1.0), 1.0)
    if abs(r) == 1:
        return Discrimination(r, (r, r))
    centre, half = math.atanh(r), Z_95 / math.sqrt(len(item) - 3)
    return Discrimination(r, (math.tanh(centre - half), math.tanh(centre + half)))


def summarise_questions(scored: Collection[Standing], points: Mapping[Place, float]) -> list[QuestionSummary]:
    """In the notebook's order. The rest of a score leaves out any question that is not yet marked for everyone."""
    verdicts = _verdicts(scored)
    earned = [{p: m.points for p, m in s.marks.items() if m.points is not None and not m.needs_a_look} for s in scored]
    complete = {place for place in points if all(place in marks for marks in earned)}
    totals = [sum(marks[place] for place in complete) for marks in earned]
    summaries = []
    for place in dict.fromkeys(place for place in (*verdicts, *points) if place in points):
        pairs = [(marks[place], total) for marks, total in zip(earned, totals, strict=True) if place in marks]
        item, rest = [own for own, _ in pairs], [total - own * (place in complete) for own, total in pairs]
        found = verdicts.get(place, [])
        sections = Counter(verdict.section for verdict in found if verdict.section and not verdict.mistake)
        summaries.append(
            QuestionSummary(
                _title(place, found[0].title if found else place[1], points), points[place], len(item),
                statistics.fmean(item) / points[place] if item and points[place] else None,
                discrimination(item, rest), Counter(verdict.outcome for verdict in found if not verdict.mistake),
                max(sections, key=sections.__getitem__, default=None),
            )
        )  # fmt: skip
    return summaries


def common_mistakes(scored: Collection[Standing]) -> list[CommonMistake]:
    """The commonest first. One that a marker has overruled with full marks is not counted."""
    made: dict[tuple[Place, str], list[Verdict]] = defaultdict(list)
    for standing in scored:
        for verdict in standing.result.verdicts if standing.result else ():
            mark = standing.marks.get(verdict.place) if verdict.mistake else None
            if verdict.mistake and mark and (mark.manual is None or mark.manual < mark.max_points):
                made[verdict.place, verdict.mistake].append(verdict)
    mistakes = (
        CommonMistake(name, found[0].title, len(found), statistics.mode(v.message for v in found), found[0].section)
        for (_, name), found in made.items()
    )
    return sorted(mistakes, key=lambda mistake: -mistake.students)


def _verdicts(scored: Collection[Standing]) -> dict[Place, list[Verdict]]:
    found = defaultdict(list)
    for standing in scored:
        for verdict in standing.result.verdicts if standing.result else ():
            found[verdict.place].append(verdict)
    return found


def _title(place: Place, title: str, points: Mapping[Place, float]) -> str:
    return title if len({notebook for notebook, _ in points}) == 1 else f"{place[0]}: {title}"
