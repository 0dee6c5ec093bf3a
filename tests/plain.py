"""A small plain nbgrader course: three functions, worth 2 + 3 + 5 points."""

import copy

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

NAME = "ps1"


def marks(grade_id, solution=False, points=None, task=False):
    found = {"grade_id": grade_id, "schema_version": 3, "solution": solution, "locked": not solution, "task": task}
    found["grade"] = points is not None and not task
    return {"nbgrader": found | ({} if points is None else {"points": points})}


def given(grade_id, source):
    return new_code_cell(source, id=grade_id, metadata=marks(grade_id))


def answer(grade_id, header, body):
    source = f"{header}\n    ### BEGIN SOLUTION\n    {body}  # MODEL-TEXT\n    ### END SOLUTION"
    return new_code_cell(source, id=grade_id, metadata=marks(grade_id, solution=True))


def check(grade_id, points, visible, hidden=None):
    source = visible + (f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else "")
    return new_code_cell(source, id=grade_id, metadata=marks(grade_id, points=points))


def essay(grade_id, points):
    return new_markdown_cell("MODEL-TEXT", id=grade_id, metadata=marks(grade_id, solution=True, points=points))


def text(cell_id, source):
    return new_markdown_cell(source, id=cell_id)


CELLS = [
    given("setup", "import math\nOFFSET = 1"),
    text("t1", "## Mean\nWrite `mean`."),
    answer("mean", "def mean(xs):", "return sum(xs) / len(xs)"),
    check("mean_test", 2, "assert mean([1, 3]) == 2", "assert mean([7001, 7003]) == 7002, 'HIDDEN-TEXT'"),
    text("t2", "## Centre\nWrite `centre`."),
    answer("centre", "def centre(xs):", "return [x - mean(xs) for x in xs]"),
    check("centre_test", 3, "assert centre([1, 3]) == [-1, 1]", "print('HIDDEN-TEXT')\nassert centre([7001]) == [0]"),
    text("t3", "## Log\nWrite `shifted_log`."),
    answer("log", "def shifted_log(x):", "return math.log(x + OFFSET)"),
    check("log_test", 5, "assert shifted_log(0) == 0", "assert 8.85 < shifted_log(7001) < 8.86, 'HIDDEN-TEXT'"),
]
RIGHT = {
    "mean": "def mean(xs):\n    total = sum(xs)\n    return total / len(xs)",
    "centre": "def centre(xs):\n    middle = mean(xs)\n    return [x - middle for x in xs]",
    "log": "def shifted_log(x):\n    return math.log(x + OFFSET)",
}
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def write_source(folder, cells=CELLS, notebook=NAME, assignment=NAME, metadata=KERNEL, source="source"):
    path = folder / source / assignment / f"{notebook}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=copy.deepcopy(cells), metadata=metadata), path)


def make(folder, cells=CELLS, config=""):
    write_source(folder, cells)
    (folder / "nbgrader_config.py").write_text(f"c = get_config()\nc.ExecutePreprocessor.timeout = 1\n{config}\n")
    return folder


def template(cells=CELLS):
    from traitlets.config import Config

    from curvework_grader.submissions.template import make_template

    return make_template(NAME, new_notebook(cells=copy.deepcopy(cells), metadata=KERNEL), Config(), ".")


def solved(cells=CELLS, first=None, last=None, **answers):
    """The released notebook with the right answers, except for those given. None leaves a stub."""
    notebook = copy.deepcopy(template(cells).released)
    for cell in notebook.cells:
        cell.source = (RIGHT | answers).get(cell.id) or cell.source
    notebook.cells[1:1] = [new_code_cell(first)] if first else []
    notebook.cells += [new_code_cell(last)] if last else []
    return notebook


def hand_in(folder, student, notebook, name=f"{NAME}.ipynb", submitted="submitted"):
    from curvework_grader.weeks.compose import to_bytes

    path = folder / submitted / student / NAME / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(notebook if isinstance(notebook, bytes) else to_bytes(notebook))
    return path


def feedback(folder, student):
    return (folder / "feedback" / student / NAME / f"{NAME}.html").read_text()
