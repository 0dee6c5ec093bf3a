"""Grade one plain course twice, with `nbgrader autograde` and with curvework, and give each test's marks."""

import shutil

import nbformat
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

import plain
from support import curvework, run


def solution(name, source, **metadata):
    return new_code_cell(source, id=f"{name}_answer", metadata=plain.marks(f"{name}_answer", solution=True) | metadata)


def hand_in_released(folder, student, answers, notebook=plain.NAME):
    """The notebook that nbgrader released, with the cells of these ids rewritten."""
    released = nbformat.read(folder / "release" / plain.NAME / f"{notebook}.ipynb", 4)
    for cell in released.cells:
        cell.source = answers.get(cell.get("id"), cell.source)
    plain.hand_in(folder, student, released, f"{notebook}.ipynb")


def automatic_marks(folder):
    """By student and test."""
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as gradebook:
        return {
            work.student.id: {grade.name: grade.auto_score for each in work.notebooks for grade in each.grades}
            for work in gradebook.assignment_submissions(plain.NAME)
        }


def stock_and_ours(folder):
    theirs = shutil.copytree(folder, folder.with_name(f"{folder.name}-stock"), symlinks=True)
    run(theirs, "nbgrader", "autograde", plain.NAME)
    curvework(folder, "grade", plain.NAME)
    return automatic_marks(theirs), automatic_marks(folder)
