"""Tell nbgrader about an assignment: its source folder, and its cells in the gradebook."""

from nbgrader.api import Gradebook, SourceCell
from nbgrader.preprocessors import SaveCells
from sqlalchemy import insert, select, update

from ..assignments import Assignment
from ..course.dates import naive_utc
from ..course.folder import QUIET
from ..errors import CourseError
from ..files import digest
from .book import Book
from .hand_marks import follow_points
from .standing import Place
from .tables import notebooks, registrations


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
            if not connection.execute(update(registrations).where(this).values(fingerprint=fingerprint)).rowcount:
                connection.execute(insert(registrations).values(assignment=name, fingerprint=fingerprint))
    assignment.write_source()


def promise_data(assignment: Assignment, book: Book) -> None:
    """Once work has been marked, other data would turn right answers into wrong ones, released or not."""
    now, this = assignment.data_digests(), registrations.c.assignment == assignment.name
    with book.engine.connect() as connection:
        then = connection.scalar(select(registrations.c.data).where(this)) or {}
    changed = sorted(name for name, was in then.items() if now.get(name) != was)
    if changed and any(each.result and each.result.verdicts for each in book.standings().values()):
        raise CourseError(
            f"{assignment.name} has been graded, and students' data would change: {', '.join(changed)}. They come from "
            "term_seed, the data cell and data/. Undo the change or, if that grading was only a trial, run "
            f"`curvework withdraw {assignment.name}`."
        )
    if now != then:
        with book.engine.begin() as connection:
            connection.execute(update(registrations).where(this).values(data=now))


def registered_code(book: Book) -> dict[Place, str]:
    saved = SourceCell.__table__
    query = select(notebooks.c.name, saved.c.name, saved.c.source).join_from(saved, notebooks)
    with book.engine.connect() as connection:
        rows = connection.execute(query.where(notebooks.c.assignment_id == book.id, saved.c.cell_type == "code"))
        return {(notebook, cell): source or "" for notebook, cell, source in rows}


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
