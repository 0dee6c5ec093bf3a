"""Run the instructor's own notebook first, so that a class is never given zeros for what this machine lacks."""

import copy

from ..assignments import Assignment
from ..assignments.kernel import tests_passed
from ..errors import CourseError, Hold
from ..marking.executed import Executed, trouble
from ..records.runs import RunStore
from ..running.executors import Workers
from ..running.job import Limits, Run
from ..running.supervise import run_job
from ..submissions.identify import Piece
from ..submissions.rebuild import Rebuilt
from ..submissions.submission import Submission
from ..submissions.template import Slot
from ..weeks.compose import to_bytes
from .examine import examine, job_for

CONTROL = "\0control"  # no student's folder can have this name
MACHINE_FAULTS = (
    "ImportError", "ModuleNotFoundError", "PermissionError", "FileNotFoundError", "OSError", "URLError",
    "ConnectionError", "gaierror", "MemoryError",
)  # fmt: skip


def run_control(assignment: Assignment, workers: Workers, runs: RunStore, confined: bool) -> list[str]:
    """Raises if the machine is at fault. Returns a warning if the instructor's answers merely fail a test."""
    job = job_for(assignment, _model_submission(assignment), confined, draw=False)
    try:
        stored = runs.load(CONTROL, job)
        run = stored.run if stored else workers.executor.submit(run_job, job).result()
    except Exception as error:
        raise CourseError(f"The source notebook could not be run, so nothing was recorded. {error}") from error
    warning = _check(assignment, run)
    runs.save(CONTROL, job, run)
    return [warning] if warning else []


def _model_submission(assignment: Assignment) -> Submission:
    solved = tuple(
        Rebuilt(template, tuple(Piece(slot, slot.cell_type, slot.model or slot.released) for slot in template.slots))
        for template in assignment.templates
    )
    return Submission(
        solved, assignment.files, (), {f"{name}.ipynb": to_bytes(nb) for name, nb in assignment.sources.items()}
    )


def _check(assignment: Assignment, run: Run) -> str | None:
    try:
        examined = examine(assignment, _model_submission(assignment), run)
    except Hold as hold:
        return f"The source notebook of {assignment.name} would be held: {hold}"
    failed = {v.place for v in examined.verdicts if v.points is not None and v.points < v.max_points}
    cells = [(ran.notebook.template.name, cell) for ran in examined.notebooks for cell in ran.cells]
    for name, cell in cells if failed else ():
        outcome = cell.checked
        if outcome.stopped or (outcome.failure and outcome.failure.name in MACHINE_FAULTS):
            raise CourseError(
                f"{assignment.name} cannot be graded here, so nothing was recorded: in your own {name}.ipynb, "
                f"code cell {cell.number} {trouble(outcome, assignment.limits)}. Install what it needs, put its data "
                "beside it or name their folder in c.Curvework.shared_data, or raise its limits."
            )
    causes = {
        place: _why_failed(ran, slot, assignment.limits)
        for ran in examined.notebooks
        for slot in ran.notebook.template.graded
        if slot.role == "test" and (place := (ran.notebook.template.name, slot.grade_id or "")) in failed
    }
    if not causes:
        return None
    passed = _passed_in_a_kernel(assignment)
    if ours_alone := [f"{place[1]} {cause}" for place, cause in causes.items() if place in passed]:
        raise CourseError(
            f"{assignment.name} cannot be graded here, so nothing was recorded. Your own answers pass under nbgrader, "
            f"but here {'; '.join(ours_alone)}. docs/nbgrader-courses.md says how the two differ."
        )
    listed = "; ".join(f"{cell} {cause}" for (_, cell), cause in causes.items())
    return f"The source notebook of {assignment.name} does not pass its own tests: {listed}."


def _why_failed(ran: Executed, test: Slot, limits: Limits) -> str:
    outcome = ran.cell_of(test).checked
    line = f" at `{outcome.failure.line}`" if outcome.failure and outcome.failure.line else ""
    ending = f"ended in {outcome.value}, which is read as its mark unless a semicolon follows"
    cause = f"{trouble(outcome, limits) or ending}{line}"
    above = (cell for cell in ran.cells[: test.position] if cell.piece.slot and cell.piece.slot.role != "test")
    broken = next((cell for cell in above if cell.checked.failure), None)
    return f"{cause}, after code cell {broken.number} {trouble(broken.checked, limits)}" if broken else cause


def _passed_in_a_kernel(assignment: Assignment) -> set[tuple[str, str]]:
    """Tells a fault in the instructor's notebook from a difference in how we run it."""
    model = _model_submission(assignment)
    notebooks = {each.template.name: copy.deepcopy(each.template.released) for each in model.notebooks}
    for solved in model.notebooks:
        for cell, slot in zip(notebooks[solved.template.name].cells, solved.template.slots, strict=True):
            cell.source = slot.model or slot.full
    try:
        return tests_passed(notebooks, assignment.files_to_run(model), assignment.course.config)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        raise CourseError(
            f"The source notebook of {assignment.name} fails a test here, and nbgrader cannot run it ({cause}). "
            "Nothing was recorded."
        ) from error
