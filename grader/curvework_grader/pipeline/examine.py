"""One submission, from its files to its verdicts. Nothing here writes anything."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..assignments import Assignment, Examined
from ..marking.executed import pair, plan
from ..marking.mend_plan import SecondRun
from ..marking.stray import with_stray_work
from ..marking.unfinished import UNANSWERED
from ..running.extras import extras_for
from ..running.job import Job, Outcome, Run
from ..running.supervise import engine_hold
from ..submissions.identify import Piece
from ..submissions.rebuild import Rebuilt
from ..submissions.submission import Submission, read_submission
from .no_code import without_a_second_run


def read(assignment: Assignment, files: Mapping[str, bytes], decided: Mapping[str, str]) -> Submission:
    submission = read_submission(files, assignment.templates, lambda: assignment.rivals, decided.get("use-file"))
    if "use-id" not in decided:
        return submission
    return replace(submission, notebooks=tuple(_with_id(each, decided["use-id"]) for each in submission.notebooks))


def _with_id(notebook: Rebuilt, student_id: str) -> Rebuilt:
    given = Piece(None, "code", f"student_id = {student_id!r}  # given by your marker")
    pieces = [each for p in notebook.pieces for each in ([given, p] if p.slot and p.slot.makes_data else [p])]
    return replace(notebook, pieces=tuple(pieces))


def job_for(assignment: Assignment, submission: Submission, confined: bool, draw: bool = True) -> Job:
    steps, files = tuple(map(plan, submission.notebooks)), assignment.files_to_run(submission)
    private = assignment.course.private_paths()
    preload = assignment.imports + extras_for(step.code for notebook in steps for step in notebook)
    return Job(steps, files, assignment.limits, confined, draw, private, preload, assignment.readable)


def second_job(first: Job, wanted: SecondRun) -> Job:
    return replace(first, notebooks=(wanted.steps,), draw=False)


def with_second_run(first: Run, wanted: SecondRun, second: Run) -> Run:
    _check_disk(second.shown[0])
    return first.model_copy(update={"second_tries": first.second_tries | wanted.tries(second.shown[0])})


def examine(assignment: Assignment, submission: Submission, run: Run, before: Examined | None = None) -> Examined:
    """Raises Hold where a mark would blame the student for something that may not be their doing.

    `before` is what this gave until a second run was added to `run`.
    """
    notebooks = [pair(*each) for each in zip(submission.notebooks, run.shown, run.checked or run.shown, strict=True)]
    notebooks = [replace(ran, second_tries=run.second_tries) for ran in notebooks]
    _check_disk(each for ran in notebooks for cell in ran.cells for each in (cell.shown, cell.checked))
    examined = ((before and before.mark_again) or assignment.mark)(notebooks)
    examined = without_a_second_run(assignment, examined) if run.from_saved else examined
    # A test may pass with no answer at all, but not in a notebook that was never handed in.
    verdicts = [
        v if v.points is None or f"{v.notebook}.ipynb" in submission.originals else replace(v, **UNANSWERED)
        for v in examined.verdicts
    ]
    verdicts = with_stray_work(verdicts, submission, lambda: assignment.issued)
    return replace(examined, verdicts=verdicts, notes=[*submission.notes, *examined.notes])


def _check_disk(outcomes: Iterable[Outcome]) -> None:
    if any(each.failure and each.failure.message.startswith("[Errno 28]") for each in outcomes):
        raise engine_hold("the disk is full")
