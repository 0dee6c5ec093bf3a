"""Bring the feedback pages up to date once marking has stopped."""

from collections.abc import Callable, Collection
from contextlib import nullcontext

from ..assignments import Assignment
from ..course.folder import Course
from ..pipeline import grading
from ..pipeline.attempts import grade_attempts
from ..records.attempts import ANOTHER
from ..records.book import Book
from ..records.gate import final_standings
from ..records.opening import open_gradebook
from ..records.standing import Standing
from ..running import executors, sandboxes


def refresh_feedback(
    course: Course, name: str, confined: bool, progress: Callable[[int, int], None]
) -> dict[str, Standing]:
    """Write again the feedback pages whose marks or comments have changed, from stored runs where those still hold."""
    with open_gradebook(course) as gradebook:
        book = Book(course, gradebook, name)
        standings = final_standings(book)
        behind = {
            each.work_of or s
            for s, each in standings.items()
            if each.result and (each.awaits_grading or not book.feedback_is_current(each))
        }
    if not behind:
        return standings
    del standings  # grading reads its own
    assignment = Assignment.load(course, name)
    summary = grading.grade(assignment, None, confined=confined, only=behind, progress=progress)
    another_attempt = [each.work_of or s for s, each in summary.standings.items() if each.reason == ANOTHER]
    if left := {*summary.not_run, *another_attempt}:  # it has no stored run that still holds
        summary = grade_here(assignment, confined, left, progress)
    return summary.standings


def grade_here(
    assignment: Assignment, confined: bool, students: Collection[str], progress: grading.Progress = lambda *_: None
) -> grading.Summary:
    """From their saved answers, if their code must be confined and cannot be."""
    saved = confined and sandboxes.obstacle() is not None
    with nullcontext() if saved else executors.local(min(len(students), executors.cores()), confined) as workers:
        return grade_attempts(assignment, workers, confined=confined, saved=saved, only=students, progress=progress)
