"""An assignment ready to grade: one of our weeks, or a plain nbgrader one."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import MissingEntry
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import Execute

from .course.folder import Course
from .errors import CourseError
from .files import read_folder
from .running.job import Limits
from .submissions.code import modules_imported
from .submissions.submission import without_ignored
from .submissions.template import Template, make_template
from .weeks.compose import source_assignment
from .weeks.week import Week

NO_TIMEOUT = 3600  # seconds a cell, where nbgrader_config.py asks for no limit


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str
    sources: dict[str, NotebookNode]  # the instructor's notebooks
    files: dict[str, bytes] = field(default_factory=dict)
    week: Week | None = None
    key_files: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def load(cls, course: Course, name: str) -> "Assignment":
        if course.week(name):
            week = Week.of(course, name)
            # Read before the key is loaded, so that an edit in between counts as a change at the next grading.
            key_files = {file: data for file, data in read_folder(week.folder).items() if file.endswith(".py")}
            return cls(course, name, {week.assignment_path.stem: source_assignment(week)}, week.files, week, key_files)
        folder = course.path("source", name)
        files = without_ignored(read_folder(folder), course.directory.ignore)
        notebooks = [Path(file) for file in files if file.endswith(".ipynb") and "/" not in file]
        if not notebooks:
            raise CourseError(f"{folder} has no notebook. Put the instructor's version there.")
        sources = {path.stem: _read_plain_source(course, name, folder / path) for path in notebooks}
        return cls(course, name, sources, {file: data for file, data in files.items() if not file.endswith(".ipynb")})

    @cached_property
    def templates(self) -> tuple[Template, ...]:
        folder = str(self.course.path("source", self.name))
        return tuple(make_template(name, nb, self.course.config, folder) for name, nb in self.sources.items())

    @property
    def max_score(self) -> float:
        return sum(slot.points or 0 for template in self.templates for slot in template.graded)

    @cached_property
    def limits(self) -> Limits:
        if self.week:
            return Limits(**self.course.require_settings().limits.model_dump())
        timeout = Execute(config=self.course.config).timeout
        seconds = timeout if timeout and timeout > 0 else NO_TIMEOUT
        given = self.course.config.Curvework
        total = given.get("submission_seconds", max(Limits.submission_seconds, 10 * seconds))
        return Limits(seconds, total, given.get("memory_mb", Limits.memory_mb))

    @cached_property
    def imports(self) -> tuple[str, ...]:
        code = [cell.source for nb in self.sources.values() for cell in nb.cells if cell.cell_type == "code"]
        return tuple(sorted(set().union(*map(modules_imported, code))))

    def files_with(self, students_files: dict[str, bytes]) -> dict[str, bytes]:
        """As in nbgrader, the instructor's copy of a file wins, unless `exclude_overwriting` names it."""
        editable = self.course.config.Autograde.get("exclude_overwriting", {}).get(self.name, [])
        own = without_ignored(students_files, self.course.directory.ignore)
        folders = {str(parent) for name in self.files for parent in Path(name).parents}
        own = {
            n: data for n, data in own.items() if n not in folders and not self.files.keys() & map(str, Path(n).parents)
        }
        return own | self.files | {name: own[name] for name in editable if name in own}

    @cached_property
    def rivals(self) -> dict[str, tuple[Template, ...]]:
        """The course's other assignments, to recognise a notebook handed in for the wrong one."""
        found = {}
        for name in self.course.assignments():
            try:
                found[name] = () if name == self.name else Assignment.load(self.course, name).templates
            except CourseError:
                continue  # a fault in another assignment is no reason to stop this one
        return found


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
