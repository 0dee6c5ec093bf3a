"""Put attempts on disk: the latest in submitted/, and every other under earlier/."""

import contextlib
import shutil
from pathlib import Path
from typing import Any, Literal

from ..course.folder import Course
from ..errors import Hold
from ..files import digest, read_folder, write_folder
from ..submissions.submission import TIMESTAMP, handed_in
from .contents import contents, without_stamps
from .download import Attempt, Source

Outcome = Literal["new", "replaced", "unchanged", "older"]


def earlier_folder(course: Course, assignment: str, student: str) -> Path:
    """Where the attempts that are not the latest are kept."""
    return course.records / "earlier" / student / assignment


def judge(course: Course, week: str, student: str, source: Source, attempt: Attempt, history: list[Any]) -> Outcome:
    """`history` is the student's recorded attempts, with the one last taken at its end."""
    folder = course.path("submitted", week, student)
    if not folder.is_dir():
        return "new"
    if seen := next((row for row in history if row.signature == attempt.signature), None):
        return "unchanged" if seen is history[-1] and seen.taken else "older"
    present, offered = read_folder(folder), contents(attempt)
    if attempt.when is None and attempt.serial is None:  # only its contents can say where it comes in the order
        work, kept = without_stamps(offered), earlier_folder(course, week, student).glob("*")
        if work == without_stamps(present):
            return "unchanged"
        return "older" if any(work == without_stamps(read_folder(each)) for each in kept) else "replaced"
    serials = [row.serial for row in history if row.source == source and row.taken]
    if attempt.serial and serials and attempt.serial < (serials[-1] or 0):
        return "older"
    with contextlib.suppress(Hold):
        current = handed_in({TIMESTAMP: present.get(TIMESTAMP, b"")}, course.zone)
        if attempt.when and current and attempt.when < current:
            return "older"
        if source == "exchange" and attempt.when == current:
            return "unchanged"  # `nbgrader collect` was here first
    return "unchanged" if present == offered else "replaced"


def keep(course: Course, week: str, student: str, files: dict[str, bytes]) -> None:
    """Named by its time, if it has one, and its contents, so that keeping it twice makes one copy."""
    when = "".join(filter(str.isdigit, files.get(TIMESTAMP, b"").decode(errors="replace")))[:14]
    write_folder(earlier_folder(course, week, student) / f"{when or 'undated'}-{digest(files)[:8]}", files)


def take(course: Course, week: str, student: str, files: dict[str, bytes]) -> None:
    """The old attempt is copied away first, and the new one appears whole or not at all."""
    folder = course.path("submitted", week, student)
    incoming, outgoing = (folder.with_name(f".{folder.name}.{end}") for end in ("incoming", "outgoing"))
    for leftover in (incoming, outgoing):
        shutil.rmtree(leftover, ignore_errors=True)
    incoming.mkdir(parents=True)
    write_folder(incoming, files)
    if folder.is_dir():
        keep(course, week, student, read_folder(folder))
        folder.rename(outgoing)
    incoming.rename(folder)
    shutil.rmtree(outgoing, ignore_errors=True)
