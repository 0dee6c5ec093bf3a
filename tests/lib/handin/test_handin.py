import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

import curvework as cw
from curvework.answers.reply import NotReady
from manual import blocks, command
from support import ROOT, load, notebook_bytes, worked

NAME = "wages-assignment.ipynb"


@pytest.fixture
def save(tmp_path):
    def save(notebook):
        (tmp_path / NAME).write_bytes(notebook_bytes(notebook))
        return tmp_path / NAME

    return save


def small(*sources):
    cells = [new_code_cell(source, metadata={"nbgrader": {"solution": True}}) for source in sources]
    return nbformat.v4.new_notebook(cells=cells)


def test_a_finished_notebook_that_holds_its_own_check_is_ready_and_is_left_unchanged(pristine_course, save):
    notebook = worked(pristine_course, " S123 ")
    notebook.cells.append(new_code_cell(f"assert {blocks('students.md', 'text')[0].strip()} is None"))
    path = save(notebook)
    _, *arguments = command("students-help.md", "python -m curvework")
    done = subprocess.run([sys.executable, *arguments], cwd=path.parent, capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Ready to hand in.") and "`s123`" in done.stdout
    assert path.read_bytes() == notebook_bytes(notebook)


def test_unanswered_crashed_and_wrong_form_are_told_apart(pristine_course, save):
    key = load(pristine_course).week.key
    skipped, crashed, misshapen = [question.name for question in key.questions if question.form.kind == "number"][-3:]
    written = key.written[0].name
    answers = {skipped: None, crashed: f"{crashed} = deleted", misshapen: f"{misshapen} = [1] * 40", written: None}
    checked = cw.check_notebook(save(worked(pristine_course, "s123", **answers)))
    assert not checked.ready
    for name, kind in {
        skipped: "Unanswered",
        crashed: "Crashes",
        misshapen: "Wrong form",
        written: "Unanswered",
    }.items():
        assert [problem.kind for problem in checked.problems if f"`{name}`" in problem.message] == [kind]
    assert "NameError: name 'deleted' is not defined" in repr(checked)
    assert "a cell above this one" in repr(checked)


def test_a_blank_id_is_named_in_place_of_the_failures_that_it_causes(pristine_course, save):
    checked = cw.check_notebook(save(worked(pristine_course, "  ")))
    assert [problem.kind for problem in checked.problems] == ["No id"]
    assert '`student_id = "ab123"`' in repr(checked) and "not saved were not checked" in repr(checked)


@pytest.mark.parametrize(
    ("source", "cause"), [("while True: pass", "after 2 seconds"), ("import os; os._exit(1)", "ended Python")]
)
def test_a_cell_that_never_finishes_is_named(save, source, cause):
    (problem,) = cw.check_notebook(save(small("x = 1", source, "y = 2")), cell_seconds=2).problems
    assert problem.message.startswith(f"The cell that begins `{source}` ") and cause in problem.message


def test_it_does_nothing_while_being_graded(monkeypatch, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert cw.check_notebook("renamed-by-the-lms.ipynb") is None
    assert capsys.readouterr().out == ""


def test_a_wrong_file_gets_its_remedy(save, tmp_path):
    path = save(nbformat.v4.new_notebook(cells=[new_code_cell("1")]))
    with pytest.raises(NotReady, match="no marked questions"):
        cw.check_notebook(path)
    with pytest.raises(NotReady, match=f'in that folder: "{NAME}"'):
        cw.check_notebook(tmp_path / "wage.ipynb")
    path.write_text('{"cells": [')
    with pytest.raises(NotReady, match="cannot be read"):
        cw.check_notebook(path)


def test_each_check_shows_once_wherever_it_stands_in_its_cell(save):
    path = save(small("x = 1"))
    set_up = f"import curvework as cw; practice = cw.Practice({str(ROOT / 'notebooks/03-wages/wages-practice.json')!r})"
    checks = f"cw.check_notebook({str(path)!r})\npractice.hint('slope_at_16')\npractice.check('slope_at_16')"
    notebook = NotebookClient(small(set_up, checks)).execute()
    shown = [output.data["text/markdown"].split("**")[1] for output in notebook.cells[1].outputs]
    assert shown == ["Not ready yet.", "Hint 1 of 2.", "Not answered yet."]
