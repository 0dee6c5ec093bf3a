"""One student's hand-in, as found on disk and as the TA has settled it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import cached_property

from ..assignments import Assignment
from ..course.dates import parse_moment
from ..errors import Hold
from ..files import digest
from ..submissions.submission import LATE_MARKER, handed_in, read_files

Decisions = Mapping[tuple[str, str], dict[str, str]]


@dataclass(frozen=True)
class Entry:
    student: str
    zone: tzinfo
    files: dict[str, bytes] = field(default_factory=dict)
    digest: str = ""
    decided: dict[str, str] = field(default_factory=dict)
    unreadable: Hold | None = None

    @cached_property
    def _time(self) -> datetime | Hold | None:
        """Read only when it is needed: most gradings of a large class find the work unchanged."""
        try:
            given = self.decided.get("handed-in")
            return parse_moment(given) if given else handed_in(self.files, self.zone)
        except Hold as hold:
            return hold

    @property
    def handed_in(self) -> datetime | None:
        return None if isinstance(self._time, Hold) else self._time

    @property
    def problem(self) -> Hold | None:
        return self._time if isinstance(self._time, Hold) else self.unreadable

    @property
    def late_by_unknown_time(self) -> bool:
        return self.handed_in is None and LATE_MARKER in self.files


def load_entry(assignment: Assignment, student: str, decisions: Decisions) -> Entry:
    course = assignment.course
    try:
        files = read_files(course.path("submitted", assignment.name, student))
    except Hold as hold:
        return Entry(student, course.zone, unreadable=hold)
    fingerprint = digest(files)
    return Entry(student, course.zone, files, fingerprint, decisions.get((student, fingerprint), {}))
