"""Take a download, or what is in the exchange, into the course."""

import contextlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..assignments import Assignment
from ..errors import CourseError, Hold
from ..files import digest
from ..records.book import Book
from ..records.people import People, save_people
from ..records.save import set_pending
from ..submissions.submission import LATE_MARKER, TIMESTAMP, read_submission
from .archive import open_archive
from .contents import contents
from .download import Attempt, Download, Source
from .exchange import read_exchange
from .layouts import recognise
from .placing import place
from .rename import can_merge, finish_moves, open_records, rename_students
from .roster import stale_settings
from .store import Outcome, judge, keep, take
from .tables import history_of, remember_attempts
from .typed_ids import accept_typed_ids, typed_id
from .worksheet import add_worksheet

SAMPLED = 8  # notebooks that are looked at to see whether a download is another week's
NO_TIMES = "This download does not say when work was handed in, so none of it is counted as late."


@dataclass
class Intake:
    source: Source
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by student
    unplaced: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def take_in(assignment: Assignment, archive: Path | None, worksheet: Path | None = None) -> Intake | None:
    """With no `archive`, collect from the exchange. None if there is neither."""
    course = assignment.course
    if worksheet and not archive:
        raise CourseError("--worksheet goes with a Moodle download. Give that after WEEK.")
    if archive and archive.is_dir() and course.folder.is_relative_to(archive.resolve()):
        raise CourseError(f"{archive} holds the course itself. Give the download, or nothing to grade what is here.")
    with contextlib.ExitStack() as stack:
        members = stack.enter_context(open_archive(archive)) if archive else None
        gradebook = stack.enter_context(open_records(course))
        if members is None and not course.exchange:
            return None
        with gradebook.engine.connect() as connection:
            known = People.load(connection, course.submitters(assignment.name))
        download = read_exchange(assignment) if members is None else recognise(members, assignment, known)
        if archive and not download.attempts:
            names = ", ".join(sorted(download.unplaced)[:5]) or "nothing"
            raise CourseError(f"{archive} holds no work for {assignment.name} named by student, only: {names}.")
        if worksheet:
            add_worksheet(download, worksheet, course.zone)
        if archive:
            _check_week(download, assignment, archive)
        book = Book(course, gradebook, assignment.name)
        if book.penalties.apply and download.source != "canvas" and archive:
            hint = " Give its grading worksheet with --worksheet." * (download.source == "moodle")
            download.notes += [NO_TIMES + hint] * (not any(attempt.when for attempt in download.attempts))
        return _store(book, download, known)


def _check_week(download: Download, assignment: Assignment, archive: Path) -> None:
    """Another week's download would replace everybody's work with a notebook that cannot be marked."""
    accounts = list(download.by_account().values())
    sample, strays = accounts[:: max(1, len(accounts) // SAMPLED)], []
    for *_, attempt in sample:
        try:
            read_submission(contents(attempt), assignment.templates, lambda: assignment.rivals)
            return
        except Hold as hold:
            strays += [name for name in assignment.rivals if f" is the notebook of {name}. " in str(hold)]
        except Exception:  # grading holds a notebook that cannot be read, and says why
            continue
    if len(strays) > max(1, len(sample) // 2):
        raise CourseError(f"{archive} holds the notebooks of {strays[0]}, not {assignment.name}. Nothing was taken in.")


def _store(book: Book, download: Download, known: People) -> Intake:
    course, week, source = book.course, book.assignment, download.source
    intake = Intake(source, unplaced=download.unplaced, notes=download.notes)
    # Everything is read once before anything is written, so a damaged archive changes nothing.
    remarks: dict[str, list[str]] = defaultdict(list)
    for attempt in (each for each in download.attempts if not each.signature):
        files = contents(attempt, remarks[attempt.account])
        attempt.signature, attempt.typed_id = digest(source, attempt.serial, files), typed_id(files)
    accounts = download.by_account()
    with book.engine.begin() as connection:
        rows = (row for own in history_of(connection, week).values() for row in own if row.source == source)
        recorded = {row.account: row.student_id for row in rows}
        placing = place(source, {account: own[-1] for account, own in accounts.items()}, known, recorded)
        merged = {old: new for old, new in placing.merged.items() if can_merge(course, connection, old, new)}
        rename_students(connection, merged)
        save_people(connection, placing.changed)
        history = history_of(connection, week)
    finish_moves(course, book.engine)
    intake.notes += [*placing.notes, *(f"{old} is {new}." for old, new in merged.items())]
    intake.notes += stale_settings(course, merged)
    for account, (*_, latest) in accounts.items():
        student = placing.students[account]
        if student in intake.outcomes:
            raise CourseError(f"{account} and another name in this download are both {student}. Remove one of them.")
        intake.outcomes[student] = judge(course, week, student, source, latest, history[student])
        dated = any((course.path("submitted", week, student) / name).exists() for name in (TIMESTAMP, LATE_MARKER))
        if dated and intake.outcomes[student] == "replaced" and not latest.when and source != "canvas":
            remarks[account].append("the new attempt has no time, unlike the one before, and is not counted as late.")
        intake.notes += [f"{student}: {remark}" for remark in dict.fromkeys(remarks[account])]
    # Held from here until graded, so that a kill never leaves the old attempt's mark on the new one.
    set_pending(book, (student for student, outcome in intake.outcomes.items() if outcome in ("new", "replaced")), True)
    records: list[dict[str, Any]] = []
    try:
        for account, own in accounts.items():
            student = placing.students[account]
            records += _store_student(book, source, student, own, intake.outcomes[student], history[student])
    finally:
        with book.engine.begin() as connection:
            remember_attempts(connection, records)
            accept_typed_ids(connection)
    return intake


def _store_student(
    book: Book, source: Source, student: str, own: list[Attempt], outcome: Outcome, history: list[Any]
) -> list[dict[str, Any]]:
    seen, records = {row.signature for row in history}, []
    for attempt in own:
        current = attempt is own[-1] and outcome != "older"
        if current and outcome != "unchanged":
            take(book.course, book.assignment, student, contents(attempt))
        elif attempt.signature in seen:
            continue
        elif not current:
            keep(book.course, book.assignment, student, contents(attempt))
        seen.add(attempt.signature)
        records.append(
            {"assignment": book.assignment, "student_id": student, "source": source}
            | {key: getattr(attempt, key) for key in ("signature", "account", "address", "serial", "typed_id")}
            | {"taken": (history[-1].taken + 1 if history else 1) if current else 0}
        )
    return records
