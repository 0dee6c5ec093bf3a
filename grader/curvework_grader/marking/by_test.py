"""Mark a plain nbgrader question by its test cell."""

import ast

from ..errors import Hold
from ..running.job import Limits
from ..submissions.code import parse
from ..submissions.template import Slot
from .executed import RunCell, trouble
from .unfinished import UNANSWERED, Fields, advice, first_crash, untouched


def by_its_test(slot: Slot, work: list[RunCell], test: RunCell, limits: Limits) -> Fields:
    """Only `shown` is quoted. Of the run with hidden tests, the student learns the mark and no more."""
    most = slot.points or 0
    if test.checked.proof and not test.checked.failure and not test.checked.stopped:
        points = _credit(test.checked.value, slot)
        if points == most:
            return {"outcome": "right", "points": most}
        message = "The test gave part of the credit." if points else "The test ran, and gave no credit."
        return {"outcome": "partial" if points else "wrong", "points": points, "message": message}
    failure = test.shown.failure
    if untouched(work) or (failure and failure.name == "NotImplementedError"):
        return UNANSWERED
    if crash := first_crash(work, limits):
        return crash
    if cause := trouble(test.shown, limits):
        wrong = failure and failure.name == "AssertionError" and not test.shown.stopped
        message = f"The test in cell {test.number} {cause}.{advice(test.shown)}"
        return {"outcome": "wrong" if wrong else "crashed", "points": 0, "message": message}
    seen = "passed the tests that you can see, but " * _shows_a_check(slot.released)
    if test.checked.stopped:
        message = f"Your code {seen}ran out of time or memory, or crashed, in a hidden test."
        return {"outcome": "crashed", "points": 0, "message": message}
    message = f"Your answer {seen}not a hidden one." if seen else "Your answer did not pass a hidden test."
    return {"outcome": "wrong", "points": 0, "message": f"{message} Try it on other cases."}


def _shows_a_check(released: str) -> bool:
    """A cell that only imports, prepares or prints has no test that a student can see."""
    nodes = ast.walk(tree) if (tree := parse(released)) else ()
    return any(
        isinstance(node, ast.Assert) or (isinstance(node, ast.Call) and "assert" in ast.unparse(node.func))
        for node in nodes
    )


def _credit(result: str | None, slot: Slot) -> float:
    most = slot.points or 0
    try:
        points = 0 if result == "False" else float(result or "")
    except ValueError:
        return most
    if not 0 <= points <= most * (1 + 1e-9):
        raise Hold(
            f"Test {slot.grade_id} ended in {points:g}, which nbgrader reads as partial credit, but it is worth "
            f"{most:g}. If no credit is meant, end the test with a semicolon."
        )
    return min(points, most)
