"""Bring the feedback pages up to date once marking has stopped."""

from collections.abc import Callable

from ..assignments import Assignment
from ..course.folder import Course
from ..pipeline import grading
from ..records.book import Book
from ..records.gate import final_standings
from ..records.opening import open_gradebook
from ..records.standing import Standing
from ..running import executors


def refresh_feedback(
    course: Course, name: str, confined: bool, progress: Callable[[int, int], None]
) -> dict[str, Standing]:
    """Write again the feedback pages whose marks or comments have changed, from stored runs where those still hold."""
    with open_gradebook(course) as gradebook:
        book = Book(course, gradebook, name)
        standings = final_standings(book)
        behind = {
            s
            for s, each in standings.items()
            if each.result and (each.awaits_grading or not book.feedback_is_current(each))
        }
    if not behind:
        return standings
    assignment = Assignment.load(course, name)
    summary = grading.grade(assignment, None, confined=confined, only=behind, progress=progress)
    if summary.not_run:  # its stored run is gone or out of date
        with executors.local(None, confined) as workers:
            summary = grading.grade(assignment, workers, confined=confined, only=summary.not_run, progress=progress)
    return summary.standings
