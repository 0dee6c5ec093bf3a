"""A rebuilt notebook beside what happened when it ran."""

import ast
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from curvework.answers.plain import Absent
from curvework.handin.places import section_end

from ..running.job import VALUE, Limits, Outcome, SecondTry, Step
from ..submissions.code import words_in
from ..submissions.identify import Piece
from ..submissions.rebuild import Rebuilt
from ..submissions.template import Slot

NOTHING = Outcome()
SILENCED = "_curvework_silenced"


def plan(notebook: Rebuilt) -> tuple[Step, ...]:
    steps = [(notebook.pieces[index].slot, step) for index, step in steps_by_piece(notebook)]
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


def steps_by_piece(notebook: Rebuilt) -> list[tuple[int, Step]]:
    """Each step, with the place of its piece. An answer with code under its check is read again after that code."""
    steps, again = [], {}
    for index, piece in enumerate(notebook.pieces):
        own = [(index, step) for step in _steps(piece)]
        if below := under_the_check(notebook, index):
            again[below[-1]] = own
        steps += own + again.pop(index, [])
    return steps


def under_the_check(notebook: Rebuilt, check: int) -> list[int]:
    """Where the student added code between a question's check and the end of its section."""
    slot = notebook.pieces[check].slot
    if not (slot and slot.role == "test" and slot.question):
        return []
    below = range(check + 1, section_end([piece.slot for piece in notebook.pieces], check))
    return [
        index for index in below if notebook.pieces[index].cell_type == "code" and not notebook.pieces[index].untouched
    ]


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
    second_tries: Mapping[str, SecondTry] = field(default_factory=dict)

    def cell_of(self, slot: Slot) -> RunCell:
        return next(cell for cell in self.cells if cell.piece.slot is slot)

    def work_for(self, graded: Slot) -> list[RunCell]:
        """Under a check, the work runs to the last cell that names the answer."""
        below = under_the_check(self.notebook, self.notebook.pieces.index(self.cell_of(graded).piece))
        while below and graded.question not in words_in(self.cells[below[-1]].piece.source):
            below.pop()
        return [self.cells[index] for index in sorted({*self.notebook.work_for(graded), *below})]


def pair(notebook: Rebuilt, shown: list[Outcome], checked: list[Outcome]) -> Executed:
    outcomes: dict[int, tuple[Outcome, Outcome]] = {}
    id_answer, numbered = NOTHING, set()
    for (index, step), *both in zip(steps_by_piece(notebook), shown, checked, strict=True):
        if step.kind != "capture":
            numbered.add(index)
        elif index in numbered:  # the data cell
            id_answer = both[0]
            continue
        if index not in outcomes or has_value(both[0]):
            outcomes[index] = both[0], both[1]
    cells, number = [], 0
    for index, piece in enumerate(notebook.pieces):
        number += index in numbered
        cells.append(RunCell(piece, *outcomes.get(index, (NOTHING, NOTHING)), number))
    return Executed(notebook, tuple(cells), id_answer)


def has_value(captured: Outcome) -> bool:
    return captured.answer is not None and not isinstance(captured.answer, Absent)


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
