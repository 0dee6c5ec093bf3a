"""A rebuilt notebook beside what happened when it ran."""

import ast
import functools
from dataclasses import dataclass, replace

from ..running.job import VALUE, Limits, Outcome, Step
from ..submissions.code import words_in
from ..submissions.identify import Piece
from ..submissions.rebuild import Rebuilt
from ..submissions.template import Slot

NOTHING = Outcome()
SILENCED = "_curvework_silenced"


def plan(notebook: Rebuilt) -> tuple[Step, ...]:
    steps = [(piece.slot, step) for piece in notebook.pieces for step in _steps(piece)]
    if not any(step.kind == "test" for _, step in steps):
        return tuple(replace(step, instructors=False) for _, step in steps)
    template = notebook.template
    # Only names that the student wrote or was shown, so that the model answers give nothing away.
    theirs = tuple(sorted(template.answer_names & words_in("\n".join(p.source for p in notebook.pieces))))

    def as_test(slot: Slot, step: Step) -> Step:
        work = [notebook.pieces[index] for index in notebook.work_for(slot)]
        unanswered = bool(work) and all(piece.untouched for piece in work)
        return replace(step, theirs=theirs, ignored_stderr=template.ignored_stderr, unanswered=unanswered)

    return tuple(as_test(slot, step) if slot and step.kind == "test" else step for slot, step in steps)


def _steps(piece: Piece) -> list[Step]:
    slot = piece.slot
    if piece.cell_type != "code":
        return []
    if slot and slot.role == "test":
        if slot.question:
            return [Step("capture", slot.question, form=slot.metadata["curvework"].get("form", ""))]
        return [Step("test", _as_test(slot.released), _as_test(slot.full) if slot.full != slot.released else None)]
    if slot and slot.skipped:
        return [Step("cell", "")]
    hidden = slot.full if slot and slot.fixed and slot.full != slot.released else None
    cell = Step("cell", piece.source, hidden, instructors=bool(slot and slot.role != "answer"))
    return [cell, *([Step("capture", "student_id")] if slot and slot.makes_data else [])]


@functools.cache
def _as_test(source: str) -> str:
    """Plain Python that keeps its last expression, which is how a test gives partial credit."""
    from IPython.core.inputtransformer2 import TransformerManager  # slow to load, and our own weeks have no such test

    code = TransformerManager().transform_cell(source)
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return code
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        rest_of_line = code.splitlines()[(last.end_lineno or 1) - 1].encode()[last.end_col_offset :]
        name = SILENCED if rest_of_line.lstrip().startswith(b";") else VALUE
        tree.body[-1] = ast.Assign([ast.Name(name, ast.Store())], last.value, lineno=last.lineno)
    return ast.unparse(tree)


@dataclass(frozen=True)
class RunCell:
    piece: Piece
    shown: Outcome  # safe to show to the student
    checked: Outcome  # with the hidden tests
    number: int  # counting code cells from 1, as the feedback page does


@dataclass(frozen=True)
class Executed:
    notebook: Rebuilt
    cells: tuple[RunCell, ...]
    id_answer: Outcome = NOTHING

    def cell_of(self, slot: Slot) -> RunCell:
        return next(cell for cell in self.cells if cell.piece.slot is slot)

    def work_for(self, graded: Slot) -> list[RunCell]:
        return [self.cells[index] for index in self.notebook.work_for(graded)]


def pair(notebook: Rebuilt, shown: list[Outcome], checked: list[Outcome]) -> Executed:
    outcomes = zip(shown, checked, strict=True)
    cells, id_answer, number = [], NOTHING, 0
    for piece in notebook.pieces:
        steps = _steps(piece)
        own = [next(outcomes) for _ in steps] or [(NOTHING, NOTHING)]
        number += bool(steps) and steps[0].kind != "capture"
        cells.append(RunCell(piece, *own[0], number))
        id_answer = own[1][0] if len(own) > 1 else id_answer
    return Executed(notebook, tuple(cells), id_answer)


def trouble(outcome: Outcome, limits: Limits) -> str | None:
    """What went wrong in a step, as a phrase that completes "Cell 4 ..."."""
    if outcome.stopped:
        return {
            "time": f"was stopped after {limits.cell_seconds:g} seconds. Look for a loop that never ends",
            "memory": f"used more than {limits.memory_mb:,} MB of memory, so the notebook was run again without it",
            "crash": "ended the Python process, so the notebook was run again without it",
            "disk": "wrote too much to disk, so the notebook was run again without it",
            "processes": "started too many processes, so the notebook was run again without it",
        }[outcome.stopped]
    if outcome.failure:
        detail = ": ".join(filter(None, (outcome.failure.name, outcome.failure.message)))
        return f"stopped with `{' '.join(detail.replace('`', '').split())[:300].rstrip('.')}`"
    return None
