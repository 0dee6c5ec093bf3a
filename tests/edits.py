"""Harmless things that students do to a notebook's cells. Each takes the cells, a place, and a second number."""

import copy

from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell


def is_instructors(cell):
    return cell.get("original") is not None and cell["original"] == cell.source and not cell.get("answer")


def remember(notebook):
    for cell in notebook.cells:
        marks = cell.metadata.get("nbgrader", {})
        cell.update(original=cell.source, answer=marks.get("solution", False), kind=cell.cell_type)
    return notebook.cells


def duplicate(cells, at, _):
    cells.insert(at + 1, copy.deepcopy(cells[at]))
    cells[at + 1]["id"] = "copy"


def delete(cells, at, _):
    if is_instructors(cells[at]):
        del cells[at]


def strip_metadata(cells, at, _):
    cells[at].metadata = {}


def strip_everything(cells, *_):
    for cell in cells:
        cell.metadata = {}
        cell.pop("id", None)


def retype(cells, at, other):
    if cells[at].get("id") not in (None, "copy") and cells[at].get("original") == cells[at].source:
        cells[at].cell_type = ("code", "markdown", "raw")[other % 3]


def move(cells, at, other):
    if is_instructors(cells[at]) or (cells[at].get("id") not in (None, "copy") and abs(other % len(cells) - at) <= 1):
        cells.insert(other % len(cells), cells.pop(at))


def split(cells, at, other):
    lines = cells[at].source.split("\n")
    if len(lines) > 1 and cells[at].cell_type == cells[at].get("kind") == "code":
        cut = 1 + other % (len(lines) - 1)
        second = copy.deepcopy(cells[at])
        cells[at].source, second.source, second["id"] = "\n".join(lines[:cut]), "\n".join(lines[cut:]), "copy"
        cells[at]["kind"] = second["kind"] = "half"
        cells.insert(at + 1, second)


def merge(cells, at, other):
    pair = cells[at : at + 2]
    if len(pair) == 2 and all(cell.cell_type == cell.get("kind") for cell in pair):
        kinds = {cell.cell_type for cell in pair}
        if len(kinds) == 1 or any(is_instructors(cell) and cell.cell_type == "markdown" for cell in pair):
            kept = pair[other % 2] if len(kinds) == 1 else next(cell for cell in pair if cell.cell_type == "code")
            kept.source = "\n\n".join(cell.source for cell in pair)
            kept["kind"] = "merged"
            cells[at : at + 2] = [kept]


def add_scratch(cells, at, other):
    if cells[at].get("kind") != "half":
        scratch = ["print('hello')", "1 / 0", "not python at all", "%pwd", ""]
        cells.insert(at, new_code_cell(scratch[other % 5]) if other % 7 else new_markdown_cell("A note to myself."))


def swap_sections(cells, at, other):
    """Two whole questions change places. A question starts at its heading."""
    starts = [i for i, cell in enumerate(cells) if cell.get("kind") == "markdown" and cell.source.startswith("## ")]
    spans = list(zip(starts, [*starts[1:], len(cells)], strict=True)) if starts else []
    if len(spans) > 1 and all(cell.get("id") not in (None, "copy") for cell in cells if cell.get("answer")):
        (a, b), (c, d) = sorted([spans.pop(at % len(spans)), spans[other % len(spans)]])
        cells[a:d] = cells[c:d] + cells[b:c] + cells[a:b]


def save_elsewhere(cells, *_):
    """As Colab and VS Code do: new cell ids, and metadata of their own."""
    for number, cell in enumerate(cells):
        cell.metadata.update(id=f"x{number}", vscode={"languageId": "python"})
        if cell.get("id") and "nbgrader" in cell.metadata:
            cell["id"] = "copy"


def answer_in_a_copy(cells, at, other):
    """The cell of one answer is copied, to write another answer in."""
    answers = [cell for cell in cells if cell.get("answer") and cell.get("kind") == "code" and cell.get("id")]
    if cells[at] in answers and cells[at].cell_type == "code":
        cells[at].update(metadata=copy.deepcopy(answers[other % len(answers)].metadata), id="copy")


def windows_line_ends(cells, *_):
    for cell in cells:
        cell["windows"] = True


EDITS = [
    duplicate, delete, strip_metadata, strip_everything, retype, move, split, merge, add_scratch, windows_line_ends,
    swap_sections, save_elsewhere, answer_in_a_copy,
]  # fmt: skip
sequences = st.lists(st.tuples(st.sampled_from(EDITS), st.integers(0, 200), st.integers(0, 200)), max_size=5)


def apply(notebook, sequence):
    notebook = copy.deepcopy(notebook)
    cells = remember(notebook)
    for edit, at, other in sequence:
        at %= len(cells)
        if cells[at].get("kind") != "half" or edit in (strip_metadata, strip_everything):
            edit(cells, at, other)
    for cell in cells:
        if cell.get("windows"):
            cell.source = cell.source.replace("\n", "\r\n")
    return notebook
