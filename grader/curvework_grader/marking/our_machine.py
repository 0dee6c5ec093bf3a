"""Errors that may be this machine's doing. Where no saved answer speaks for the student, they hold the work."""

import re
import sys
from dataclasses import replace
from difflib import get_close_matches

from ..errors import Hold
from ..running.job import Failure
from ..submissions.code import modules_imported
from ..submissions.flow import flow_of
from ..submissions.identify import Piece
from ..submissions.saved import SavedAnswers
from ..submissions.template import Slot, Template
from .executed import Executed, RunCell
from .mend_plan import CodeSections
from .verdict import Verdict

# A path from a root, a drive or a home folder, or an address on the network.
ELSEWHERE = re.compile(r"""["'](?:[/~]|\\\\|[A-Za-z]:[/\\]|\.\.[/\\]|\w+://)""")
NO_ACCESS = ("FileNotFoundError", "PermissionError", "OSError", "NotADirectoryError", "URLError", "ConnectionError")
# These come of the notebook itself, or of an earlier error, on any machine.
THEIR_OWN = ("NameError", "NotReady", "NotImplementedError")
UNMENDABLE = (
    "This answer is not right, but it rests on {}, and its code does not run on the grader's computer. "
    "Your marker decides whether the earlier fault is its only one."
)


def check_our_machine(ran: Executed, lost: list[Slot], saved: SavedAnswers, set_aside: set[Slot]) -> None:
    """`lost` has the tests of the questions that lost points, and `set_aside` those whose saved answer was not used."""
    causes = _causes(ran, saved) if lost else {}
    code = (piece.source for piece in ran.notebook.pieces if causes and piece.cell_type == "code" and piece.is_students)
    # An answer that no cell sets is missing on any machine.
    attempted = set[str]().union(*(flow_of(source).changes for source in code))
    for test in (test for test in lost if test.question in attempted):
        witnessed = test in saved.by_test.keys() - set_aside and saved.is_fresh(test)
        if not witnessed and (cause := _reaching(test, ran, causes)):
            raise Hold(f"{cause} No saved answer stands in for `{test.question}`.")


def leave_unmendable(ran: Executed, verdicts: list[Verdict], typed_id: str) -> list[Verdict]:
    """Code that cannot run here cannot be run again to see if an earlier slip was its only fault. A person decides."""
    short = {verdict.question for verdict in verdicts if verdict.question and verdict.falls_short}
    if len(short) < 2 or not _failed(ran) or not (causes := _causes(ran, SavedAnswers(ran.notebook, typed_id))):
        return verdicts
    sections = CodeSections(ran, typed_id)
    needs = sections.resting_on(short)
    work = {question: {cell.piece for cell in ran.work_for(test)} for question, test in sections.tests.items()}

    def settled(verdict: Verdict) -> Verdict:
        question = verdict.question or ""
        if not (question in short and needs.get(question) and sections.is_attempted(question)):
            return verdict
        # The second run has model answers in place of the other questions' cells that fail here.
        replaced = set[Piece]().union(*work.values()) - work[question]
        if not _reaching(sections.tests[question], ran, {p: why for p, why in causes.items() if p not in replaced}):
            return verdict
        message = UNMENDABLE.format(" and ".join(f"`{name}`" for name in sorted(needs[question])))
        text = f"{message} The answer as it was saved earns {verdict.points:g}. {verdict.message}"
        return replace(verdict, outcome="written", points=None, mistake=None, message=message, text=text)

    return list(map(settled, verdicts))


def _failed(ran: Executed) -> list[RunCell]:
    return [cell for cell in ran.cells if cell.piece.origin and (cell.shown.failure or cell.shown.stopped)]


def _causes(ran: Executed, saved: SavedAnswers) -> dict[Piece, str]:
    return {cell.piece: cause for cell in _failed(ran) if (cause := _cause(cell, ran.notebook.template, saved))}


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
    if (module := missing_module(failure)) and (ran_for_them or not _is_misspelt(module, template)):
        return f"It imports {module}, which this machine lacks. Install it and grade again, or mark it by hand."
    error = " ".join(f"{failure.name}: {failure.message}".split())[:200]
    if failure.name in NO_ACCESS and (ran_for_them or ELSEWHERE.search(f"{failure.message} {failure.line}")):
        return f"Cell {cell.number} needs a file, folder or address that is not here ({error}). Mark it by hand."
    if ran_for_them and failure.name not in THEIR_OWN:
        return (
            f"Cell {cell.number} ran for the student, but fails here, perhaps for a version ({error}). Mark it by hand."
        )
    return None


def missing_module(failure: Failure) -> str | None:
    named = re.search(r"'([\w.]{1,200})'", failure.message) if failure.name == "ModuleNotFoundError" else None
    return named[1] if named else None


def _is_misspelt(module: str, template: Template) -> bool:
    imported = {name for slot in template.slots for name in modules_imported(slot.model or slot.released)}
    known = {*imported, *(name.partition(".")[0] for name in imported), *sys.stdlib_module_names, "scipy"}
    return bool(get_close_matches(module.casefold(), known, n=1, cutoff=0.8))


def _reaching(test: Slot, ran: Executed, causes: dict[Piece, str]) -> str | None:
    """The cause of a failure in a question's own work, or in a cell that should have made something that it uses."""
    own = {cell.piece for cell in (*ran.work_for(test), ran.cell_of(test))}
    spoilt: dict[str, str] = {}
    for piece in ran.notebook.pieces[: max(map(ran.notebook.pieces.index, own)) + 1]:
        flow = flow_of(piece.source if piece.cell_type == "code" else "")
        if cause := next((spoilt[name] for name in sorted(flow.reads & spoilt.keys())), causes.get(piece)):
            if piece in own and (piece.is_students or piece in causes):
                return cause
            # An import that fails leaves the name as an earlier import set it.
            spoilt |= dict.fromkeys(flow.changes | (flow.imports - ran.notebook.template.given_names), cause)
    return spoilt.get(test.question or "")
