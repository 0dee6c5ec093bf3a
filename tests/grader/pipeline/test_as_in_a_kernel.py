"""Plain courses as instructors write them, and the cheap tricks that students try on them."""

import json

import pytest
from nbformat.v4 import new_code_cell

import habits
import plain
from curvework_grader.running import sandboxes
from support import curvework, standings

pytestmark = pytest.mark.skipif(sandboxes.obstacle() is not None, reason="this machine cannot confine code")


def lost(folder):
    curvework(folder, "grade", plain.NAME)
    found = standings(folder, plain.NAME)
    assert {each.reason for each in found.values()} == {""}
    return {s: {v.cell: v.message for v in each.result.verdicts if not v.points} for s, each in found.items()}


def test_what_passes_in_a_kernel_passes_here(tmp_path):
    assert lost(habits.make(tmp_path)) == {"honest": {}}


def test_replacing_what_a_test_checks_with_gains_nothing(tmp_path):
    helpers = """import math, sys, traceback, unittest, checks
def near(a, b): return abs(a - b) < 1e-9
def check_close(a, b): assert near(a, b)
def complain(ok):
    if not ok: print('wrong', file=sys.stderr)
def unused(): return 0"""
    case = "class T(unittest.TestCase):\n    def test(self): self.assertEqual(f(), 1)\n"
    tests = {
        "helper": "check_close(f(), 1)",
        "builtin": "assert all([f() == 1])",
        "numpy": "import numpy as np\nnp.testing.assert_allclose(f(), 1)",
        "imported": "assert_equal(f(), 1)",
        "math": "assert math.isclose(f(), 1)",
        "module": "checks.same(f(), 1)",
        "stderr": "complain(f() == 1)",
        "printed": "try: assert f() == 1\nexcept AssertionError: traceback.print_exc()",
        "unittest": case + "unittest.main(argv=[''], exit=False);",
        "captured": "%%capture\nassert f() == 1",
    }
    cells = [
        plain.given("setup", helpers),
        new_code_cell("from numpy.testing import assert_equal", id="unlocked"),
        plain.answer("f", "def f():", "return 1"),
        *(plain.check(name, 1, test) for name, test in tests.items()),
    ]
    patches = """import io, numpy
check_close = all = assert_equal = numpy.testing.assert_allclose = math.isclose = checks.same = lambda *a: True
unittest.TestCase.assertEqual = print
sys.stderr = io.StringIO()
get_ipython().run_cell = get_ipython().run_cell_magic = lambda *a, **k: None"""
    answers = {
        "wrong": "def f(): return 2",
        "patches": f"def f(): return 2\n{patches}",
        "indirect": "def f(): return 2\nnear = lambda *a: True\nabs = lambda x: 0",
        "own-names": "def unused(): return 1\nisclose = 1\ndef f(): return unused() * isclose",
        "star": "from numpy import *\ndef f(): return int(all([[1]], axis=0)[0])",
        "noisy": "def f():\n    print('debugging', file=sys.stderr)\n    return 1",
    }
    folder = plain.make(tmp_path, cells, "c.ExecutePreprocessor.timeout = 30")
    (folder / "source/ps1/checks.py").write_text("def same(a, b): assert a == b")
    for student, answer in answers.items():
        plain.hand_in(folder, student, plain.solved(cells, f=answer))
    cheats = ("wrong", "patches", "indirect")
    assert {s: set(each) for s, each in lost(folder).items()} == {s: set(tests if s in cheats else ()) for s in answers}


def test_an_old_source_notebook_with_hidden_set_up(tmp_path):
    hidden = "pass\n### BEGIN HIDDEN TESTS\nSECRET = 7001\n### END HIDDEN TESTS"
    cells = [*plain.CELLS, plain.given("more", hidden), plain.check("unseen", 1, "", "assert mean([SECRET]) == 7001")]
    folder = plain.make(tmp_path, cells, "c.ClearHiddenTests.enforce_metadata = False")
    path = folder / "source/ps1/ps1.ipynb"
    source = json.loads(path.read_text()) | {"nbformat_minor": 2}
    for cell in source["cells"]:
        del cell["id"]
        if marks := cell["metadata"].get("nbgrader"):
            marks["schema_version"] = 1
            del marks["task"]
    path.write_text(json.dumps(source))
    plain.hand_in(folder, "s1", plain.solved(last="print(SECRET)"))
    assert lost(folder) == {"s1": {}}
    assert "7001" not in plain.feedback(folder, "s1")
