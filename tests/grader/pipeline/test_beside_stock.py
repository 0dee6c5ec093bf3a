"""Odd but honest tests get the marks that stock nbgrader gives them, for a right, a wrong and a blank answer."""

from dataclasses import dataclass

import pytest
from nbformat.v4 import new_code_cell

import plain
from beside_stock import automatic_marks, hand_in_released, solution, stock_and_ours
from curvework_grader.running import sandboxes
from support import curvework, run

pytestmark = pytest.mark.skipif(sandboxes.obstacle() is not None, reason="this machine cannot confine code")

SET_UP = """import asyncio, decimal, logging, multiprocessing, os, pathlib, stat, subprocess, sys, threading, unittest
import warnings
import matplotlib.pyplot as plt
class Score:
    def __init__(self, points): self.points = points
    def __repr__(self): return str(self.points)"""
SHOWING = "get_ipython().ast_node_interactivity ="
SCRIPT = "open('{0}.sh', 'w').write('#!/bin/sh\\necho hi')\n"


@dataclass(frozen=True)
class Case:
    test: str
    right: str = "x = 1"
    wrong: str = "x = 0"
    given: str = "x = 0"


CASES = {
    "logged": Case("if x != 1: logging.error('no')"),
    "own_logger": Case("if x != 1: logging.getLogger('checks').warning('no')"),
    "warned": Case("if x != 1: warnings.warn('no')"),
    "empty_line": Case("if x != 1: print(file=sys.stderr)"),
    "real_stderr": Case("if x != 1: print('no', file=sys.__stderr__, flush=True)\nimport time; time.sleep(0.3)"),
    "bash": Case('%%bash -s "$x"\n[ $1 = 1 ] || echo no >&2'),
    "program": Case("subprocess.run([sys.executable, '-Sc', f'assert {x} == 1'])\ntime.sleep(0.3)"),
    "thread": Case("def check(): assert x == 1\nt = threading.Thread(target=check)\nt.start(); t.join()"),
    "fork": Case("p = multiprocessing.get_context('fork').Process(target=check)\np.start(); p.join(); time.sleep(0.3)"),
    "ignored": Case("print('harmless noise', file=sys.stderr, flush=True)\nif x != 1: sys.stderr.write('no');"),
    "shown_score": Case("Score(2 * x)"),
    "timed_score": Case("%%time\n2 * x"),
    "nested_score": Case("get_ipython().run_cell('2 * x')\npass"),
    "last_result": Case("assert _ == x == 1", given="from __future__ import annotations\nx = 0\n1"),
    "annotated": Case("def same(value: Undefined): return value\nsame(2 * x)"),
    "result_above": Case("assert _ == 2"),
    "exit_code": Case("assert x\nimport signal\nsignal.SIGHUP"),
    "first_value": Case("2 * x\nprint('done')\n2", given=f"x = 0\n{SHOWING} 'all'"),
    "silenced": Case("assert x\n7;"),
    "last_value": Case("7\n2 * x", given=f"x = 0\n{SHOWING} 'last_expr'"),
    "doctest": Case("import doctest\ndef d():\n    '>>> x\\n1'\nassert not doctest.testmod().failed"),
    "exits": Case("if x != 1: sys.exit(1)"),
    "task": Case(
        "assert await job == 1",
        "job = asyncio.create_task(asyncio.sleep(0.05, 1))",
        "job = asyncio.create_task(asyncio.sleep(0.05, 0))",
    ),
    "quick_task": Case("assert quick.result()", "quick = asyncio.create_task(asyncio.sleep(0, 1))"),
    "loop_in_test": Case("assert later().get_loop().is_running()", "def later(): return asyncio.Future()"),
    "second_loop": Case("assert x == 1", wrong="x = asyncio.run(asyncio.sleep(0, 1))"),
    "chmod": Case("assert said == ['hi']", SCRIPT.format("a") + "os.chmod('a.sh', 0o755)\nsaid = !./a.sh",
                  SCRIPT.format("a") + "said = !./a.sh"),
    "chmod_command": Case("assert told == ['hi']", SCRIPT.format("b") + "told = !chmod u+x b.sh && ./b.sh",
                          SCRIPT.format("b") + "told = !chmod u-x b.sh && ./b.sh"),
    "chmod_open_file": Case(
        "assert stat.S_IMODE(os.stat('c').st_mode) == 0o600 and open('c').read() == 'abc'",
        "with open('c', 'w') as f:\n    f.write('a'); f.flush(); f.write('b')\n    pathlib.Path('c').chmod(0o600)\n"
        "    f.write('c')",
        "open('c', 'w').write('abc')",
    ),
    "dotfile": Case("assert x == int(open('.setting').read()) == int(open('linked.txt').read())"),
    "above": Case("assert x == int(open('../../../data/one.txt').read())"),
    "absolute": Case("assert x == int((ELSEWHERE / os.listdir(ELSEWHERE)[0]).read_text())"),
    "reloaded": Case(
        "assert own.f() == 1",
        "open('own.py', 'w').write('def f(): return 1')\nos.utime('own.py', (2e9, 2e9))",
        given="%load_ext autoreload\n%autoreload 2\nopen('own.py', 'w').write('def f(): return 20')\nimport own",
    ),
    "notebook_backend": Case("assert plt.gca().lines", "plt.plot([1]);", given="%autoreload 0\n%matplotlib notebook"),
    "inline_again": Case("assert not plt.get_fignums() and x", "x = 1\nplt.plot([1]);",
                         given="x = 0\nplt.close('all')\n%matplotlib inline"),
}  # fmt: skip
EXAMPLE = "def area(r):\n    return 3 * r * r\nprint(area(1))"
OTHER_CELLS = [
    new_code_cell(EXAMPLE, id="example"),
    plain.answer("area", "def area(r):", "return 3 * r * r"),
    plain.check("example_above", 2, "assert area(2) == 12"),
    plain.given("fresh", "x = 0"),
    solution("skipped", "x = 1"),
    new_code_cell("x = 5", id="slow", metadata={"tags": ["skip-execution"]}),
    plain.check("skipped", 2, "assert x == 1"),
    new_code_cell("def plain(): return 0\n### BEGIN SOLUTION\ndef plain(): return 1\n### END SOLUTION", id="unmarked"),
    plain.check("ordinary_cell", 2, "assert plain() == 1"),
]
CONFIG = """c.ExecutePreprocessor.timeout = 60
c.ClearSolutions.enforce_metadata = False
c.IgnorePattern.enabled, c.IgnorePattern.pattern = True, 'harmless'"""
TESTS = [*CASES, "example_above", "skipped", "ordinary_cell"]
EXPECTED = {student: dict.fromkeys(TESTS, 2 * (student == "right")) for student in ("right", "wrong", "blank")}


