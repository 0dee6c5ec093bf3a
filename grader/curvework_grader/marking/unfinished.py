"""Work that is unanswered or that crashed, however it is marked."""

from typing import Any

from ..running.job import Limits, Outcome
from ..submissions.code import names_bound
from .executed import RunCell, trouble

Fields = dict[str, Any]
UNANSWERED: Fields = {"outcome": "unanswered", "points": 0, "message": "You did not answer this question."}


def untouched(work: list[RunCell]) -> bool:
    return bool(work) and all(cell.piece.untouched for cell in work)


def last_try(work: list[RunCell]) -> list[RunCell]:
    """The work from the last cell that ran to its end and stored the answer. What failed before it was put right."""
    names = {cell.piece.slot.question for cell in work if cell.piece.slot}
    finished = (index for index, cell in enumerate(work) if not (cell.shown.failure or cell.shown.stopped))
    return work[max((index for index in finished if names & names_bound(work[index].piece.source)), default=0) :]


def first_to_stop(work: list[RunCell]) -> RunCell | None:
    """The first cell of the student's work that did not finish."""
    for cell in last_try(work):
        stub = cell.shown.failure and cell.shown.failure.name == "NotImplementedError"
        if not stub and (cell.shown.failure or cell.shown.stopped):
            return cell
    return None


def first_crash(work: list[RunCell], limits: Limits) -> Fields | None:
    if not (cell := first_to_stop(work)):
        return None
    message = f"Cell {cell.number} {trouble(cell.shown, limits)}.{advice(cell.shown)}"
    return {"outcome": "crashed", "points": 0, "message": message}


def advice(outcome: Outcome) -> str:
    if outcome.stopped or not outcome.failure:
        return ""
    return {
        "NameError": " That name is misspelt, or the earlier cell that should define it did not finish.",
        "FileNotFoundError": " Only the files that came with the assignment are there when it is graded.",
        "PermissionError": " A notebook cannot use the network, or files outside its own folder, when it is graded.",
    }.get(outcome.failure.name, "")
