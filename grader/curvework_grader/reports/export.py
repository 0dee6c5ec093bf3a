"""Marks as a table, for one week or for the term."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from nbgrader.api import Gradebook

from ..course.folder import Course
from ..errors import CourseError
from ..records.book import Book
from ..records.gate import final_standings
from ..records.standing import Standing
from .spreadsheet import to_csv

COMMON = ("student_id", "status", "score", "max_score", "seconds_late", "late_penalty", "reason")
COLUMNS = (*COMMON, "notes", "excused", "name")


def week_csv(standings: Iterable[Standing], names: Mapping[str, str] | None = None) -> bytes:
    rows = (
        (
            *(s.student, s.status, s.score, s.max_score, s.seconds_late, s.penalty, s.reason, " ".join(s.notes)),
            *("yes" if s.excused else "", (names or {}).get(s.student, "")),
        )
        for s in standings
    )
    return to_csv([COLUMNS, *rows])


@dataclass(frozen=True)
class Term:
    weeks: dict[str, dict[str, Standing]]  # those for which somebody has handed in work
    not_due: set[tuple[str, str]]  # a week and a student who may still hand it in
    waiting: list[str]  # the other weeks


def read_term(course: Course, gradebook: Gradebook) -> Term:
    term, now = Term({}, set(), []), datetime.now(UTC)
    for name in course.assignments():
        book = Book(course, gradebook, name)
        standings = final_standings(book)
        if all(standing.status == "missing" for standing in standings.values()):
            term.waiting.append(name)
            continue
        if book.deadlines.strangers["excused"]:  # it may be meant for somebody whose total has a gap
            raise CourseError(book.deadlines.stranger_message("excused"))
        term.weeks[name] = standings
        for student in (s for s, standing in standings.items() if standing.status == "missing"):
            if (until := book.deadlines.of(student)) and now <= until:
                term.not_due.add((name, student))
    return term


def term_csv(term: Term, names: Mapping[str, str]) -> bytes:
    students = sorted({student for standings in term.weeks.values() for student in standings})
    rows = ([*_total(term, s), names.get(s, ""), *(_cell(term, week, s) for week in term.weeks)] for s in students)
    return to_csv([[*COMMON, "name", *term.weeks], *rows])


def _total(term: Term, student: str) -> list[object]:
    """A missing week counts as nothing once it is due. While any week is unsettled there is no total."""
    counted = {
        week: standing
        for week, standings in term.weeks.items()
        if (standing := standings.get(student)) and not standing.excused and (week, student) not in term.not_due
    }
    own = counted.values()
    statuses = {"held" if standing.awaits_grading else standing.status for standing in own}
    status = next((each for each in ("held", "needs-marking", "graded") if each in statuses), "missing")
    score = sum((standing.score or 0 for standing in own), 0.0) if status == "graded" else None
    late = None if any(s.seconds_late is None for s in own) else sum((s.seconds_late or 0 for s in own), 0.0)
    reason = " ".join(
        f"{week}: {s.status}{', and to be graded again' * s.awaits_grading}."
        for week, s in counted.items()
        if s.status != "graded"
    )
    return [student, status, score, sum(s.max_score for s in own), late, sum(s.penalty for s in own), reason]


def _cell(term: Term, week: str, student: str) -> object:
    standing = term.weeks[week].get(student)
    if standing is None:
        return "left"
    if standing.excused:
        return "excused"
    if (week, student) in term.not_due:
        return "not-due"
    return standing.score if standing.status == "graded" else standing.status
