"""One assignment in nbgrader's gradebook. Its tables are read and written in bulk: its own API commits cell by cell."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal

from nbgrader import api
from sqlalchemy import Connection, Select, bindparam, delete, insert, select, update

from ..course.folder import Course
from ..marking.verdict import Result
from .lateness import Penalties, deadline, seconds_late
from .standing import NOT_GRADED, Mark, Place, Standing, status_of
from .tables import create_tables, decisions, people, results

# "use-id" marks against that id, "use-file" chooses between copies, "handed-in" gives the time, in ISO 8601.
Decision = Literal["use-id", "use-file", "handed-in"]

assignments, notebooks, cells = (each.__table__ for each in (api.Assignment, api.Notebook, api.BaseCell))
students, grades, comments = (each.__table__ for each in (api.Student, api.Grade, api.Comment))
submissions, submitted_notebooks = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__


@contextlib.contextmanager
def open_gradebook(course: Course) -> Iterator[api.Gradebook]:
    with course.gradebook() as gradebook:
        create_tables(gradebook.engine)
        yield gradebook


class Book:
    def __init__(self, course: Course, gradebook: api.Gradebook, assignment: str) -> None:
        self.course = course
        self.gradebook = gradebook
        self.assignment = assignment
        self.engine = gradebook.engine
        self.penalties = Penalties(course, gradebook, assignment)
        with self.engine.connect() as connection:
            found = connection.execute(select(assignments).where(assignments.c.name == assignment)).first()
        self.id: str | None = found.id if found else None  # None until the assignment is built or graded
        self._due = found.duedate if found else None
        self._open: Connection | None = None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Connection]:
        """One that is opened inside another joins it."""
        if self._open is not None:
            yield self._open
            return
        with self.engine.begin() as self._open:
            try:
                yield self._open
            finally:
                self._open = None

    @cached_property
    def cells(self) -> list[Any]:
        """Each cell's id, name and type, with its notebook's id and name, and its points if it has any."""
        graded, tasks = api.GradeCell.__table__, api.TaskCell.__table__
        query = (
            select(cells, notebooks.c.name.label("notebook"), graded.c.max_score, tasks.c.max_score.label("task_score"))
            .select_from(cells.join(notebooks).outerjoin(graded).outerjoin(tasks))
            .where(notebooks.c.assignment_id == self.id)
        )
        with self.engine.connect() as connection:
            return list(connection.execute(query))

    @cached_property
    def points(self) -> dict[Place, float]:
        graded = (cell for cell in self.cells if cell.type != "SolutionCell")
        return {(cell.notebook, cell.name): cell.max_score or cell.task_score or 0.0 for cell in graded}

    def standings(self) -> dict[str, Standing]:
        """Everyone who is in the gradebook or has handed something in, in order of id."""
        with self.engine.connect() as connection:
            found = self.read(connection)
            enrolled = set(connection.scalars(select(students.c.id)))
            enrolled -= set(connection.scalars(select(people.c.student_id).filter_by(enrolment="left")))
        waiting = set(self.course.submitters(self.assignment))
        most = sum(self.points.values())
        for student in (enrolled | waiting) - found.keys():
            excused = self._excused(student)
            if student in waiting:
                found[student] = Standing(student, "held", most, NOT_GRADED, excused)
            else:
                found[student] = Standing(student, "missing", most, "Excused." if excused else "", excused)
        return dict(sorted(found.items()))

    def standing(self, student: str) -> Standing | None:
        """None if the gradebook has no submission of theirs."""
        with self.engine.connect() as connection:
            return self.read(connection, student).get(student)

    def read(self, connection: Connection, student: str | None = None) -> dict[str, Standing]:
        one = student is not None
        found: list[Any] = [connection.execute(query, {"student": student}).all() for query in self._queries[one]]
        work, ours, marked, commented = found
        place = {cell.id: (cell.notebook, cell.name) for cell in self.cells}
        stored = {row.student_id: row for row in ours}
        marks: dict[str, dict[Place, Mark]] = defaultdict(dict)
        for who, cell_id, mark_id, *values in marked:
            if cell_id in place:
                marks[who][place[cell_id]] = Mark(mark_id, self.points[place[cell_id]], *values)
        notes: dict[str, dict[Place, str]] = defaultdict(dict)
        for who, cell_id, text in commented:
            notes[who][place[cell_id]] = text
        return {
            row.student_id: self._standing(
                row, stored.get(row.student_id), marks[row.student_id], notes[row.student_id]
            )
            for row in work
        }

    @cached_property
    def _queries(self) -> dict[bool, list[Select[Any]]]:
        """For the class and for one student. Building a query takes longer than running it."""
        who, ours = submissions.c.student_id, submissions.c.assignment_id == self.id
        values = (grades.c.auto_score, grades.c.manual_score, grades.c.extra_credit, grades.c.needs_manual_grade)
        # nbgrader's tables have no index from a student to their marks, but naming the cells supplies one.
        by_notebook = submissions.join(submitted_notebooks).join(
            cells, cells.c.notebook_id == submitted_notebooks.c.notebook_id
        )
        known = submitted_notebooks.c.notebook_id.in_({cell.notebook_id for cell in self.cells})

        def rows_of(table: Any) -> Any:
            return by_notebook.join(
                table, (table.c.notebook_id == submitted_notebooks.c.id) & (table.c.cell_id == cells.c.id)
            )

        queries: list[tuple[Select[Any], Any]] = [
            (select(submissions).where(ours), who),
            (select(results).where(results.c.assignment == self.assignment), results.c.student_id),
            (select(who, cells.c.id, grades.c.id, *values).select_from(rows_of(grades)).where(ours, known), who),
            (
                select(who, cells.c.id, comments.c.manual_comment)
                .select_from(rows_of(comments))
                .where(ours, known, comments.c.manual_comment != ""),
                who,
            ),
        ]
        return {
            False: [q for q, _ in queries],
            True: [q.where(column == bindparam("student")) for q, column in queries],
        }

    def _standing(self, work: Any, stored: Any, marks: dict[Place, Mark], notes: dict[Place, str]) -> Standing:
        student, marks = work.student_id, dict(sorted(marks.items()))
        result = Result.model_validate_json(stored.result) if stored else None
        status, reason = status_of(marks, result, bool(stored and stored.pending))
        until = deadline(self.course.week(self.assignment), student, self._due, work.extension)
        late = seconds_late(work.timestamp, until)
        penalties = {}
        for notebook in {notebook for notebook, _ in marks} if late and status != "held" else ():
            own = [mark for (name, _), mark in marks.items() if name == notebook]
            earned, most = sum(mark.points or 0 for mark in own), sum(mark.max_points for mark in own)
            penalties[notebook] = self.penalties.of(student, notebook, earned, most, late)
        return Standing(
            student, status, sum(self.points.values()), reason, self._excused(student), work.timestamp,
            None if result and result.late_by_unknown_time else late, dict(sorted(penalties.items())), marks, notes,
            result, stored.fingerprint if stored and not stored.pending else "",
            stored.feedback_fingerprint if stored else "",
        )  # fmt: skip

    def _excused(self, student: str) -> bool:
        week = self.course.week(self.assignment)
        return bool(week and week.excuses(student))

    def feedback_is_current(self, standing: Standing) -> bool:
        """Held work has no page. Of pages that stock nbgrader wrote, we know only that they exist."""
        folder = self.course.path("feedback", self.assignment, standing.student)
        written = standing.status == "held" or all((folder / f"{name}.html").is_file() for name in self._notebooks)
        return written and (standing.result is None or standing.feedback_fingerprint == standing.shown_fingerprint)

    def aliases(self) -> dict[str, set[str]]:
        """The other names by which a student might identify themselves."""
        with self.engine.connect() as connection:
            names = (students.c.email, students.c.lms_user_id, people.c.login, people.c.number)
            rows = connection.execute(
                select(students.c.id, *names).outerjoin(people, people.c.student_id == students.c.id)
            )
            return {
                who: set(filter(None, (email, (email or "").partition("@")[0], *rest))) for who, email, *rest in rows
            }

    def save_penalties(self, standings: Iterable[Standing]) -> None:
        """Copy penalties into nbgrader's column, for its own export and formgrader."""
        wanted = {(each.student, name): each.penalties.get(name) for each in standings for name in self._notebooks}
        query = (
            select(submitted_notebooks, submissions.c.student_id, notebooks.c.name)
            .select_from(
                submitted_notebooks.join(submissions).join(
                    notebooks, submitted_notebooks.c.notebook_id == notebooks.c.id
                )
            )
            .where(submissions.c.assignment_id == self.id)
        )
        if len(who := {student for student, _ in wanted}) == 1:
            query = query.where(submissions.c.student_id.in_(who))
        with self.engine.begin() as connection:
            for row in connection.execute(query).all():
                penalty = wanted.get((row.student_id, row.name), row.late_submission_penalty) or None
                if penalty != row.late_submission_penalty:
                    this = submitted_notebooks.c.id == row.id
                    connection.execute(update(submitted_notebooks).where(this).values(late_submission_penalty=penalty))

    @cached_property
    def _notebooks(self) -> set[str]:
        return {cell.notebook for cell in self.cells}

    def decisions(self) -> dict[tuple[str, str], dict[str, str]]:
        """By student, and by the digest of the submission that was decided on."""
        found: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        with self.engine.connect() as connection:
            for row in connection.execute(select(decisions).where(decisions.c.assignment == self.assignment)):
                found[row.student_id, row.submission_digest][row.kind] = row.value
        return dict(found)

    def decide(self, student: str, submission_digest: str, kind: Decision, value: str) -> None:
        """Takes effect at the next grading."""
        key = {"assignment": self.assignment, "student_id": student, "kind": kind}
        with self.engine.begin() as connection:
            connection.execute(delete(decisions).filter_by(**key))
            connection.execute(insert(decisions).values(**key, value=value, submission_digest=submission_digest))
