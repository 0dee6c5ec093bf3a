"""What the hand-in check calls ready loses nothing for its form or place, and what it warns of does."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

import curvework as cw
from curvework.handin.kernel_client import KernelClient
from curvework_grader.weeks.compose import ID_LINE
from support import curvework, hand_in, notebook_bytes, standings, worked

PROSE = "The quadratic term is not significant, so I kept the line."
R2_CHANGE = "r2_change = quadratic.rsquared - linear.rsquared"
F_CHANGE = "f_change = quadratic.compare_f_test(linear)[0]"
LAST = "experience_f = with_experience.compare_f_test(quadratic)[0]"


def place(notebook, cell_id):
    return next(index for index, cell in enumerate(notebook.cells) if cell.id == cell_id)


def below(notebook, cell_id, cell):
    notebook.cells.insert(place(notebook, cell_id) + 1, cell)


def untidy(course):
    notebook = worked(course, "untidy", r2_change=None, f_change='f_change = "big"', experience_f=None, write_up=None)
    notebook.cells[place(notebook, "student-id")].source = ID_LINE
    notebook.cells.insert(place(notebook, "student-id"), new_code_cell('student_id = "untidy"'))
    below(notebook, "r2_change", new_code_cell(R2_CHANGE))
    below(notebook, "f_change", new_code_cell(F_CHANGE))
    below(notebook, "write_up", new_code_cell(PROSE))
    notebook.cells.append(new_code_cell(LAST))
    linear = notebook.cells[place(notebook, "linear-answer")]
    notebook.cells[place(notebook, linear.id)] = new_markdown_cell(
        linear.source, id=linear.id, metadata=linear.metadata
    )
    return notebook


def spoilt(course):
    notebook = worked(course, "spoilt", experience_f=None, write_up=None)
    below(notebook, "kept_model", new_code_cell("kept_model = 2"))
    return notebook


def stripped(course):
    notebook = worked(course, "stripped", kept_model=None, write_up=None)
    below(notebook, "kept_model", new_code_cell("kept_model = 3"))
    for cell in notebook.cells:
        cell.metadata = {}
    return notebook


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("agreement") / "course")
    paths = {make.__name__: hand_in(course, make.__name__, make(course)) for make in (untidy, spoilt, stripped)}
    curvework(course, "grade", "03-wages")
    return paths, standings(course)


@pytest.mark.parametrize(
    ("student", "faults"),
    [
        ("untidy", {}),
        ("spoilt", {"kept_model": "wrong-form", "experience_f": "unanswered", "write_up": "unanswered"}),
        ("stripped", {"kept_model": "wrong-form", "write_up": "unanswered"}),
    ],
)
def test_the_check_and_the_grader_find_the_same_faults(graded, student, faults):
    path, verdicts = graded[0][student], graded[1][student].result.verdicts
    assert {each.cell: each.outcome for each in verdicts if each.outcome not in ("right", "written")} == faults
    checked = cw.check_notebook(path)
    kinds = {"Wrong form": "wrong-form", "Unanswered": "unanswered"}
    assert [(each.message.split("`")[1], kinds.get(each.kind)) for each in checked.problems] == list(faults.items())
    assert checked.student_id == student and repr(checked).endswith(f"`{path}`")
    assert "not saved were not checked" in repr(checked)


def test_a_typo_is_listed_once_by_its_section_and_prose_is_called_prose(pristine_course, tmp_path):
    notebook = worked(pristine_course, "s1", linear='linear = cw.fit("log(wage + 1) ~ educ", wokers)')
    below(notebook, "cubic_p", new_code_cell(PROSE))
    del notebook.cells[place(notebook, "experience_f")]
    (path := tmp_path / "wages.ipynb").write_bytes(notebook_bytes(notebook))
    typo, prose, gone = cw.check_notebook(path).problems
    assert typo.message.startswith('The cell for `linear`, under "1. A straight line", stopped with `NameError')
    assert prose.kind == "Text in a code cell" and "The cell that begins `The quadratic term" in prose.message
    assert gone.kind == "Not checked" and "`experience_f`" in gone.message


def test_a_corrected_copy_checks_itself_and_notices_unsaved_work(tmp_path):
    def assignment(answer):
        marks = {"nbgrader": {"solution": True}, "curvework": {"question": "slope"}}
        cells = [
            new_code_cell('import curvework as cw\nstudent_id = "s1"'),
            new_code_cell(answer, metadata=marks),
            new_code_cell('cw.check_form("slope", "number")', metadata={"nbgrader": {"grade": True}}),
            new_markdown_cell('Run `cw.check_notebook("a.ipynb")`.', metadata={"editable": False}),
        ]
        return nbformat.v4.new_notebook(cells=cells)

    corrected = tmp_path / "a-corrected.ipynb"
    nbformat.write(assignment(""), tmp_path / "a.ipynb")
    nbformat.write(assignment("slope = 1"), corrected)
    on_screen, check = assignment("slope = 1"), 'cw.check_notebook("a.ipynb")'
    on_screen.cells += map(new_code_cell, [f"__session__ = {str(corrected)!r}", check, "slope = 2", check])
    KernelClient(on_screen, resources={"metadata": {"path": tmp_path}}).execute()
    before, after = (on_screen.cells[at].outputs[0].data["text/plain"] for at in (-3, -1))
    assert before.startswith("Ready to hand in. Checked `a-corrected.ipynb`") and before.endswith(f"`{corrected}`")
    assert "not checked: `a.ipynb`" in before and "Run All Cells" in before
    assert after.startswith("Not ready yet.") and "last ran for `slope` is not in the saved file" in after
    nbformat.write(on_screen := nbformat.v4.new_notebook(cells=on_screen.cells[:4]), corrected)
    assert "Run All Cells" not in repr(cw.check_notebook(corrected))
    on_screen.cells[1].source = "slope = 3"
    nbformat.write(on_screen, corrected)
    assert "Run All Cells" in repr(cw.check_notebook(corrected))
