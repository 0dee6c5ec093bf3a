"""Run the instructor's own notebook first, so that a class is never given zeros for what this machine lacks."""

from ..assignments import Assignment
from ..errors import CourseError, Hold
from ..marking.executed import trouble
from ..records.runs import RunStore
from ..running.executors import Workers
from ..running.job import Run
from ..running.supervise import run_job
from ..submissions.identify import Piece
from ..submissions.rebuild import Rebuilt
from ..submissions.submission import Submission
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
    return Submission(solved, {}, (), {f"{name}.ipynb": to_bytes(nb) for name, nb in assignment.sources.items()})


def _check(assignment: Assignment, run: Run) -> str | None:
    try:
        examined = examine(assignment, _model_submission(assignment), run)
    except Hold as hold:
        return f"The source notebook of {assignment.name} would be held: {hold}"
    failed = [v.cell for v in examined.verdicts if v.points is not None and v.points < v.max_points]
    for ran in examined.notebooks if failed else ():
        for cell in ran.cells:
            outcome = cell.checked
            if outcome.stopped or (outcome.failure and outcome.failure.name in MACHINE_FAULTS):
                cause = trouble(outcome, assignment.limits)
                raise CourseError(
                    f"{assignment.name} cannot be graded here, so nothing was recorded: in your own "
                    f"{ran.notebook.template.name}.ipynb, code cell {cell.number} {cause}. "
                    "Install what it needs, put its data beside it, or raise its limits."
                )
    tests = {slot.grade_id for template in assignment.templates for slot in template.slots if slot.role == "test"}
    if failed := [cell for cell in failed if cell in tests]:
        return f"The source notebook of {assignment.name} does not pass its own tests: {', '.join(failed)}."
    return None
