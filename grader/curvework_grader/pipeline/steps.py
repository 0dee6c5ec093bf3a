"""The steps of one submission on either side of its run. Whatever goes wrong in them holds that submission alone."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy.exc import SQLAlchemyError

from ..assignments import Assignment, Examined
from ..errors import Hold
from ..marking.identity import IdCheck
from ..marking.verdict import Result
from ..records.book import Book
from ..records.runs import RunStore
from ..records.standing import Standing
from ..running.job import Job
from ..running.supervise import engine_hold
from ..submissions.submission import Submission
from .deliver import deliver, withdraw
from .entry import Entry, load_entry
from .examine import job_for, read
from .freshness import fingerprint, marks_are_ours, shared_fingerprint

NO_TIME = "The LMS says that it is late, but not by how much. Give the time in `curvework mark`."


@dataclass(frozen=True)
class Work:
    entry: Entry
    submission: Submission
    job: Job


class Steps:
    def __init__(self, assignment: Assignment, book: Book, confined: bool) -> None:
        self.assignment, self.book, self.confined = assignment, book, confined
        self.runs = RunStore(assignment.course.cache / "runs" / assignment.name)
        self._decisions = book.decisions()
        self._shared = shared_fingerprint(assignment, book)

    def entry(self, student: str) -> Entry:
        return load_entry(self.assignment, student, self._decisions)

    def marks_are_current(self, standing: Standing) -> bool:
        """The files are not kept for grading, so that memory does not grow with the class."""
        return marks_are_ours(standing) and standing.fingerprint == fingerprint(
            self._shared, self.entry(standing.student)
        )

    def is_what_was_marked(self, standing: Standing) -> bool:
        result = standing.result if standing.fingerprint else None
        return result is not None and result.submission_digest == self.entry(standing.student).digest

    def prepare(self, entry: Entry) -> Work:
        if entry.problem:
            raise entry.problem
        if entry.late_by_unknown_time and self.book.penalties.apply:
            raise Hold(NO_TIME)
        submission = read(self.assignment, entry.files, entry.decided)
        return Work(entry, submission, job_for(self.assignment, submission, self.confined))

    def record(self, entry: Entry, examined: Examined, check: IdCheck) -> None:
        held = check.holds and "use-id" not in entry.decided
        result = Result(
            held=f"{check.flag} Settle it in `curvework mark`." if held else None,
            verdicts=[] if held else examined.verdicts,
            notes=examined.notes,
            typed_id=examined.typed_id,
            id_flag=check.flag,
        )
        notebooks = [] if held else examined.notebooks
        deliver(self.assignment, self.book, entry, result, fingerprint(self._shared, entry), notebooks)

    def record_together(self, batch: list[tuple[Entry, Examined]]) -> None:
        """Work that uses its author's own id, in one commit: each commit waits for the disk four times."""
        try:
            with self.book.transaction():
                for entry, examined in batch:
                    self.record(entry, examined, IdCheck())
        except Exception:  # one at a time, only the submission at fault is held
            for entry, examined in batch:
                with self.holding(entry):
                    self.record(entry, examined, IdCheck())

    @contextlib.contextmanager
    def holding(self, entry: Entry) -> Iterator[None]:
        try:
            try:
                yield
            except Hold as hold:
                if hold.passing:
                    self.runs.forget(entry.student)
                settled = "" if hold.passing else fingerprint(self._shared, entry)
                deliver(self.assignment, self.book, entry, Result(held=str(hold)), settled, [])
        except Exception as error:
            cause = error.orig if isinstance(error, SQLAlchemyError) and hasattr(error, "orig") else error
            reason = f"{type(cause).__name__}: {cause}".partition("\n")[0].encode(errors="replace").decode()
            withdraw(self.assignment, self.book, entry, Result(held=str(engine_hold(reason))))
