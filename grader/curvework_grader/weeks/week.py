"""One week's folder in solutions/."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..course.folder import Course, holds_a_lesson_alone
from ..course.settings import setting_at
from ..errors import CourseError
from ..files import digest, read_folder
from ..keys.declare import CodeQuestion, KeyStep, Written
from ..keys.load import DataCell, Key, Truth, load_key
from .cells import SourceCell, lesson_in, read_source, read_worded, the_file_in, the_one_tagged
from .references import Wording, wording_of

DRAW = "cw.Draw(student_id)"
ATTEMPTS = ("attempts.py", "attempts.md")


@dataclass(frozen=True)
class Week:
    name: str
    folder: Path
    term_seed: str
    wording: Wording = field(default_factory=Wording)

    @classmethod
    def of(cls, course: Course, name: str) -> "Week":
        settings, folder = course.require_settings(), course.folder / "solutions" / name
        if name not in settings.weeks:
            raise CourseError(f"{name} is a plain nbgrader assignment. Use `nbgrader generate_assignment {name}`.")
        if not folder.is_dir():
            where = setting_at(course.folder, "weeks", name)
            raise CourseError(f"{where}: there is no folder solutions/{name}. Add it, or correct this name.")
        if settings.weeks[name].due and holds_a_lesson_alone(folder):
            raise CourseError(
                f"{setting_at(course.folder, 'weeks', name, 'due')}: {name} is due, but solutions/{name} has no file "
                "named *-assignment.md. Add the assignment or, for a lesson alone, remove `due`."
            )
        return cls(name, folder, settings.term_seed, wording_of(course, name))

    @cached_property
    def has_assignment(self) -> bool:
        return not holds_a_lesson_alone(self.folder)

    @cached_property
    def assignment_path(self) -> Path:
        return the_file_in(self.folder, "assignment")

    @cached_property
    def lesson_path(self) -> Path | None:
        return lesson_in(self.folder)

    @property
    def lesson_file(self) -> str | None:
        return f"{self.lesson_path.stem}.ipynb" if self.lesson_path else None

    @property
    def practice_file(self) -> str:
        assert self.lesson_path
        return f"{self.lesson_path.stem.removesuffix('-lesson')}-practice.json"

    @cached_property
    def key(self) -> Key:
        return load_key(self.folder / "key.py", self.wording)

    @cached_property
    def lesson(self) -> list[SourceCell]:
        if self.lesson_path:
            return self._matched(self.lesson_path, self.key.practice)
        for question in self.key.practice:
            raise CourseError(
                f"{self.key.where(question)}: {question.name} is a practice question, but the week has no file named "
                "*-lesson.md. Add the lesson, or remove the question."
            )
        return []

    @cached_property
    def assignment(self) -> list[SourceCell]:
        marked: list[KeyStep] = [*self.key.questions, *self.key.written]
        if not self.has_assignment:
            for question in marked:
                raise CourseError(
                    f"{self.key.where(question)}: {question.name} carries marks, but the week has no file named "
                    "*-assignment.md. Add the assignment, or make it a @practice question."
                )
            return []
        cells = self._matched(self.assignment_path, marked)
        the_one_tagged(cells, "student-id", self.assignment_path)
        data = the_one_tagged(cells, "data", self.assignment_path)
        for cell in (cell for cell in cells if not cell.tagged("explanation")):
            if marker := re.search(r"(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS)", cell.source):
                raise CourseError(f"{cell.where_is(marker[0])}: remove {marker[0]}. `build` adds nbgrader's markers.")
        if DRAW not in data.source:
            raise CourseError(f"{data.where}: the data cell must call {DRAW}, to give each student their own data.")
        seeded = data.source.replace(DRAW, f'cw.Draw(student_id, week="{self.name}", term="{self.term_seed}")')
        return [replace(cell, source=seeded) if cell is data else cell for cell in cells]

    @cached_property
    def attempts(self) -> list[SourceCell]:
        paths = [path for name in ATTEMPTS if (path := self.folder / name).is_file()]
        cells = [cell for path in paths for cell in read_source(path) if cell.question]
        for cell in cells:
            if not isinstance(self.key.steps.get(cell.question or ""), CodeQuestion | Written):
                raise CourseError(f"{cell.where}: the key has no question called {cell.question}.")
        return cells

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The week's own data, which students get beside their notebooks."""
        return {f"data/{name}": content for name, content in read_folder(self.folder / "data").items()}

    @cached_property
    def data_cell(self) -> DataCell:
        return _data_cell(self.assignment, self.assignment_path)

    def truth(self, student_id: str) -> Truth:
        return Truth(self.key, self.data_cell.run(student_id) if self.assignment else {})

    def lesson_truth(self) -> Truth:
        lesson, path = self.lesson, self.lesson_path
        return Truth(self.key, _data_cell(lesson, path).run() if path else {})

    def table_digests(self, student_ids: Sequence[str]) -> dict[str, str]:
        """A fingerprint of each table or array that the data cell makes for these students."""
        samples = [self.data_cell.run(student_id) for student_id in student_ids]
        names = [name for name, value in samples[0].items() if isinstance(value, pd.DataFrame | pd.Series | np.ndarray)]
        return {name: digest(*(_as_text(sample[name]) for sample in samples)) for name in names}

    def _matched(self, path: Path, questions: Sequence[KeyStep]) -> list[SourceCell]:
        """The notebook and the key must agree on the questions, and a question comes after those that it needs."""
        cells = read_worded(path, self.wording)
        waiting = {question.name: question for question in questions}
        answered = {cell.question for cell in cells}
        for cell in (cell for cell in cells if cell.question):
            question = waiting.pop(cell.question or "", None)
            if question is None:
                raise CourseError(f"{cell.where}: {self._unexpected(cell.question or '', questions)}")
            if (cell.cell_type == "markdown") != isinstance(question, Written):
                raise CourseError(f"{cell.where}: a written question takes a Markdown cell, and any other a code cell.")
            if later := [need for need in question.needs if need in waiting and need in answered]:
                raise CourseError(f"{cell.where}: {cell.question} needs {later[0]}, so it must come after it.")
        for question in waiting.values():
            mark = f'+++ {{"question": "{question.name}"}}'
            mark = mark if isinstance(question, Written) else f":question: {question.name}"
            raise CourseError(f"{self.key.where(question)}: {path.name} has no model answer. Add a cell with `{mark}`.")
        return cells

    def _unexpected(self, name: str, questions: Sequence[KeyStep]) -> str:
        step = self.key.steps.get(name)
        if step in questions:
            return f"{name} is answered twice. Keep one cell, and move other right answers to attempts.py."
        if isinstance(step, CodeQuestion | Written):
            return f"{name} is in the wrong notebook. The lesson takes @practice, and the assignment the others."
        return (
            f"key.py has no question called {name}. Give its function that name, under @question, @practice or "
            f"@written. This notebook's are: {', '.join(each.name for each in questions) or 'none yet'}."
        )


def _data_cell(cells: list[SourceCell], path: Path) -> DataCell:
    cell = the_one_tagged(cells, "data", path)
    return DataCell(cell.source, cell.path, cell.line)


def _as_text(table: Any) -> str:
    if isinstance(table, np.ndarray) and table.ndim not in (1, 2):
        table = table.ravel()
    return pd.DataFrame(table).to_csv(index=False, float_format="%.7g", lineterminator="\n")
