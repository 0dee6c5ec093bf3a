"""Give a student another id, with all of their marks and files."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from nbgrader.api import Gradebook
from sqlalchemy import Connection, Engine, MetaData, delete, insert, select, update

from ..course.folder import Course
from ..files import digest
from ..records.book import open_gradebook, students, submissions
from ..records.tables import people, results
from .store import earlier_folder
from .tables import moves


@contextlib.contextmanager
def open_records(course: Course) -> Iterator[Gradebook]:
    """The gradebook, with the course locked and no change of id left half made."""
    with course.locked(), open_gradebook(course) as gradebook:
        finish_moves(course, gradebook.engine)
        yield gradebook


def can_merge(course: Course, connection: Connection, old: str, new: str) -> bool:
    """Not if both have handed in the same week: only a person can say which work counts."""
    query = select(submissions.c.assignment_id).where(submissions.c.student_id.in_([old, new]))
    graded = connection.scalars(query).all()
    return len(set(graded)) == len(graded) and not any(
        all(course.path("submitted", week, each).is_dir() for each in (old, new)) for week in course.assignments()
    )


def rename_students(connection: Connection, renamed: Mapping[str, str]) -> None:
    """The gradebook's half. Call `finish_moves` once it is committed."""
    if not renamed:
        return
    everything = MetaData()
    everything.reflect(connection)  # every table that names a student, whichever module made it
    tables = [table for table in everything.tables.values() if "student_id" in table.c]
    known = set(connection.scalars(select(students.c.id)))
    for old, new in renamed.items():
        if new not in known:
            connection.execute(insert(students).values(id=new))
            known.add(new)
        connection.execute(delete(people).filter_by(student_id=old))
        connection.execute(update(results).filter_by(student_id=old).values(feedback_fingerprint=""))
        for table in tables:
            change = update(table).prefix_with("OR REPLACE", dialect="sqlite")
            connection.execute(change.filter_by(student_id=old).values(student_id=new))
        connection.execute(delete(students).filter_by(id=old))
        connection.execute(insert(moves).values(old_id=old, new_id=new))


def finish_moves(course: Course, engine: Engine) -> None:
    """The folders' half. It can be repeated, so a command that was killed is finished by the next."""
    with engine.begin() as connection:
        weeks = course.assignments()
        for old, new in connection.execute(select(moves)).all():
            for week in weeks:
                for before, after in zip(_places(course, week, old), _places(course, week, new), strict=True):
                    _move(before, after)
                    if before.parent.name == old:
                        with contextlib.suppress(OSError):
                            before.parent.rmdir()
            connection.execute(delete(moves).filter_by(old_id=old))


def _places(course: Course, week: str, student: str) -> list[Path]:
    steps = [course.path(step, week, student) for step in ("submitted", "autograded", "feedback")]
    return [*steps, earlier_folder(course, week, student), course.cache / "runs" / week / digest(student)]


def _move(before: Path, after: Path) -> None:
    if before.is_dir() and after.is_dir():
        shutil.copytree(before, after, symlinks=True, dirs_exist_ok=True)
        shutil.rmtree(before)
    elif before.exists():
        after.parent.mkdir(parents=True, exist_ok=True)
        before.replace(after)
