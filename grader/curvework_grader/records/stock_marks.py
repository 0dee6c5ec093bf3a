"""Marks that stock nbgrader gave. The only evidence of what they rest on is its executed copy of each notebook."""

import contextlib
import json
from pathlib import Path
from typing import NamedTuple

from ..course.folder import Course
from ..errors import Hold
from .arrival import read_stamp, stamp_in


class _GradedCell(NamedTuple):
    lines: list[str]
    points: float
    is_answer: bool
    is_test: bool


def work_has_changed(course: Course, week: str, student: str) -> bool:
    folder, graded = (course.path(step, week, student) for step in ("submitted", "autograded"))
    with contextlib.suppress(Hold):
        stamps = {read_stamp(stamp_in(each), course.zone) for each in (folder, graded)}
        if len(stamps - {None}) > 1:
            return True
    pairs = (pair for copy in graded.glob("*.ipynb") for pair in _paired(copy, folder / copy.name))
    return any(then.is_answer and then.lines != now.lines for then, now in pairs)


def source_has_changed(course: Course, week: str, student: str) -> bool:
    copies, source = course.path("autograded", week, student).glob("*.ipynb"), course.path("source", week)
    pairs = (pair for copy in copies for pair in _paired(copy, source / copy.name))
    return any(then.points != now.points or (now.is_test and then.lines != now.lines) for then, now in pairs)


def _paired(one: Path, other: Path) -> list[tuple[_GradedCell, _GradedCell]]:
    first, second = _cells(one), _cells(other)
    return [(first[name], second[name]) for name in first.keys() & second.keys()]


def _cells(path: Path) -> dict[str, _GradedCell]:
    """Empty if the file cannot say."""
    found = {}
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        for cell in json.loads(path.read_bytes())["cells"]:
            own, text = cell["metadata"].get("nbgrader") or {}, "".join(cell["source"])
            if "grade_id" in own:
                is_answer = bool(own.get("solution"))
                is_test = bool(own.get("grade")) and not is_answer and "AUTOTEST" not in text  # those are written anew
                lines = [line.rstrip() for line in text.splitlines() if line.strip()]
                found[own["grade_id"]] = _GradedCell(lines, float(own.get("points") or 0), is_answer, is_test)
    return found
