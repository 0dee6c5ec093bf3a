"""Grade a class: read, run, mark, record and report each submission whose marks could have changed."""

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field

from sqlalchemy.exc import SQLAlchemyError

from ..assignment import Assignment
from ..course.folder import Course
from ..errors import CourseError, Hold
from ..files import digest, files_under, read_folder
from ..mark.identity import IdCheck, Identities
from ..mark.verdict import Result
from ..read.submission import Submission
from ..record.book import Book, open_gradebook
from ..record.register import register
from ..record.runs import RunStore, environment
from ..record.save import begin_regrading
from ..record.standing import Standing
from ..run.confine import GRADER
from ..run.executors import Workers
from ..run.job import Job, Run
from ..run.supervise import engine_hold, run_job
from ..source.released import check_unchanged
from .control import check_control, model_submission
from .deliver import deliver, feedback_is_current, withdraw
from .entry import Entry, load_entry
from .examine import Examined, examine, job_for, read

NO_TIME = "The LMS says that it is late, but not by how much. Give the time in `curvework mark`."
CONTROL = "\0control"  # no student's folder can have this name


@dataclass
class Summary:
    standings: dict[str, Standing] = field(default_factory=dict)
    ran: int = 0
    from_stored_runs: int = 0
    unchanged: int = 0
    not_run: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def grade(
    course: Course,
    name: str,
    workers: Workers | None,
    *,
    force: bool = False,
    confined: bool = True,
    only: Collection[str] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """With no `workers`, no student code runs: stored runs are marked again, and the rest is listed in `not_run`."""
    assignment = Assignment.load(course, name)
    if assignment.week:
        check_unchanged(course.folder, assignment.week)
    with course.locked(), open_gradebook(course) as gradebook:
        register(assignment, gradebook)
        grading = _Grading(assignment, Book(course, gradebook, name), workers, force, confined)
        return grading.run(only, progress)


@functools.cache
def _grader_fingerprint() -> str:
    own = (path for name, path in files_under(GRADER).items() if not name.startswith("bundled/"))
    return digest(*(path.read_bytes() for path in own))


class _Grading:
    def __init__(
        self, assignment: Assignment, book: Book, workers: Workers | None, force: bool, confined: bool
    ) -> None:
        self.assignment, self.book, self.workers, self.force, self.confined = assignment, book, workers, force, confined
        self.summary = Summary()
        self.runs = RunStore(assignment.course.cache / "runs" / assignment.name)
        self.decisions = book.decisions()
        self.submitters = assignment.course.submitters(assignment.name)
        self.identities = Identities({student: set() for student in self.submitters} | book.aliases())
        self.awaiting_ids: list[str] = []  # whose id is not their own: the rest of the class must be seen first
        key = (
            {n: data for n, data in read_folder(assignment.week.folder).items() if n.endswith(".py")}
            if assignment.week
            else {}
        )
        slots = [
            (t.name, [(s.id, s.grade_id, s.role, s.points, s.full) for s in t.slots]) for t in assignment.templates
        ]
        editable = assignment.course.config.Autograde.get("exclude_overwriting", {})
        self.inputs = digest(
            _grader_fingerprint(), environment(), key, slots, assignment.files, assignment.limits, editable,
            book.penalties.apply, assignment.course.directory.ignore,
        )  # fmt: skip

    def run(self, only: Collection[str] | None, progress: Callable[[int, int], None]) -> Summary:
        before = self.book.standings()
        chosen = [student for student in self.submitters if only is None or student in only]
        stale = [student for student in chosen if self.force or not self._marks_are_current(before[student])]
        todo = stale + sorted(
            s for s in set(chosen) - set(stale) if not feedback_is_current(self.assignment, before[s])
        )
        if self.workers and stale:
            self._run_control()
        begin_regrading(self.book, stale)
        waiting = set(todo)
        ids = {s: each.result.typed_id for s, each in before.items() if each.result and each.result.typed_id}
        unchanged_ids = {student: typed for student, typed in ids.items() if student not in waiting}
        for student, typed in unchanged_ids.items():
            self.identities.saw(student, typed)
        self.summary.unchanged = len(chosen) - len(todo)
        self._work_through(todo, progress)
        for student, typed in unchanged_ids.items():
            result = before[student].result
            if result and self.identities.check(student, typed).flag != result.id_flag:
                self.awaiting_ids.append(student)
        for student in list(self.awaiting_ids):
            self._start(student, ids_known=True)
        self.summary.standings = self.book.standings()
        self.book.save_penalties(self.summary.standings.values())
        return self.summary

    def _entry(self, student: str) -> Entry:
        return load_entry(self.assignment, student, self.decisions)

    def _fingerprint(self, entry: Entry) -> str:
        return digest(self.inputs, entry.digest, entry.decided, str(entry.problem))

    def _marks_are_current(self, standing: Standing) -> bool:
        if standing.result is None or standing.fingerprint != self._fingerprint(self._entry(standing.student)):
            return False
        # Stock nbgrader may have written over our marks since.
        ours = {verdict.place: verdict.points for verdict in standing.result.verdicts}
        return all(mark.auto == ours.get(place) for place, mark in standing.marks.items())

    def _run_control(self) -> None:
        assert self.workers
        if self.assignment.week:
            return  # `build` proves our own weeks
        job = job_for(self.assignment, model_submission(self.assignment), self.confined, draw=False)
        try:
            run = self.runs.load(CONTROL, job) or self.workers.executor.submit(run_job, job).result()
        except Exception as error:
            raise CourseError(f"The source notebook could not be run, so nothing was recorded. {error}") from error
        self.summary.warnings += filter(None, [check_control(self.assignment, run)])
        self.runs.save(CONTROL, job, run)

    def _work_through(self, students: Iterable[str], progress: Callable[[int, int], None]) -> None:
        """Only a few submissions are in memory at once, however large the class."""
        queue = deque(students)
        total, room = len(queue), 2 * self.workers.count + 1 if self.workers else 1
        running: dict[Future[Run], tuple[Entry, Submission, Job]] = {}
        while queue or running:
            progress(total - len(queue) - len(running), total)
            if queue and len(running) < room:
                running |= self._start(queue.popleft())
                continue
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                entry, submission, job = running.pop(future)
                with self._holding(entry):
                    run = future.result()
                    self.runs.save(entry.student, job, run)
                    self.summary.ran += 1
                    self._finish(entry, submission, run, ids_known=False)
        progress(total, total)

    def _start(self, student: str, ids_known: bool = False) -> dict[Future[Run], tuple[Entry, Submission, Job]]:
        entry = self._entry(student)
        with self._holding(entry):
            if entry.problem:
                raise entry.problem
            if entry.late_by_unknown_time and self.book.penalties.apply:
                raise Hold(NO_TIME)
            submission = read(self.assignment, entry.files, entry.decided)
            job = job_for(self.assignment, submission, self.confined)
            if run := None if self.force and not ids_known else self.runs.load(student, job):
                self.summary.from_stored_runs += not ids_known
                self._finish(entry, submission, run, ids_known)
            elif self.workers and not ids_known:
                return {self.workers.executor.submit(run_job, job): (entry, submission, job)}
            else:
                self.summary.not_run.append(student)
        return {}

    def _finish(self, entry: Entry, submission: Submission, run: Run, ids_known: bool) -> None:
        examined = examine(self.assignment, submission, run)
        check = IdCheck()
        if examined.typed_id:
            self.identities.saw(entry.student, examined.typed_id)
            if not ids_known and not self.identities.is_own(entry.student, examined.typed_id):
                self.awaiting_ids.append(entry.student)
                return
            check = self._id_check(entry, examined.typed_id)
        held = f"{check.flag} Settle it in `curvework mark`." if check.holds else None
        self._deliver(
            entry, Examined([], [], examined.notes, examined.typed_id) if held else examined, held, check.flag
        )

    def _id_check(self, entry: Entry, typed: str) -> IdCheck:
        check = self.identities.check(entry.student, typed)
        return IdCheck(check.flag, check.holds and "use-id" not in entry.decided)

    def _deliver(self, entry: Entry, found: Examined, held: str | None, flag: str | None, again: bool = False) -> None:
        result = Result(
            submission_digest=entry.digest, held=held, verdicts=found.verdicts, notes=found.notes,
            typed_id=found.typed_id, id_flag=flag, late_by_unknown_time=entry.late_by_unknown_time,
        )  # fmt: skip
        fingerprint = "" if again else self._fingerprint(entry)
        deliver(
            self.assignment,
            self.book,
            entry.student,
            result,
            fingerprint,
            entry.handed_in,
            found.notebooks,
            entry.files,
        )

    @contextlib.contextmanager
    def _holding(self, entry: Entry) -> Iterator[None]:
        """Whatever goes wrong with one submission holds that one, and the class goes on."""
        try:
            try:
                yield
            except Hold as hold:
                if hold.passing:
                    self.runs.forget(entry.student)
                self._deliver(entry, Examined([], [], [], None), str(hold), None, again=hold.passing)
        except Exception as error:
            cause = error.orig if isinstance(error, SQLAlchemyError) and hasattr(error, "orig") else error
            reason = str(
                engine_hold(f"{type(cause).__name__}: {cause}".partition("\n")[0].encode(errors="replace").decode())
            )
            withdraw(
                self.assignment,
                self.book,
                entry.student,
                Result(submission_digest=entry.digest, held=reason),
                entry.handed_in,
            )
