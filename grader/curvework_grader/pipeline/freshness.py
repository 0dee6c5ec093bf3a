"""Whether a submission's marks are still what grading it now would give."""

import functools

from ..assignments import Assignment
from ..files import GRADER, digest, files_under
from ..records.book import Book
from ..records.runs import environment
from ..records.standing import Standing
from .entry import Entry


@functools.cache
def _grader_fingerprint() -> str:
    own = (path for name, path in files_under(GRADER).items() if not name.startswith("bundled/"))
    return digest(*(path.read_bytes() for path in own))


def shared_fingerprint(assignment: Assignment, book: Book) -> str:
    """Of everything that marks depend on, other than the submission."""
    course = assignment.course
    slots = [(t.name, [(s.id, s.grade_id, s.role, s.points, s.full) for s in t.slots]) for t in assignment.templates]
    editable = course.config.Autograde.get("exclude_overwriting", {})
    return digest(
        _grader_fingerprint(), environment(), assignment.key_files, slots, assignment.files, assignment.limits,
        editable, book.penalties.apply, course.directory.ignore,
    )  # fmt: skip


def fingerprint(shared: str, entry: Entry) -> str:
    return digest(shared, entry.digest, entry.decided, str(entry.unreadable), entry.zone)


def marks_are_ours(standing: Standing) -> bool:
    """Stock nbgrader may have written over them since."""
    if standing.result is None:
        return False
    ours = {verdict.place: verdict.points for verdict in standing.result.verdicts}
    return all(mark.auto == ours.get(place) for place, mark in standing.marks.items())
