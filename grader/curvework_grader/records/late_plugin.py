"""course.toml's late policy as an nbgrader plugin, so that `nbgrader autograde` applies it too."""

from datetime import UTC
from pathlib import Path
from typing import Any

from nbgrader.plugins import LateSubmissionPlugin
from traitlets import Unicode

from ..course.folder import Course
from .book import Book
from .opening import open_gradebook


class CoursePolicy(LateSubmissionPlugin):
    course_folder = Unicode().tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, total_seconds_late: float) -> float | None:
        step: Any = self.parent
        notebook = step.gradebook.find_submission_notebook(step.notebook_id, step.assignment_id, student_id)
        course = Course.open(Path(self.course_folder))
        with open_gradebook(course) as gradebook:
            book = Book(course, gradebook, step.assignment_id)
            stamp = notebook.assignment.timestamp.replace(tzinfo=UTC)
            moment, until = (
                book.deadlines.arrival(student_id).moment(course.zone) or stamp,
                book.deadlines.of(student_id),
            )
            late = (moment - until).total_seconds() if until else total_seconds_late
            return book.penalties.of(student_id, step.notebook_id, score, notebook.max_score, late) or None
