"""The student's version and its tests are made by nbgrader's own steps, as the course configures them."""

import nbformat
import pytest
from nbformat.v4 import new_notebook
from nbgrader.api import Gradebook

import plain
from beside_stock import automatic_marks, hand_in_released, stock_and_ours
from curvework_grader.assignments import plain as plain_assignments
from curvework_grader.running import sandboxes
from support import curvework, edit, load, run

pytestmark = pytest.mark.skipif(sandboxes.obstacle() is not None, reason="this machine cannot confine code")

PATTERNS = """python3:
  setup: "import hashlib"
  hash: 'hashlib.md5(({{snippet}} + "{{salt}}").encode()).hexdigest()'
  dispatch: "type({{snippet}})"
  normalize: "repr({{snippet}})"
  check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
  templates:
    default:
      - {test: "{{snippet}}", fail: "it has another value"}
"""
SPELLINGS = {
    "one_hash": "# AUTOTEST f(2)",
    "no_space": "#AUTOTEST f(2); f(3)",
    "hashed": "## HASHED  AUTOTEST f(2)",
    "in_words": "n = 2\n  # now AUTOTEST f(n)",
    "hidden": "### BEGIN HIDDEN TESTS\n# HASHED AUTOTEST f(2)\n### END HIDDEN TESTS",
}
DOUBLE = plain.answer("f", "def f(x):", "open('left-behind', 'w'); return 2 * x")
ANSWERS = {"right": {"f": "def f(x): return x + x"}, "wrong": {"f": "def f(x): return x"}, "blank": {}}


def make(folder, tests, config=""):
    cells = [DOUBLE, *(plain.check(name, 2, test) for name, test in tests.items())]
    plain.make(folder, cells, f"c.ExecutePreprocessor.timeout = 60\n{config}")
    (folder / "autotests.yml").write_text(PATTERNS)
    return cells


def saved_tests(folder):
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as gradebook:
        return {cell.name: cell.source for cell in gradebook.find_notebook(plain.NAME, plain.NAME).source_cells}


def expected(tests):
    return {student: dict.fromkeys(tests, 2 * (student == "right")) for student in ANSWERS}


@pytest.mark.slow
def test_autotest_in_every_spelling_gives_stocks_marks_and_leaves_its_tests(tmp_path):
    folder = tmp_path / "course"
    make(folder, SPELLINGS)
    run(folder, "nbgrader", "generate_assignment", plain.NAME)
    before = saved_tests(folder)
    for student, answers in ANSWERS.items():
        hand_in_released(folder, student, answers)
    stock, ours = stock_and_ours(folder)
    assert stock == ours == expected(SPELLINGS)
    assert saved_tests(folder) == before


def test_a_courses_own_delimiters_and_a_corrected_test(tmp_path, monkeypatch):
    tests = {"plain": "# CHECK f(2)", "hashed": "# SECRET CHECK f(3)"}
    config = "c.InstantiateTests.autotest_delimiter, c.InstantiateTests.hashed_delimiter = 'CHECK', 'SECRET'"
    make(tmp_path, tests, config)
    (template,) = load(tmp_path, plain.NAME).templates
    assert '"4"' in template.slots[1].released and '"6"' not in template.slots[2].released
    assert not (tmp_path / "source/ps1/left-behind").exists()
    for student, answers in ANSWERS.items():
        notebook = nbformat.from_dict(template.released)
        notebook.cells[0].source = answers.get("f", template.slots[0].released)
        plain.hand_in(tmp_path, student, notebook)
    with monkeypatch.context() as patched:
        patched.delattr(plain_assignments, "with_tests_written")  # what was written is kept
        curvework(tmp_path, "grade", plain.NAME)
    assert automatic_marks(tmp_path) == expected(tests)
    edit(tmp_path / "source/ps1/ps1.ipynb", "CHECK f(2)", "CHECK f(0)")
    curvework(tmp_path, "grade", plain.NAME)
    assert automatic_marks(tmp_path)["wrong"] == {"plain": 2, "hashed": 0}


def test_tests_that_cannot_be_written_stop_the_grading(tmp_path):
    cells = make(tmp_path, {"misspelt": "# AUTOTEST g(2)"})
    plain.hand_in(tmp_path, "s1", plain.solved(cells))
    assert "NameError: name 'g' is not defined" in curvework(tmp_path, "grade", plain.NAME, succeeds=False).err
    (tmp_path / "autotests.yml").unlink()
    assert "autotests.yml" in curvework(tmp_path, "grade", plain.NAME, succeeds=False).err


def test_a_header_under_another_root_an_own_step_and_a_step_that_is_off(tmp_path):
    (tmp_path / "course_steps.py").write_text(
        "from nbgrader.preprocessors import NbGraderPreprocessor\nfrom traitlets import Unicode\n"
        "class Fill(NbGraderPreprocessor):\n    value = Unicode().tag(config=True)\n"
        "    def preprocess_cell(self, cell, resources, index):\n"
        "        cell.source = cell.source.replace('BLANK', self.value)\n        return cell, resources\n"
    )
    (tmp_path / "nbgrader_config.py").write_text(
        "c.CourseDirectory.root = 'class'\nc.IncludeHeaderFooter.header = 'source/header.ipynb'\n"
        "c.GenerateAssignment.preprocessors.prepend(['course_steps.Fill'])\nc.Fill.value = '14'\n"
        "c.ClearHiddenTests.enabled = False"
    )
    root = tmp_path / "class"
    plain.write_source(root, [plain.check("t", 2, "pass", "assert f(7) == BLANK")])
    nbformat.write(new_notebook(cells=[DOUBLE]), root / "source/header.ipynb")
    (template,) = load(tmp_path, plain.NAME).templates
    assert "f(7) == 14" in template.slots[1].released
    for student, answers in ANSWERS.items():
        notebook = nbformat.from_dict(template.released)
        notebook.cells[0].source = answers.get("f", template.slots[0].released)
        plain.hand_in(root, student, notebook)
    said = curvework(tmp_path, "grade", plain.NAME).out
    assert "Note" not in said and "Warning" not in said
    assert automatic_marks(root) == expected(["t"])
