"""One submission, from its files to its verdicts. Nothing here writes anything."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from curvework.answers.plain import TextAnswer
from curvework.data.draws import canonical_id

from ..assignment import Assignment
from ..errors import Hold
from ..keys.load import KeyFault
from ..marking.executed import Executed, pair, plan, trouble
from ..marking.follow import Marker
from ..marking.identity import BLANK
from ..marking.notebook import mark_notebook
from ..marking.verdict import Verdict
from ..running.job import Job, Run
from ..running.supervise import engine_hold
from ..submissions.identify import Piece
from ..submissions.rebuild import Rebuilt
from ..submissions.submission import Submission, read_submission


@dataclass(frozen=True)
class Examined:
    notebooks: list[Executed]
    verdicts: list[Verdict]
    notes: list[str]
    typed_id: str | None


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
    steps, files = tuple(map(plan, submission.notebooks)), assignment.files_with(submission.files)
    if not assignment.week:
        files |= submission.originals  # a test may read the notebook, and one notebook may %run another
    return Job(steps, files, assignment.limits, confined, draw, assignment.course.private_paths(), assignment.imports)


def examine(assignment: Assignment, submission: Submission, run: Run) -> Examined:
    """Raises Hold where a mark would blame the student for something that may not be their doing."""
    notebooks = [pair(*each) for each in zip(submission.notebooks, run.shown, run.checked or run.shown, strict=True)]
    notes, marker, typed_id = list(submission.notes), None, None
    for cell in (cell for ran in notebooks for cell in ran.cells):
        if any(each.failure and each.failure.message.startswith("[Errno 28]") for each in (cell.shown, cell.checked)):
            raise engine_hold("the disk is full")
    try:
        if assignment.week:
            typed_id = _typed_id(notebooks[0], assignment)
            marker = Marker(assignment.week.truth(typed_id))
            notes += [f"Their data break the assumption {each.name}." for each in marker.truth.broken_assumptions()]
        verdicts = [v for ran in notebooks for v in mark_notebook(ran, assignment.limits, marker, typed_id or "")]
    except KeyFault as fault:
        raise Hold(f"The key failed, which is not the student's fault: {fault}") from fault
    if any(verdict.points is not None and verdict.points < verdict.max_points for verdict in verdicts):
        _check_modules(notebooks)
    return Examined(notebooks, verdicts, notes, typed_id)


def _typed_id(ran: Executed, assignment: Assignment) -> str:
    answer = ran.id_answer.answer
    typed = canonical_id(answer.text) if isinstance(answer, TextAnswer) else ""
    if not typed:
        raise Hold(BLANK)
    for cell in ran.cells:
        slot = cell.piece.slot
        if slot and slot.role == "given" and (cause := trouble(cell.shown, assignment.limits)):
            raise Hold(f"Its set-up did not run: cell {cell.number} {cause}.")
        if slot and slot.makes_data:
            break
    return typed


def _check_modules(notebooks: list[Executed]) -> None:
    """A package that the student had, and this machine lacks, is our failure. A misspelt one is theirs."""
    for cell in (cell for ran in notebooks for cell in ran.cells):
        failure = cell.shown.failure
        installs = cell.piece.ran_cleanly and failure and failure.name == "ModuleNotFoundError"
        if failure and installs and (module := re.search(r"'([\w.]+)'", failure.message)):
            raise Hold(
                f"It imports {module[1]}, which the student had and this machine lacks. Install it, and grade again."
            )
