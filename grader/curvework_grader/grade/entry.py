"""One student's hand-in, as found on disk and as the TA has settled it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from ..assignment import Assignment
from ..course.dates import parse_moment
from ..errors import Hold
from ..files import digest
from ..read.submission import LATE_MARKER, handed_in, read_files

Decisions = Mapping[tuple[str, str], dict[str, str]]


@dataclass(frozen=True)
class Entry:
    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    digest: str = ""
    decided: dict[str, str] = field(default_factory=dict)
    handed_in: datetime | None = None
    problem: Hold | None = None

    @property
    def late_by_unknown_time(self) -> bool:
        return self.handed_in is None and LATE_MARKER in self.files


def load_entry(assignment: Assignment, student: str, decisions: Decisions) -> Entry:
    course = assignment.course
    try:
        files = read_files(course.path("submitted", assignment.name, student))
    except Hold as hold:
        return Entry(student, problem=hold)
    fingerprint = digest(files)
    decided = decisions.get((student, fingerprint), {})
    try:
        when = parse_moment(decided["handed-in"]) if "handed-in" in decided else handed_in(files, course.zone)
    except Hold as hold:
        return Entry(student, files, fingerprint, decided, problem=hold)
    return Entry(student, files, fingerprint, decided, when)
