"""Deadlines and late penalties, for `curvework grade` and for stock nbgrader alike."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import Unicode

from ..course.dates import naive_utc
from ..course.folder import QUIET, Course
from ..course.settings import Settings, WeekSettings, load_settings


def deadline(
    week: WeekSettings | None, student: str, due: datetime | None, extension: timedelta | None
) -> datetime | None:
    """course.toml comes first; `due` and `extension` are the gradebook's. Times are in UTC, without a zone."""
    if week and (until := week.extension_for(student)):
        return naive_utc(until)
    due = naive_utc(week.due) if week and week.due else due
    return due and due + (extension or timedelta())


def seconds_late(handed_in: datetime | None, until: datetime | None) -> float:
    return max(0.0, (handed_in - until).total_seconds()) if handed_in and until else 0.0


def _by_policy(settings: Settings, score: float, max_score: float, late: float) -> float:
    return settings.late.penalty(score, max_score, late) if settings.late else 0.0


class CoursePolicy(LateSubmissionPlugin):
    """The policy in course.toml, as an nbgrader plugin."""

    course_folder = Unicode().tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, total_seconds_late: float) -> float | None:
        step: Any = self.parent
        settings = load_settings(Path(self.course_folder))
        notebook = step.gradebook.find_submission_notebook(step.notebook_id, step.assignment_id, student_id)
        work = notebook.assignment
        week = settings.weeks.get(step.assignment_id)
        late = seconds_late(work.timestamp, deadline(week, student_id, work.assignment.duedate, work.extension))
        return _by_policy(settings, score, notebook.max_score, late) or None


class Penalties:
    """course.toml's policy or, in a plain course, whichever plugin nbgrader_config.py names."""

    def __init__(self, course: Course, gradebook: Gradebook, assignment: str) -> None:
        self._settings = course.settings
        self._step = AssignLatePenalties(config=course.config, log=QUIET)
        self._step.gradebook, self._step.assignment_id = gradebook, assignment
        self._step.init_plugin()
        self._step.plugin_inst.log = QUIET

    @property
    def apply(self) -> bool:
        if self._settings:
            return self._settings.late is not None
        plugin = self._step.plugin_inst
        return type(plugin) is not LateSubmissionPlugin or plugin.penalty_method != "none"

    def of(self, student: str, notebook: str, score: float, max_score: float, late: float) -> float:
        if late <= 0:
            return 0.0
        if self._settings:
            return _by_policy(self._settings, score, max_score, late)
        self._step.student_id, self._step.notebook_id = student, notebook
        return min(max(self._step.plugin_inst.late_submission_penalty(student, score, late) or 0.0, 0.0), score)
