"""The kit's one-file notebooks, in a real kernel that has another copy of curvework installed and loaded."""

import base64
import copy
import io
import json
import re
import shutil
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from curvework.answers.saved import fingerprint
from curvework.handin.kernel_client import KernelClient
from curvework.standalone import without_set_up
from curvework_grader.files import read_folder
from curvework_grader.release.standalone import standalone_notebooks
from standalone import filled_in
from support import WEEK, curvework, hand_in, load, notebook_bytes, run, standings

CHECK = 'cw.check_notebook("wages-assignment.ipynb");'
AS_COLAB = """
import json, sys, unittest.mock
sys.modules["google"] = sys.modules["google.colab"] = colab = unittest.mock.MagicMock()
colab._message.blocking_request.return_value = {{"ipynb": json.loads({!r})}}
"""


@pytest.fixture(scope="module")
def files(first_release):
    (week,) = (first_release / "course/records/kit/standalone").glob(f"*/{WEEK}")
    return read_folder(week)


def carried(content):
    packed = re.search(r'\("([\w+/=]{1000,})"\)', "".join(json.loads(content)["cells"][0]["source"]))[1]
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
    return {name: archive.read(name) for name in archive.namelist()}


def said(cell):
    return "".join(
        each.get("text") or each.get("evalue") or each.get("data", {}).get("text/plain", "") for each in cell.outputs
    )


@pytest.fixture(scope="module")
def session(files, first_release, tmp_path_factory):
    """The notebook after Run All, and what some more cells said in the same kernel."""
    folder = tmp_path_factory.mktemp("empty")
    notebook = filled_in(files["wages-assignment.ipynb"], first_release, "ann", WEEK)
    on_screen = copy.deepcopy(notebook)
    next(cell for cell in on_screen.cells if cell.id == "cubic_p-answer").source = "cubic_p = no_such_name"
    more = {
        "again": notebook.cells[0].source,
        "where": "import curvework; print(curvework is cw, cw.__file__)",
        "ready": CHECK,
        "change": "r2_change = 0.5",
        "changed": CHECK,
        "colab": AS_COLAB.format(json.dumps(on_screen)) + CHECK,
        "no nbclient": f'sys.modules["nbclient.exceptions"] = None\n{CHECK}',
    }
    cells = {name: new_code_cell(source) for name, source in more.items()}
    everything = [new_code_cell("import curvework; curvework.load"), *notebook.cells, *cells.values()]
    KernelClient(nbformat.NotebookNode(notebook, cells=everything), timeout=300).execute(cwd=str(folder))
    assert list(folder.iterdir()) == []
    return notebook, {name: said(cell) for name, cell in cells.items()}


def test_each_is_the_released_notebook_under_one_folded_cell_and_carries_no_answer(files, first_release):
    assert files.keys() == {"wages-lesson.ipynb", "wages-assignment.ipynb"}
    for name, content in files.items():
        notebook = nbformat.reads(content.decode(), 4)
        nbformat.validate(notebook)
        assert notebook.cells[1:] == nbformat.read(first_release / "notebooks" / WEEK / name, 4).cells
        assert notebook.cells[0].metadata.cellView == "form" and notebook.cells[0].metadata.jupyter.source_hidden
        inside = b"".join(carried(content).values())
        assert b"BEGIN SOLUTION" not in inside and b"curvework_grader" not in inside


def test_the_carried_library_replaces_a_loaded_one_and_outlasts_a_second_run_of_its_cell(session):
    assert re.match(r"True .*curvework-\w+.curvework.__init__", session[1]["where"])


def test_with_no_file_the_hand_in_check_goes_by_the_checks_that_were_run(session):
    assert "Ready to hand in" in session[1]["ready"] and "`write_up`" in session[1]["ready"]
    assert "Not ready" in session[1]["changed"] and "`r2_change` has not been checked" in session[1]["changed"]


def test_where_a_simulated_colab_gives_the_open_notebook_it_is_run_afresh(session):
    assert "no_such_name" in session[1]["colab"] and "Download .ipynb" in session[1]["colab"]
    assert "could not be run afresh" in session[1]["no nbclient"]


@pytest.mark.parametrize("options", [["--saved"], ["--jobs", 1]])
def test_it_grades_like_any_other_and_its_first_cell_is_neither_run_nor_shown(session, course, options):
    notebook = copy.deepcopy(session[0])
    notebook.cells[0].source = notebook.cells[0].source.replace("    import base64", "    exit()\n    import base64")
    hand_in(course, "ann", notebook)
    curvework(course, "grade", WEEK, *options)
    result = standings(course)["ann"].result
    assert {verdict.outcome for verdict in result.verdicts} == {"right", "written"}
    assert not result.notes and not any(verdict.strays for verdict in result.verdicts)
    for step in ("feedback", "autograded"):
        written = read_folder(load(course).course.path(step, WEEK, "ann"))
        assert written and not any(b"_unpack_curvework" in content for content in written.values())


def test_what_a_student_adds_to_the_first_cell_is_kept(files):
    source = "".join(json.loads(files["wages-assignment.ipynb"])["cells"][0]["source"])
    assert without_set_up(f"import os\n{source}\nimport seaborn") == "import os\nimport seaborn"
    assert all(without_set_up(f"{source}\nx = 1".replace("\n", end)) == "x = 1" for end in ("\r\n", "\r"))
    assert fingerprint(source) == fingerprint(source.replace("\n_unpack", "\n\n\n_unpack")) == fingerprint("")


def test_a_weeks_own_data_are_laid_out_and_no_file_is_overwritten(course, tmp_path):
    (course / "solutions" / WEEK / "data").mkdir()
    (course / "solutions" / WEEK / "data/plants.csv").write_text("ours")
    week = load(course).week
    content = standalone_notebooks(week, read_folder(course / "notebooks" / WEEK) | week.files)["wages-lesson.ipynb"]
    (tmp_path / "work/data").mkdir(parents=True)
    (tmp_path / "work/data/plants.csv").write_text("theirs")
    practice = 'import curvework; curvework.Practice("wages-practice.json")._question("")'
    script = "".join(json.loads(content)["cells"][0]["source"]) + f"\ntry: {practice}\nexcept Exception as e: print(e)"
    assert "one of:" in run(tmp_path / "work", "python", "-", input=script).stdout
    assert read_folder(tmp_path / "work/data") == {"plants.csv": b"ours", "plants-earlier-1.csv": b"theirs"}


@pytest.mark.slow
def test_stock_nbgrader_marks_it_with_its_own_library(session, first_release, tmp_path):
    course = shutil.copytree(first_release, tmp_path / "course")
    hand_in(course, "ann", notebook_bytes(session[0]))
    run(course, "nbgrader", "autograde", WEEK)
    marks = [mark for mark in standings(course)["ann"].marks.values() if mark.auto is not None]
    assert marks and all(mark.auto == mark.max_points for mark in marks)
    (executed,) = load(course).course.path("autograded", WEEK, "ann").glob("*.ipynb")
    assert nbformat.read(executed, 4).cells[0].outputs == []
