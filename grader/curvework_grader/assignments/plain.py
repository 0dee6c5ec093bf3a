"""A plain nbgrader assignment, marked by its test cells."""

import json
from dataclasses import dataclass
from functools import cached_property

from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute, InstantiateTests

from ..course.folder import Course
from ..errors import CourseError, Hold
from ..files import digest, write_atomically
from ..marking.executed import Executed
from ..marking.notebook import mark_notebook
from ..marking.our_machine import missing_module
from ..running.job import Limits
from ..submissions.submission import Submission
from ..submissions.template import Template
from .base import Assignment, Examined
from .basis import basis_of_source
from .kernel import with_tests_written
from .shared_data import SharedData
from .source import read_source

NO_TIMEOUT = 3600  # seconds a cell, where nbgrader_config.py asks for no limit
REFUSALS = ("PermissionError", "URLError", "ConnectionError", "gaierror")  # how the sandbox's shows itself


@dataclass(frozen=True)
class PlainAssignment(Assignment):
    shared: SharedData

    own_data = False
    proven = False

    @classmethod
    def load(cls, course: Course, name: str) -> "PlainAssignment":
        source = read_source(course, name)
        return cls(course, name, source.notebooks, source.files, basis_of_source(course, source), source.shared)

    @cached_property
    def templates(self) -> tuple[Template, ...]:
        return self._make_templates(self._write_tests)

    def _write_tests(self, step: InstantiateTests, notebook: NotebookNode) -> NotebookNode:
        """That takes a kernel and a run of the model answers, so the result is kept until they change."""
        code = [(cell.source, cell.metadata.get("nbgrader")) for cell in notebook.cells if cell.cell_type == "code"]
        if not any(step.autotest_delimiter in source for source, _ in code):
            return notebook
        files, patterns = self.files | self.shared.files, self.course.records / step.autotest_filename
        options = {name: value for name, value in step.trait_values(config=True).items() if name != "sanitizers"}
        course_wide = patterns.read_bytes() if patterns.is_file() else b""
        stamp = digest(code, len(notebook.cells), files, self.readable, course_wide, options)
        kept = self.course.cache / "autotests" / self.name / f"{stamp}.json"
        if not kept.is_file():
            try:
                written = with_tests_written(step, notebook, files)
            except Exception as error:
                raise CourseError(
                    f"nbgrader cannot write the {step.autotest_delimiter} tests of {self.name}: {_cause(error)}. "
                    "Mend the source, or install what it needs."
                ) from error
            write_atomically(kept, json.dumps([cell.source for cell in written.cells if cell.cell_type == "code"]))
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        for cell, source in zip(cells, json.loads(kept.read_bytes()), strict=True):
            cell.source = source
        return notebook

    @cached_property
    def limits(self) -> Limits:
        timeout = Execute(config=self.course.config).timeout
        seconds = timeout if timeout and timeout > 0 else NO_TIMEOUT
        given = self.course.config.Curvework
        total = given.get("submission_seconds", max(Limits.submission_seconds, 10 * seconds))
        return Limits(seconds, total, given.get("memory_mb", Limits.memory_mb))

    def mark(self, notebooks: list[Executed]) -> Examined:
        verdicts = [verdict for ran in notebooks for verdict in mark_notebook(ran, self.limits)]
        if any(verdict.points is not None and verdict.points < verdict.max_points for verdict in verdicts):
            _check_refusals(notebooks)
            _check_modules(notebooks)
        return Examined(notebooks, verdicts, [], None)

    @property
    def readable(self) -> dict[str, str]:
        return self.shared.readable

    def notices(self) -> list[str]:
        places = ", ".join(map(str, self.shared.places))
        return super().notices() + [f"Students' code may read the data in {places}, as yours does."] * bool(places)

    def write_source(self) -> None:
        """The instructor edits that folder, so it is never written."""

    def files_to_run(self, submission: Submission) -> dict[str, bytes]:
        """A test may read the notebook, and one notebook may %run another."""
        return super().files_to_run(submission) | self.shared.files | submission.originals


def _cause(error: Exception) -> str:
    if isinstance(error, CellExecutionError):
        return f"your notebook stopped with {error.ename}: {error.evalue}".partition("\n")[0]
    # nbgrader gives no words only for this one.
    return f"{type(error).__name__}: {error}".partition("\n")[0] if str(error) else "one is outside a test cell"


def _check_refusals(notebooks: list[Executed]) -> None:
    """nbgrader would have let the code out to the network or another folder, as the student's own machine did."""
    for cell in (cell for ran in notebooks for cell in ran.cells):
        if cell.piece.ran_cleanly and (failure := cell.shown.failure) and failure.name in REFUSALS:
            raise Hold(
                f"Cell {cell.number} ran for the student, but needs the network or a file outside its folder "
                f"({failure.message[:200]}). Mark it by hand, or name the folder in c.Curvework.shared_data."
            )


def _check_modules(notebooks: list[Executed]) -> None:
    """A package that the student had, and this machine lacks, is our failure. A misspelt one is theirs."""
    for cell in (cell for ran in notebooks for cell in ran.cells):
        if cell.piece.ran_cleanly and cell.shown.failure and (module := missing_module(cell.shown.failure)):
            raise Hold(
                f"It imports {module}, which the student had and this machine lacks. Install it, and grade again."
            )
