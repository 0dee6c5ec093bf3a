"""The released notebook, as nbgrader makes it from the instructor's, with each cell's part in the marking."""

import builtins
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from traitlets.config import Config

from ..course.folder import QUIET
from .code import lines_of, names_bound, names_needed, names_used, parse, words_in
from .generate import WriteTests, generate

# The ids that nbgrader's toolbar and Jupyter make up.
MADE_UP_ID = re.compile(r"(cell-)?(?=.*\d)[0-9a-f-]{6,}")
FENCED_CODE = re.compile(r"(?ms)^(```|~~~).*?^\1")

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
    model: str  # the instructor's own answer, if the cell holds one
    skipped: bool  # the instructor has tagged it as not to be run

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
    ignored_stderr: str  # a pattern for what a test may write there and still pass

    @cached_property
    def graded(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.points is not None]

    def title_of(self, graded: Slot) -> str:
        """The heading above it. If that does not tell it apart, the name that the instructor gave it, or a number."""
        together = [slot for slot in self.graded if slot.title == graded.title]
        if graded.title and len(together) == 1:
            return graded.title
        if graded.grade_id and not MADE_UP_ID.fullmatch(graded.grade_id):
            return graded.grade_id
        if graded.title:
            return f"{graded.title}, part {together.index(graded) + 1}"
        return f"Marked cell {self.graded.index(graded) + 1}"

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


def make_template(
    name: str, source: NotebookNode, config: Config, folder: str, write_tests: WriteTests | None = None, **course: str
) -> Template:
    """`course` is what nbgrader tells its steps besides the notebook's name, such as the assignment's."""
    resources = {"nbgrader": {"notebook": name, **course}, "metadata": {"path": folder, "name": name}}
    generated = generate(source, config, resources, write_tests)
    slots, title = [], ""
    skip_tag = preprocessors.Execute(config=config, log=QUIET).skip_cells_with_tag
    for position, cell in enumerate(generated.released.cells):
        solved, full = (generated.earlier(stage, position) for stage in (generated.solved, generated.saved))
        if cell.cell_type == "markdown":
            title = next(reversed(re.findall(r"(?m)^#{1,6} +(.+)$", FENCED_CODE.sub("", cell.source))), title)
        marks, role = cell.metadata.get("nbgrader", {}), _role(cell)
        points = float(marks["points"]) if utils.is_grade(cell) or utils.is_task(cell) else None
        model = solved.source if role == "answer" or (role == "free" and solved.source != full.source) else ""
        slots.append(
            Slot(
                position, role, cell.cell_type, cell.get("id"), marks.get("grade_id"), cell.source, full.source,
                points, full.metadata, title, model, skip_tag in cell.metadata.get("tags", ()),
            )
        )  # fmt: skip
    ignoring = preprocessors.IgnorePattern(config=config, log=QUIET)
    pattern = ignoring.pattern if ignoring.enabled else ""
    return Template(name, tuple(slots), generated.saved, generated.released, pattern)


def _role(cell: NotebookNode) -> Role:
    if utils.is_solution(cell):
        return "answer"
    if utils.is_task(cell):
        return "task"
    if cell.cell_type != "code":
        return "text"
    return "test" if utils.is_grade(cell) else "given" if utils.is_locked(cell) else "free"
