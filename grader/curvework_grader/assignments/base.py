"""What grading asks of any assignment."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import ClassVar

from nbformat import NotebookNode

from ..course.folder import Course
from ..course.options import review_options
from ..errors import CourseError
from ..files import is_litter, read_folder
from ..keys.declare import Written
from ..marking.executed import Executed
from ..marking.mend_plan import SecondRun
from ..marking.verdict import Verdict
from ..running.job import Limits
from ..submissions.code import modules_imported
from ..submissions.generate import WriteTests
from ..submissions.submission import Submission, without_ignored
from ..submissions.template import Slot, Template, make_template
from ..weeks.sections import Passage


@dataclass(frozen=True)
class Examined:
    notebooks: list[Executed]
    verdicts: list[Verdict]
    notes: list[str]
    typed_id: str | None
    second_run: SecondRun | None = None  # until it has been made, some verdicts may be too harsh
    mark_again: "Callable[[list[Executed]], Examined] | None" = None  # after that run, with no work done twice
    needs_a_run: str | None = None  # why it is held, if saved answers settled only some of its questions


@dataclass(frozen=True)
class Assignment(ABC):
    course: Course
    name: str
    sources: dict[str, NotebookNode]  # the instructor's notebooks
    files: dict[str, bytes]  # what goes out beside them
    basis: str  # taken before anything else is read, so that an edit in between counts as a change

    own_data: ClassVar[bool]  # each student's data come from the id that they type
    proven: ClassVar[bool]  # `curvework build` has shown that the instructor's own answers pass

    @classmethod
    def load(cls, course: Course, name: str) -> "Assignment":
        from . import PlainAssignment, WeekAssignment  # they import this module

        return (WeekAssignment if course.week(name) else PlainAssignment).load(course, name)

    @property
    @abstractmethod
    def limits(self) -> Limits: ...

    @abstractmethod
    def mark(self, notebooks: list[Executed]) -> Examined:
        """Raises Hold where a mark would blame the student for something that may not be their doing."""

    @abstractmethod
    def write_source(self) -> None:
        """Bring nbgrader's source folder up to date."""

    def data_digests(self) -> dict[str, str]:
        """Fingerprints of the data that must not change under work that has been marked."""
        return {}

    def check_copy(self, submission: Submission) -> None:
        """Raises Hold if it was worked on other data than it would be marked on."""
        return

    def check_gradable(self) -> None:
        """Raises CourseError if grading now would give marks that the instructor did not mean."""
        review_options(self.course)
        if unread := sorted(name for name in self.editable if any(map(is_litter, name.split("/")))):
            raise CourseError(
                f"exclude_overwriting names {', '.join(unread)}, and curvework does not read students' dotfiles. "
                "Use `nbgrader autograde`."
            )

    @property
    def lesson_file(self) -> str | None:
        """The notebook that feedback points to."""
        return None

    def lesson_section(self, title: str) -> list[Passage]:
        return []

    def lesson_file_with(self, title: str) -> str | None:
        """The notebook that has this section, which may be another week's."""
        return self.lesson_file

    def written_question(self, slot: Slot) -> Written | None:
        """What a key says about the written answer in this cell."""
        return None

    @property
    def readable(self) -> dict[str, str]:
        """What a run may read outside its own folder, each with a fingerprint."""
        return {}

    def notices(self) -> list[str]:
        """What staff should know before they grade. Raises CourseError for an option that stops grading."""
        return review_options(self.course)

    def files_to_run(self, submission: Submission) -> dict[str, bytes]:
        return self.files_with(submission.files)

    @cached_property
    def templates(self) -> tuple[Template, ...]:
        return self._make_templates(None)

    def _make_templates(self, write_tests: WriteTests | None) -> tuple[Template, ...]:
        course, folder = self.course, str(self.course.path("source", self.name))
        told = {"assignment": self.name, "student": ".", "db_url": course.directory.db_url}
        with course.as_in_nbgrader():
            return tuple(
                make_template(name, source, course.config, folder, write_tests, **told)
                for name, source in self.sources.items()
            )

    @property
    def max_score(self) -> float:
        return sum(slot.points or 0 for template in self.templates for slot in template.graded)

    @cached_property
    def imports(self) -> tuple[str, ...]:
        code = [cell.source for nb in self.sources.values() for cell in nb.cells if cell.cell_type == "code"]
        return tuple(sorted(set().union(*map(modules_imported, code))))

    @cached_property
    def issued(self) -> dict[str, bytes]:
        """The files that students were given, which are none of their work when they come back."""
        return read_folder(self.course.path("release", self.name)) | self.files

    def files_with(self, students_files: dict[str, bytes]) -> dict[str, bytes]:
        """As in nbgrader, the instructor's copy of a file wins, unless `exclude_overwriting` names it."""
        own = without_ignored(students_files, self.course.directory.ignore)
        folders = {str(parent) for name in self.files for parent in PurePosixPath(name).parents}
        own = {
            n: data
            for n, data in own.items()
            if n not in folders and not self.files.keys() & map(str, PurePosixPath(n).parents)
        }
        return own | {name: content for name, content in self.files.items() if name not in self.editable}

    @cached_property
    def editable(self) -> set[str]:
        """The files that are the student's own work."""
        names = self.course.config.Autograde.get("exclude_overwriting", {}).get(self.name, [])
        return {Path(name).as_posix() for name in names}

    @cached_property
    def rivals(self) -> dict[str, tuple[Template, ...]]:
        """The course's other assignments, to recognise a notebook handed in for the wrong one."""
        found = {}
        for name in self.course.assignments():
            try:
                found[name] = () if name == self.name else Assignment.load(self.course, name)._make_templates(None)
            except CourseError:
                continue  # a fault in another assignment is no reason to stop this one
        return found
