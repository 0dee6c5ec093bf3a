"""The released notebook, as nbgrader makes it from the instructor's, with each cell's part in the marking."""

import builtins
import copy
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from traitlets.config import Config

from ..course.folder import QUIET
from ..errors import CourseError
from .code import lines_of, names_bound, names_needed, names_used, parse, words_in

# nbgrader's generate_assignment, in its two halves: the gradebook keeps what the first half makes.
BEFORE_HIDING = ("IncludeHeaderFooter", "LockCells", "ClearSolutions", "ClearOutput", "CheckCellMetadata")
HIDING = ("ClearHiddenTests", "ClearMarkScheme")

# A free cell is code that the instructor wrote and the student may change.
Role = Literal["text", "given", "free", "answer", "test", "task"]


@dataclass(frozen=True, eq=False)
class Slot:
    """One cell of the released notebook."""

    position: int
    role: Role
    cell_type: str
    id: str | None
    grade_id: str | None
    released: str
    full: str  # with any hidden tests
    points: float | None
    metadata: dict[str, Any]
    title: str
    model: str  # the instructor's own answer, if it is an answer cell

    @property
    def fixed(self) -> bool:
        return self.role not in ("answer", "free")

    @cached_property
    def question(self) -> str | None:
        """In our own weeks, the key's question that this cell answers or tests."""
        return self.metadata.get("curvework", {}).get("question")

    @cached_property
    def makes_data(self) -> bool:
        return bool(self.metadata.get("curvework", {}).get("data"))

    @cached_property
    def lines(self) -> list[str]:
        return lines_of(self.released)

    @cached_property
    def needs(self) -> set[str]:
        return {self.question} if self.question else names_needed(self.full)


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    slots: tuple[Slot, ...]
    saved: NotebookNode  # what nbgrader's gradebook keeps
    released: NotebookNode

    @cached_property
    def graded(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.points is not None]

    def title_of(self, graded: Slot) -> str:
        """The heading above it, unless other graded cells stand under that too."""
        alone = graded.title and sum(slot.title == graded.title for slot in self.graded) == 1
        return graded.title if alone else graded.grade_id or ""

    @cached_property
    def given_names(self) -> set[str]:
        return set().union(*(names_bound(slot.released) for slot in self.slots if slot.role == "given"))

    @cached_property
    def answer_names(self) -> set[str]:
        """The names that the model answers define or build on, other than the built-ins that they call."""
        names: set[str] = set()
        for model in (slot.model for slot in self.slots if slot.cell_type == "code"):
            names |= (
                names_bound(model) | (names_used(model) - vars(builtins).keys()) if parse(model) else words_in(model)
            )
        return names

    @cached_property
    def telltales(self) -> dict[Slot, set[str]]:
        """For each answer cell of code, the tested names that no other cell defines."""
        bound = {slot: names_bound(slot.model or slot.full) for slot in self.slots if slot.cell_type == "code"}
        times = Counter(name for names in bound.values() for name in names)
        tested = {name for slot in self.slots if slot.role == "test" for name in slot.needs if times[name] == 1}
        return {slot: names & tested for slot, names in bound.items() if slot.role == "answer"}

    def answers_for(self, graded: Slot) -> list[Slot]:
        """The answer cells that a graded cell judges: for a test, the nearest run of them above it."""
        if graded.role != "test":
            return [graded]
        answers: list[Slot] = []
        for slot in reversed(self.slots[: graded.position]):
            if slot.role == "answer" and slot.cell_type == "code":
                answers.insert(0, slot)
            elif answers and (slot.points is not None or slot.makes_data):
                break
        return answers


def make_template(name: str, source: NotebookNode, config: Config, folder: str) -> Template:
    resources = {"nbgrader": {"notebook": name}, "metadata": {"path": folder}}
    try:
        saved = _apply(BEFORE_HIDING, source, config, resources)
        released = _apply(HIDING, saved, config, resources)
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise CourseError(f"nbgrader cannot make {name}.ipynb into an assignment: {cause}. Mend the source.") from error
    slots, title = [], ""
    models = {cell.metadata.nbgrader.get("grade_id"): cell.source for cell in source.cells if utils.is_solution(cell)}
    for position, (full, cell) in enumerate(zip(saved.cells, released.cells, strict=True)):
        if cell.cell_type == "markdown":
            title = next(reversed(re.findall(r"(?m)^#{1,6} +(.+)$", cell.source)), title)
        marks = cell.metadata.get("nbgrader", {})
        points = float(marks["points"]) if utils.is_grade(cell) or utils.is_task(cell) else None
        slots.append(
            Slot(
                position, _role(cell), cell.cell_type, cell.get("id"), marks.get("grade_id"),
                cell.source, full.source, points, full.metadata, title, models.get(marks.get("grade_id"), ""),
            )
        )  # fmt: skip
    return Template(name, tuple(slots), saved, released)


def _apply(steps: Iterable[str], notebook: NotebookNode, config: Config, resources: Any) -> NotebookNode:
    notebook = copy.deepcopy(notebook)
    for step in (*steps, "ComputeChecksums"):
        notebook, _ = getattr(preprocessors, step)(config=config, log=QUIET).preprocess(notebook, resources)
    return notebook


def _role(cell: NotebookNode) -> Role:
    if utils.is_solution(cell):
        return "answer"
    if utils.is_task(cell):
        return "task"
    if cell.cell_type != "code":
        return "text"
    return "test" if utils.is_grade(cell) else "given" if utils.is_locked(cell) else "free"