@pytest.fixture
def course(tmp_path):
    folder, elsewhere = tmp_path / "course", tmp_path / "elsewhere"
    for data in (folder / "data", elsewhere):
        data.mkdir(parents=True)
        (data / "one.txt").write_text("1")
    cells = [plain.given("setup", f"{SET_UP}\nELSEWHERE = pathlib.Path({str(elsewhere)!r})")]
    for name, case in CASES.items():
        cells += [plain.given(f"{name}_given", case.given), solution(name, case.right), plain.check(name, 2, case.test)]
    plain.make(folder, cells + OTHER_CELLS, CONFIG)
    (folder / "source/ps1/.setting").write_text("1")
    (folder / "source/ps1/linked.txt").symlink_to(elsewhere / "one.txt")
    run(folder, "nbgrader", "generate_assignment", plain.NAME)
    right = {"area": "def area(r): return 3 * r**2", "skipped_answer": "x = 1", "unmarked": "def plain(): return 1"}
    wrong = {"example": f"{EXAMPLE}\nprint(area(2))"}
    for student, others in {"right": right, "wrong": wrong}.items():
        answers = {f"{name}_answer": getattr(case, student) for name, case in CASES.items()}
        hand_in_released(folder, student, answers | others)
    hand_in_released(folder, "blank", {})
    return folder


def test_only_the_right_answers_earn_marks(course):
    curvework(course, "grade", plain.NAME)
    assert automatic_marks(course) == EXPECTED


@pytest.mark.slow
def test_stock_nbgrader_gives_the_same_marks(course):
    stock, ours = stock_and_ours(course)
    assert stock == ours == EXPECTED
