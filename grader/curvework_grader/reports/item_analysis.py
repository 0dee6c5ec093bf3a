"""How hard each question was, how well it told stronger students from weaker, and which mistakes were made."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ..marking.asides import without_asides
from ..marking.verdict import Verdict
from ..records.rubric import FULL, Rubric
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
    place: Place
    title: str
    max_points: float
    marked: int
    share: float | None  # of the points, earned on average. An estimate, while some answers wait
    discrimination: Discrimination
    outcomes: Counter[str]
    section: str | None


@dataclass(frozen=True)
class CommonMistake:
    question: str
    students: int
    out_of: int
    verb: str  # what they did, as in "12 of 30 missed this"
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
    blanks = [_blanks(standing) for standing in scored]
    summaries = []
    for place in dict.fromkeys(place for place in (*verdicts, *points) if place in points):
        pairs = [(marks[place], total) for marks, total in zip(earned, totals, strict=True) if place in marks]
        marked, weight = len(pairs), 1.0
        if place not in complete:
            # Blanks have their zeros from the start, so only the other marks say how those that wait will turn out.
            attempted = [place not in own for own in blanks]
            pairs = [
                (m[place], t) for m, t, tried in zip(earned, totals, attempted, strict=True) if tried and place in m
            ]
            weight = statistics.fmean(attempted)
        item, rest = [own for own, _ in pairs], [total - own * (place in complete) for own, total in pairs]
        found = verdicts.get(place, [])
        sections = Counter(verdict.section for verdict in found if verdict.section and not verdict.mistake)
        summaries.append(
            QuestionSummary(
                place, _title(place, found[0].title if found else place[1], points), points[place], marked,
                weight * statistics.fmean(item) / points[place] if item and points[place] else None,
                discrimination(item, rest), Counter(verdict.outcome for verdict in found if not verdict.mistake),
                max(sections, key=sections.__getitem__, default=None),
            )
        )  # fmt: skip
    return summaries


def hardest(questions: Sequence[QuestionSummary], students: int) -> list[QuestionSummary]:
    """The questions that are marked for everyone and lost points, the hardest first."""
    lost = (each for each in questions if each.marked == students and each.share is not None and each.share < 1 - 1e-9)
    return sorted(lost, key=lambda each: each.share or 0)


def common_mistakes(scored: Collection[Standing]) -> list[CommonMistake]:
    """Those that a key names. One that a marker has overruled with full marks is not counted."""
    made: dict[tuple[Place, str], list[Verdict]] = defaultdict(list)
    for standing in scored:
        for verdict in standing.result.verdicts if standing.result else ():
            mark = standing.marks.get(verdict.place) if verdict.mistake else None
            if verdict.mistake and mark and (mark.manual is None or mark.manual < mark.max_points):
                made[verdict.place, verdict.mistake].append(verdict)
    return [
        CommonMistake(
            found[0].title, len(found), len(scored), "got this feedback",
            statistics.mode(without_asides(each.message) for each in found), found[0].section,
        )
        for found in made.values()
    ]  # fmt: skip


def missed_items(question: QuestionSummary, rubric: Rubric, ticks: Sequence[Collection[str]]) -> list[CommonMistake]:
    """`ticks` are those of each answer that was marked by the rubric."""
    mistakes = []
    for item in (each for each in rubric.items if each.points):
        ticked = sum(item.id in met or (item.points > 0 and FULL in met) for met in ticks)
        students, verb = (len(ticks) - ticked, "missed this") if item.points > 0 else (ticked, "lost points for this")
        if students:
            mistakes.append(CommonMistake(question.title, students, len(ticks), verb, item.text, question.section))
    return mistakes


def _blanks(standing: Standing) -> set[Place]:
    marks, verdicts = standing.marks, standing.result.verdicts if standing.result else []
    unanswered = (each.place for each in verdicts if each.outcome == "unanswered" and each.place in marks)
    return {place for place in unanswered if marks[place].points == 0 and not marks[place].needs_a_look}


def _verdicts(scored: Collection[Standing]) -> dict[Place, list[Verdict]]:
    found = defaultdict(list)
    for standing in scored:
        for verdict in standing.result.verdicts if standing.result else ():
            found[verdict.place].append(verdict)
    return found


def _title(place: Place, title: str, points: Mapping[Place, float]) -> str:
    return title if len({notebook for notebook, _ in points}) == 1 else f"{place[0]}: {title}"
