"""What students and staff of a plain course are told, and the marks that need more than a test's own result."""

import pytest
from nbformat.v4 import new_code_cell

import plain
from beside_stock import automatic_marks
from curvework_grader.running import sandboxes
from support import curvework, edit, standings

needs_confinement = pytest.mark.skipif(sandboxes.obstacle() is not None, reason="this machine cannot confine code")
F = plain.answer("f", "def f():", "return 1")
PATIENT = "c.ExecutePreprocessor.timeout = 60"


def test_no_question_is_headed_by_a_made_up_id():
    def test(cell_id):
        return plain.check(cell_id, 1, "pass")

    cells = [test("cell-f9c1a8"), plain.text("a", "## Sums\n```\n# a comment\n```"), test("cell-0123456789abcdef")]
    cells += [plain.text("b", "## Means"), test("cell-11aa22"), test("cell-33bb44"), test("empty_list")]
    template = plain.template([*cells, new_code_cell("pass")])
    titles = ["Marked cell 1", "Sums", "Means, part 1", "Means, part 2", "empty_list"]
    assert list(map(template.title_of, template.graded)) == titles


@needs_confinement
def test_only_a_visible_test_is_said_to_have_passed(tmp_path):
    visible = {"none": "", "comment": "# assert later", "prepares": "import math\nprint('Go')", "seen": "assert f()"}
    cells = [F, *(plain.check(name, 1, test, "assert f() == 1") for name, test in visible.items())]
    plain.hand_in(plain.make(tmp_path, cells, PATIENT), "s1", plain.solved(cells, f="def f(): return 2"))
    curvework(tmp_path, "grade", plain.NAME)
    verdicts = standings(tmp_path, plain.NAME)["s1"].result.verdicts
    assert [verdict.cell for verdict in verdicts if "that you can see" in verdict.message] == ["seen"]
    assert all("hidden" in verdict.message for verdict in verdicts)


@needs_confinement
def test_a_stub_that_complains_and_a_missing_notebook_earn_nothing(tmp_path):
    stub = "c.ClearSolutions.code_stub = {'python': 'import warnings; warnings.warn(\"to do\")'}"
    cells, second = [F, plain.check("runs", 1, "f();")], [plain.check("always", 1, "assert 'second'")]
    plain.make(tmp_path, cells, f"{PATIENT}\n{stub}")
    plain.write_source(tmp_path, second, "second")
    plain.hand_in(tmp_path, "s1", plain.solved(cells, f='def f():\n    import warnings; warnings.warn("to do")'))
    curvework(tmp_path, "grade", plain.NAME)
    assert automatic_marks(tmp_path) == {"s1": {"runs": 0, "always": 0}}


@needs_confinement
def test_the_instructors_copy_never_stands_in_for_a_students_own_file(tmp_path):
    cells = [F, plain.check("own", 1, "import own")]
    plain.make(tmp_path, cells, f"{PATIENT}\nc.Autograde.exclude_overwriting = {{'ps1': ['own.py']}}")
    (tmp_path / "source/ps1/own.py").touch()
    for student in ("with", "without"):
        plain.hand_in(tmp_path, student, plain.solved(cells))
    plain.hand_in(tmp_path, "with", b"", "own.py")
    assert "Warning" not in curvework(tmp_path, "grade", plain.NAME).out
    assert automatic_marks(tmp_path) == {"with": {"own": 1}, "without": {"own": 0}}
    edit(tmp_path / "nbgrader_config.py", "own.py", ".gitignore")
    assert ".gitignore" in curvework(tmp_path, "grade", plain.NAME, succeeds=False).err


@needs_confinement
def test_a_source_that_fails_its_own_test_is_told_why(tmp_path):
    cells = [plain.given("setup", "LIMIT = 1 / 0"), F, plain.check("limited", 1, "assert f() < LIMIT")]
    plain.hand_in(plain.make(tmp_path, cells, PATIENT), "s1", plain.solved(cells))
    said = " ".join(curvework(tmp_path, "grade", plain.NAME).out.split())
    assert "own tests: limited stopped with `NameError" in said and "code cell 1 stopped with `ZeroDivision" in said


@needs_confinement
def test_a_source_that_fails_only_here_records_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_TERM", "spring")  # a kernel inherits it, and a confined process does not
    cells = [F, plain.check("term", 1, "import os\nassert f() and os.environ['COURSE_TERM']")]
    plain.hand_in(plain.make(tmp_path, cells, PATIENT), "s1", plain.solved(cells, f="def f(): return 1"))
    refusal = curvework(tmp_path, "grade", plain.NAME, succeeds=False).err
    assert "pass under nbgrader" in refusal and "KeyError" in refusal
    assert standings(tmp_path, plain.NAME)["s1"].marks == {}
