"""Notebooks as a student might hand them in, made from the released one and the week's sample attempts."""

import copy
from collections.abc import Mapping

from nbformat import NotebookNode

from ..assignments import WeekAssignment
from ..weeks.compose import ID_LINE


def model_answers(assignment: WeekAssignment) -> dict[str, str]:
    return {cell.question: cell.source for cell in assignment.week.assignment if cell.question}


def worked_notebook(assignment: WeekAssignment, student_id: str, answers: Mapping[str, str]) -> NotebookNode:
    """Questions that `answers` leaves out stay as they were released."""
    (template,) = assignment.templates
    notebook = copy.deepcopy(template.released)
    for slot, cell in zip(template.slots, notebook.cells, strict=True):
        if slot.role == "answer" and slot.question in answers:
            stub = cell.source if cell.cell_type == "code" else ""
            cell.source = stub + answers[slot.question or ""]
        elif slot.role == "answer" and ID_LINE in cell.source:
            cell.source = f"student_id = {student_id!r}"
    return notebook
