"""Errors that may be this machine's doing. Where no saved answer speaks for the student, they hold the work."""

import re
import sys
from difflib import get_close_matches

from ..errors import Hold
from ..running.job import Failure
from ..submissions.code import modules_imported
from ..submissions.flow import flow_of
from ..submissions.saved import SavedAnswers
from ..submissions.template import Slot, Template
from .executed import Executed, RunCell
from .unfinished import untouched

# A path from a root, a drive or a home folder, or an address on the network.
ELSEWHERE = re.compile(r"""["'](?:[/~]|\\\\|[A-Za-z]:[/\\]|\.\.[/\\]|\w+://)""")
NO_ACCESS = ("FileNotFoundError", "PermissionError", "OSError", "NotADirectoryError", "URLError", "ConnectionError")
# These come of the notebook itself, or of an earlier error, on any machine.
THEIR_OWN = ("NameError", "NotReady", "NotImplementedError")


def check_our_machine(ran: Executed, lost: list[Slot], saved: SavedAnswers) -> None:
    """`lost` has the tests of the questions that lost points."""
    failed = [cell for cell in ran.cells if cell.piece.origin and (cell.shown.failure or cell.shown.stopped)]
    for test in lost if failed else ():
        work, check = ran.work_for(test), ran.cell_of(test)
        if untouched(work) or (test in saved.by_test and saved.is_fresh(test)):
            continue
        for cell in failed:
            reaches = _reaches(cell, [*work, check], ran, test.question or "")
            if reaches and (cause := _cause(cell, ran.notebook.template, saved)):
                raise Hold(f"{cause} No saved answer stands in for `{test.question}`.")


def _cause(cell: RunCell, template: Template, saved: SavedAnswers) -> str | None:
    origin, failure = cell.piece.origin, cell.shown.failure
    assert origin
    current = not saved.outputs_are_stale(origin)
    if current and origin.error and (not failure or origin.error[0] in (failure.name, "KeyboardInterrupt")):
        return None  # it failed for them too
    ran_for_them = current and origin.ran_cleanly
    if cell.shown.stopped or not failure:
        limit = f"Cell {cell.number} ran for the student, but was stopped here. Raise the limits, or mark it by hand."
        return limit if ran_for_them else None
    if (module := _missing_module(failure)) and (ran_for_them or not _is_misspelt(module, template)):
        return f"It imports {module}, which this machine lacks. Install it and grade again, or mark it by hand."
    error = " ".join(f"{failure.name}: {failure.message}".split())[:200]
    if failure.name in NO_ACCESS and (ran_for_them or ELSEWHERE.search(f"{failure.message} {failure.line}")):
        return f"Cell {cell.number} needs a file, folder or address that is not here ({error}). Mark it by hand."
    if ran_for_them and failure.name not in THEIR_OWN:
        return (
            f"Cell {cell.number} ran for the student, but fails here, perhaps for a version ({error}). Mark it by hand."
        )
    return None


def _missing_module(failure: Failure) -> str | None:
    named = re.search(r"'([\w.]{1,200})'", failure.message) if failure.name == "ModuleNotFoundError" else None
    return named[1] if named else None


def _is_misspelt(module: str, template: Template) -> bool:
    imported = {name for slot in template.slots for name in modules_imported(slot.model or slot.released)}
    known = {*imported, *(name.partition(".")[0] for name in imported), *sys.stdlib_module_names, "scipy"}
    return bool(get_close_matches(module.casefold(), known, n=1, cutoff=0.8))


def _reaches(failed: RunCell, work: list[RunCell], ran: Executed, question: str) -> bool:
    """Whether the cell is part of a question's work, or that work rests on something that it should have made."""
    own = {cell.piece for cell in work}
    pieces = [cell.piece for cell in ran.cells]
    spoilt: set[str] = set()
    for piece in pieces[pieces.index(failed.piece) : max(map(pieces.index, own)) + 1]:
        flow = flow_of(piece.source if piece.cell_type == "code" else "")
        if piece is failed.piece or flow.reads & spoilt:
            if piece in own and (piece.is_students or piece is failed.piece):
                return True
            # An import that fails leaves the name as an earlier import set it.
            spoilt |= flow.changes | (flow.imports - ran.notebook.template.given_names)
    return question in spoilt
