"""Tell nbgrader about an assignment: its source folder, and its cells in the gradebook."""

from nbgrader.api import Gradebook
from nbgrader.preprocessors import SaveCells
from sqlalchemy import delete, insert, select

from ..assignments import Assignment
from ..course.dates import naive_utc
from ..course.folder import QUIET
from ..errors import CourseError
from ..files import digest
from .book import Book
from .hand_marks import follow_points
from .tables import registrations


def register(assignment: Assignment, gradebook: Gradebook) -> None:
    course, name = assignment.course, assignment.name
    week = course.week(name)
    entry = gradebook.update_or_create_assignment(
        name, **({"duedate": week.due and naive_utc(week.due)} if week else {})
    )
    cells = [(t.name, s.grade_id, s.role, s.cell_type, s.points, s.full) for t in assignment.templates for s in t.slots]
    fingerprint = digest(sorted(notebook.id for notebook in entry.notebooks), cells)
    stale = [notebook.name for notebook in entry.notebooks if notebook.name not in assignment.sources]
    changed = bool(stale) or len(entry.notebooks) != len(assignment.sources)
    if changed and entry.num_submissions:
        raise CourseError(f"{name} has been graded, and its notebooks have since been added or renamed. Undo that.")
    gradebook.db.commit()
    this = registrations.c.assignment == name
    with gradebook.engine.connect() as connection:
        registered = connection.scalar(select(registrations.c.fingerprint).where(this))
    if registered != fingerprint:
        for notebook in stale:
            gradebook.remove_notebook(notebook, name)
        _save_cells(assignment)
        gradebook.db.expire_all()
        fingerprint = digest(sorted(notebook.id for notebook in entry.notebooks), cells)
        gradebook.db.commit()
        follow_points(Book(course, gradebook, name))
        with gradebook.engine.begin() as connection:
            connection.execute(delete(registrations).where(this))
            connection.execute(insert(registrations).values(assignment=name, fingerprint=fingerprint))
    assignment.write_source()


def _save_cells(assignment: Assignment) -> None:
    for template in assignment.templates:
        names = {"notebook": template.name, "assignment": assignment.name, "db_url": assignment.course.directory.db_url}
        try:
            SaveCells(log=QUIET).preprocess(template.saved, {"nbgrader": names})
        except RuntimeError as error:
            raise CourseError(
                f"{assignment.name} has been graded, and nbgrader cells have since been added to or removed from "
                f"{template.name}. Undo that: their text and points may change, but not their ids."
            ) from error
