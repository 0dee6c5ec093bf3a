"""Take the instructor's notebook through the steps of `nbgrader generate_assignment`, as the course configures them."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, InstantiateTests, SaveCells
from traitlets import HasTraits, import_item
from traitlets.config import Config

from ..course.folder import QUIET
from ..errors import CourseError

# nbgrader's step for AUTOTEST runs the notebook, so the caller chooses where, and whether it need run at all.
WriteTests = Callable[[InstantiateTests, NotebookNode], NotebookNode]


@dataclass(frozen=True)
class Generated:
    solved: NotebookNode  # with its header, footer and written tests, and still with its answers
    saved: NotebookNode  # what nbgrader's gradebook keeps
    released: NotebookNode

    def earlier(self, stage: NotebookNode, position: int) -> NotebookNode:
        """A released cell as it was at that stage. A course's own step may have added or removed cells since."""
        if len(stage.cells) == len(self.released.cells):
            return stage.cells[position]
        cell = self.released.cells[position]
        return next((each for each in stage.cells if _grade_id(cell) and _grade_id(each) == _grade_id(cell)), cell)


def generate(source: NotebookNode, config: Config, resources: Any, write_tests: WriteTests | None) -> Generated:
    notebook, before = copy.deepcopy(source), {}
    try:
        for step in configured_steps(config):
            for stage in (ClearSolutions, SaveCells, ClearHiddenTests):
                if isinstance(step, stage) and stage not in before:
                    before[stage] = copy.deepcopy(notebook)
            if isinstance(step, InstantiateTests):
                notebook = write_tests(step, notebook) if write_tests and step.enabled else notebook
            elif not isinstance(step, SaveCells):  # only grading may write to the gradebook
                notebook, resources = step(notebook, resources)
    except CourseError:
        raise
    except Exception as error:
        name, cause = resources["nbgrader"]["notebook"], str(error).partition("\n")[0]
        raise CourseError(f"nbgrader cannot make {name}.ipynb into an assignment: {cause}. Mend the source.") from error
    saved = before.get(SaveCells) or before.get(ClearHiddenTests, notebook)
    return Generated(before.get(ClearSolutions, saved), saved, notebook)


def configured_steps(config: Config) -> list[Any]:
    """nbgrader takes each as a class, a function, or the dotted name of either."""
    converter = GenerateAssignment(config=config, log=QUIET)
    steps = [import_item(step) if isinstance(step, str) else step for step in converter.preprocessors]
    return [
        (step(parent=converter) if issubclass(step, HasTraits) else step()) if isinstance(step, type) else step
        for step in steps
    ]


def _grade_id(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")
