"""Build a week: prove it, then write it."""

from ..assignments import WeekAssignment
from ..course.folder import Course
from ..records.opening import open_gradebook
from ..running.executors import Workers
from ..weeks.released import check_unchanged
from ..weeks.week import Week
from .prove import prove
from .publish import publish, student_files


def build(course: Course, name: str, workers: Workers, confined: bool) -> int:
    """Returns how many trial notebooks the proof graded."""
    check_unchanged(course.folder, Week.of(course, name))
    assignment = WeekAssignment.load(course, name)
    files = student_files(assignment)
    trials = prove(assignment, files, workers, confined)
    with course.locked(), open_gradebook(course) as gradebook:
        publish(assignment, files, gradebook)
    return trials
