"""One assignment in nbgrader's gradebook. Its tables are read and written in bulk: its own API commits cell by cell."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from nbgrader import api
from sqlalchemy import Connection, Select, bindparam, delete, insert, select, update

from ..course.dates import naive_utc
from ..course.folder import Course
from ..marking.identity import Identities
from ..marking.verdict import Result
from .arrival import Arrival
from .conflicts import marks_in_conflict
from .credit import with_spare_copies
from .exceptions import Exceptions
from .lateness import Deadlines, Penalties
from .receipts import number_in_use
from .standing import NOT_GRADED, Grounds, Mark, Place, Standing, status_of
from .tables import (
    assignments,
    cells,
    comments,
    decisions,
    grades,
    notebooks,
    results,
    submissions,
    submitted_notebooks,
)

# "use-id" marks against that id, "use-file" chooses between copies, "handed-in" gives the time, in ISO 8601, and
# "accept" takes a draft, or work that came after the solution.
Decision = Literal["use-id", "use-file", "handed-in", "accept"]
Decisions = dict[tuple[str, str], dict[str, str]]  # by student, and by the digest of the work that was decided on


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

    @cached_property
    def deadlines(self) -> Deadlines:
        points = self.points
        with self.engine.connect() as connection:
            return Deadlines(self.course, connection, self.assignment, points)

    @property
    def exceptions(self) -> Exceptions:
        return self.deadlines.exceptions

    def identities(self) -> Identities:
        groups = {student: group.members for student, group in self.exceptions.groups.items()}
        return Identities(self.deadlines.people.aliases(), groups)

    @cached_property
    def decisions(self) -> Decisions:
        found: Decisions = {}
        with self.engine.connect() as connection:
            for row in connection.execute(select(decisions).where(decisions.c.assignment == self.assignment)):
                found.setdefault((row.student_id, row.submission_digest), {})[row.kind] = row.value
        return found

    @cached_property
    def in_conflict(self) -> set[str]:
        """The ids of the marks on which two markers differ."""
        with self.engine.connect() as connection:
            return marks_in_conflict(connection, self.assignment)

    def all_choices(self) -> dict[tuple[str, str], dict[str, str]]:
        return {work: self.choices(*work) for work in self.decisions}

    def choices(self, student: str, work: str) -> dict[str, str]:
        """The decisions that bear on how it is marked."""
        return {
            kind: value for kind, value in self.decisions.get((student, work), {}).items() if kind.startswith("use")
        }

    @cached_property
    def times_given(self) -> dict[str, tuple[str, str]]:
        """By student, the work whose time a TA gave, and that time."""
        return {who: (work, own["handed-in"]) for (who, work), own in self.decisions.items() if "handed-in" in own}

    def arrival(self, student: str, work: str) -> Arrival:
        """A TA's time outlasts a mended file, unless the folder has a time of its own."""
        own, (given_for, given) = self.deadlines.arrival(student), self.times_given.get(student, ("", ""))
        return Arrival(datetime.fromisoformat(given)) if given and (given_for == work or not own.written) else own

    def read_facts(self) -> None:
        """Afresh, and before any transaction, which could shut this reading out."""
        for name in ("deadlines", "decisions", "times_given", "in_conflict"):
            vars(self).pop(name, None)
            getattr(self, name)

    def standings(self) -> dict[str, Standing]:
        """Everyone in the class or with work here, as last graded. What goes out comes from `gate.final_standings`."""
        self.read_facts()
        with self.engine.connect() as connection:
            found = self.read(connection)
        exceptions, known = self.exceptions, self.deadlines.people.by_id
        named = {*exceptions.groups, *(exceptions.only or ())}  # with no roster, nothing else may know of them
        enrolled = {s for s in named | known.keys() if s not in known or known[s].enrolment != "left"}
        waiting = set(self.course.submitters(self.assignment))
        for student in {*filter(exceptions.is_set_for, enrolled), *waiting} - found.keys():
            absent = Standing(student, "missing", reason=exceptions.excuse(student), **self._exceptional(student))
            found[student] = absent.held(NOT_GRADED, awaits_grading=True) if student in waiting else absent
        return with_spare_copies(dict(sorted(found.items())), exceptions)

    def _exceptional(self, student: str) -> dict[str, Any]:
        """The part of a standing that does not depend on marks."""
        exceptions, attempt = self.exceptions, number_in_use(self.deadlines.histories.get(student, ()))
        return {
            "attempt": attempt,
            "max_score": exceptions.max_score,
            "excused": bool(exceptions.excuse(student)),
            "pays_for_lateness": self.penalties.apply,
            "bonus": exceptions.bonus,
            "own_bonus": exceptions.own_bonuses.get(student, 0.0),
            "remarks": exceptions.remarks(student, attempt),
            "own_remarks": exceptions.own_remarks(student),
            "group": exceptions.partners(student) if student in exceptions.groups else (),
        }

    def standing(self, student: str) -> Standing | None:
        """None if the gradebook has no submission of theirs."""
        with self.engine.connect() as connection:
            return self.read(connection, student).get(student)

    def read(self, connection: Connection, student: str | None = None) -> dict[str, Standing]:
        one = student is not None
        # Each is read as it is needed, since a large class's rows take as much memory as its standings.
        found: Iterator[Any] = (connection.execute(query, {"student": student}) for query in self._queries[one])
        place = {cell.id: (cell.notebook, cell.name) for cell in self.cells}
        points, worth = self.points, self.exceptions.worth  # these open the gradebook too, so they go first
        work = next(found).all()
        stored = {row.student_id: _parsed(row) for row in next(found)}
        marks: dict[str, dict[Place, Mark]] = defaultdict(dict)
        for who, cell_id, mark_id, *values in next(found):
            if cell_id in place:
                at = place[cell_id]
                values.append(worth.get(at, "ordinary"))
                marks[who][at] = Mark(mark_id, points[at], *values)
        notes: dict[str, dict[Place, str]] = defaultdict(dict)
        for who, cell_id, text in next(found):
            notes[who][place[cell_id]] = text
        return {
            row.student_id: self._standing(
                row, stored.get(row.student_id), marks.pop(row.student_id, {}), notes[row.student_id]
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

    def _standing(
        self, work: Any, stored: tuple[Result, Grounds] | None, marks: dict[Place, Mark], notes: dict[Place, str]
    ) -> Standing:
        student, marks = work.student_id, dict(sorted(marks.items()))
        result, grounds = stored or (None, Grounds())
        status, reason = status_of(marks, result, self.in_conflict)
        decided = self.decisions.get((student, result.submission_digest), {}) if result else {}
        arrival = self.arrival(student, result.submission_digest if result else "")
        if result is None and arrival == Arrival() and work.timestamp:  # all that is left of what nbgrader graded
            arrival = Arrival(work.timestamp.replace(tzinfo=UTC))
        lateness = self.deadlines.lateness(student, arrival, self.penalties.apply, "accept" in decided)
        if lateness.doubt and status != "held":
            status, reason = "held", lateness.doubt
        return Standing(
            student, status, reason=reason, handed_in=lateness.handed_in and naive_utc(lateness.handed_in),
            seconds_late=lateness.seconds, marks=marks, comments=notes, result=result,
            penalties={} if status == "held" else self.penalties.by_notebook(student, marks, lateness.seconds),
            grounds=grounds, acceptable=lateness.acceptable,
            awaits_grading=reason == NOT_GRADED, **self._exceptional(student),
        )  # fmt: skip

    def feedback_is_current(self, standing: Standing) -> bool:
        """Held work has no page. Of pages that stock nbgrader wrote, we know only that they exist."""
        folder = self.course.path("feedback", self.assignment, standing.student)
        if standing.is_spare or standing.make_up:  # its page is written for another member, or in another week
            return True
        if standing.status == "held":
            return not (standing.result and folder.exists())
        seal = standing.seal.encode() if standing.result else b""
        return all(_ends_with(folder / f"{name}.html", seal) for name in self._notebooks)

    def save_penalties(self, standings: Iterable[Standing]) -> None:
        """Copy times and penalties into nbgrader's columns, for its own export and formgrader."""
        standings = list(standings)
        times = {each.student: each.handed_in for each in standings if each.result}
        wanted = {(each.student, name): each.penalties.get(name) for each in standings for name in self._notebooks}
        query = (
            select(submitted_notebooks, submissions.c.student_id, submissions.c.timestamp, notebooks.c.name)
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
                if (when := times.get(row.student_id, row.timestamp)) != row.timestamp:
                    connection.execute(update(submissions).filter_by(id=row.assignment_id).values(timestamp=when))

    @cached_property
    def _notebooks(self) -> set[str]:
        return {cell.notebook for cell in self.cells}

    def decide(self, student: str, submission_digest: str, kind: Decision, value: str) -> None:
        self.decide_all(kind, {(student, submission_digest): value})

    def decide_all(self, kind: Decision, values: Mapping[tuple[str, str], str]) -> None:
        """By student, and by the digest of their work."""
        with self.engine.begin() as connection:
            for (student, work), value in values.items():
                key = {"assignment": self.assignment, "student_id": student, "kind": kind}
                connection.execute(delete(decisions).filter_by(**key))
                connection.execute(insert(decisions).values(**key, value=value, submission_digest=work))
        self.read_facts()


def _parsed(stored: Any) -> tuple[Result, Grounds]:
    return Result.model_validate_json(stored.result), Grounds.model_validate_json(stored.grounds or "{}")


def _ends_with(path: Path, ending: bytes) -> bool:
    try:
        with path.open("rb") as file:
            file.seek(-len(ending), os.SEEK_END)
            return file.read() == ending
    except OSError:
        return False
