"""The marks of a week, or of the term, in the form that was asked for."""

from pathlib import Path
from typing import Literal

from ..course.folder import Course
from ..errors import CourseError
from ..records.book import Book
from ..records.people import People
from ..reports.export import Term, read_term, term_csv, week_csv
from .marks import Export, canvas_csv, moodle_csv
from .rename import open_records
from .tables import history_of


def export_marks(
    course: Course,
    week: str | None,
    file_format: Literal["csv", "canvas", "moodle"],
    *,
    worksheet: Path | None = None,
    column: str | None = None,
    out_of: float | None = None,
) -> tuple[Export, Term | None]:
    """With no `week`, the term is returned too."""
    with open_records(course) as gradebook, gradebook.engine.connect() as connection:
        known, history = People.load(connection), history_of(connection, week or "")
        term = None if week else read_term(course, gradebook)
        weeks = term.weeks if term else {column or str(week): Book(course, gradebook, str(week)).standings()}
    if not weeks:
        raise CourseError("No week has any submissions yet. Run `curvework grade` first.")
    standings = next(iter(weeks.values()))
    if worksheet:
        participants = {row.account: s for s, rows in history.items() for row in rows if row.source == "moodle"}
        return moodle_csv(worksheet, standings, known, participants), None
    if file_format == "canvas":
        return canvas_csv(weeks, known, out_of), term
    names = {student: person.name for student, person in known.by_id.items()}
    content = term_csv(term, names) if term else week_csv(standings.values(), names)
    return Export(content, len(set().union(*weeks.values()))), term
