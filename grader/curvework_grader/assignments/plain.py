"""A plain nbgrader assignment, marked by its test cells."""

import re
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import MissingEntry
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import Execute

from ..course.basis import basis_of
from ..course.folder import Course
from ..errors import CourseError
from ..files import read_folder
from ..marking.executed import Executed
from ..marking.notebook import mark_notebook
from ..running.job import Limits
from ..submissions.submission import Submission, without_ignored
from .base import Assignment, Examined

NO_TIMEOUT = 3600  # seconds a cell, where nbgrader_config.py asks for no limit


class PlainAssignment(Assignment):
    own_data = False
    proven = False

    @classmethod
    def load(cls, course: Course, name: str) -> "PlainAssignment":
        basis, folder = basis_of(course, name), course.path("source", name)
        files = without_ignored(read_folder(folder), course.directory.ignore)
        notebooks = [Path(file) for file in files if file.endswith(".ipynb") and "/" not in file]
        if not notebooks:
            raise CourseError(f"{folder} has no notebook. Put the instructor's version there.")
        sources = {path.stem: _read_plain_source(course, name, folder / path) for path in notebooks}
        beside = {file: data for file, data in files.items() if not file.endswith(".ipynb")}
        return cls(course, name, sources, beside, basis)

    @cached_property
    def limits(self) -> Limits:
        timeout = Execute(config=self.course.config).timeout
        seconds = timeout if timeout and timeout > 0 else NO_TIMEOUT
        given = self.course.config.Curvework
        total = given.get("submission_seconds", max(Limits.submission_seconds, 10 * seconds))
        return Limits(seconds, total, given.get("memory_mb", Limits.memory_mb))

    def mark(self, notebooks: list[Executed]) -> Examined:
        return Examined(notebooks, [v for ran in notebooks for v in mark_notebook(ran, self.limits)], [], None)

    def check_gradable(self) -> None:
        """Its source is all that there is, and loading has checked that."""

    def write_source(self) -> None:
        """The instructor edits that folder, so it is never written."""

    def files_to_run(self, submission: Submission) -> dict[str, bytes]:
        """A test may read the notebook, and one notebook may %run another."""
        return super().files_to_run(submission) | submission.originals


def _read_plain_source(course: Course, assignment: str, path: Path) -> NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=nbformat.NO_CONVERT)
        notebook = MetadataValidator().upgrade_notebook_metadata(nbformat.convert(notebook, 4))
    except Exception as error:
        raise CourseError(f"{path} cannot be read as a notebook. Open it in Jupyter and save it again.") from error
    kernel = notebook.metadata.get("kernelspec", {})
    language = kernel.get("language") or notebook.metadata.get("language_info", {}).get("name", "python")
    if language.casefold() != "python":
        raise CourseError(
            f"{path} needs the {language} kernel, and curvework runs only Python. Use `nbgrader autograde`."
        )
    generated = [cell for cell in notebook.cells if re.search(r"(?m)^\s*### (HASHED )?AUTOTEST", cell.source)]
    if generated:
        with course.gradebook() as gradebook:
            try:
                for cell in generated:
                    cell.source = gradebook.find_source_cell(
                        cell.metadata.nbgrader.grade_id, path.stem, assignment
                    ).source
            except (MissingEntry, AttributeError) as error:
                raise CourseError(f"{path} uses AUTOTEST. Run `nbgrader generate_assignment {assignment}`.") from error
    return notebook
