"""Where nothing was run, a question loses points only if a run would take them too. The others are left open."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from curvework.answers.plain import Absent
from curvework.answers.saved import SavedAnswer, fingerprint

from ..keys.load import Key
from ..submissions.flow import flow_of
from ..submissions.history import made_alike
from ..submissions.saved import SavedAnswers
from ..submissions.template import Slot
from .executed import Executed, RunCell
from .mend_plan import SecondRun
from .unfinished import first_to_stop
from .verdict import Verdict

# Any other error may come of the student's own computer, or of its versions.
ON_ANY_MACHINE = (
    "SyntaxError", "IndentationError", "NameError", "KeyError", "IndexError", "ValueError", "PatsyError",
    "ZeroDivisionError",
)  # fmt: skip
NO_CODE = fingerprint("")
UNSAVED = "its check was not run, or its outputs were cleared"
STALE = "the answer was saved before the last change to its code, or with the cells run in another order"
THEIR_MACHINE = "it stopped with an error that may come of the student's computer"
MENDABLE = "it is not right, but perhaps only because an earlier answer is not"
REMEDY = "Run `curvework grade` where there is a sandbox, or mark what is left open in `curvework mark`."
LEFT_OPEN = "No code was run in marking, so a marker decides this question: {}."
OTHER_CELLS = (
    "This is the answer that your check saved, after your kernel had run code that is no longer in the notebook. "
    "If a restart and Run All gives another, tell your marker."
)


def leave_open(
    ran: Executed, verdicts: list[Verdict], wanted: SecondRun | None, key: Key, typed_id: str
) -> tuple[list[Verdict], str | None]:
    """The verdicts with no points where a run might give more, and the reason to hold the work if there are any."""
    by_question = {verdict.question: verdict for verdict in verdicts if verdict.question}
    short = [
        test
        for test in ran.notebook.template.graded
        if test.role == "test" and by_question[test.question or ""].outcome not in ("right", "followed")
    ]
    if not short:
        return verdicts, None
    saved, mendable = SavedAnswers(ran.notebook, typed_id), _mendable(wanted, by_question, key)
    known = {fingerprint(cell.source): cell.source for cell in ran.notebook.handed_in if cell.cell_type == "code"}
    doubts = defaultdict[str, list[str]](list)
    for test in (test for test in short if _is_attempted(test, ran)):
        question, verdict, own = test.question or "", by_question[test.question or ""], saved.by_test.get(test)
        # A slip is charged once, and an earlier answer that could not be read may have had this one.
        may_recur = doubts.keys() - {MENDABLE} and verdict.outcome in ("wrong", "partial")
        if doubt := _doubt(test, ran, saved, known) or (MENDABLE if may_recur or question in mendable else None):
            doubts[doubt].append(question)
            said = LEFT_OPEN.format(doubt) + f" As it stands: {verdict.message}" * (doubt == MENDABLE)
            by_question[question] = replace(
                verdict, outcome="written", points=None, mistake=None, message=said, blames=[]
            )
        elif own and verdict.outcome in ("wrong", "partial") and not verdict.mistake and _ran_other_code(own, known):
            by_question[question] = replace(verdict, message=f"{verdict.message} {OTHER_CELLS}")
    listed = " ".join(f"For {', '.join(questions)}: {doubt}." for doubt, questions in doubts.items())
    reason = f"It needs a run. {REMEDY} {listed}" if doubts else None
    return [by_question.get(verdict.question or "", verdict) for verdict in verdicts], reason


def _down_to(test: Slot, ran: Executed) -> list[RunCell]:
    """The code that a run would have been through when it last read this answer."""
    end = max(map(ran.cells.index, [*ran.work_for(test), ran.cell_of(test)]))
    code = (cell for cell in ran.cells[: end + 1] if cell.piece.cell_type == "code")
    return [cell for cell in code if not (cell.piece.slot and cell.piece.slot.role == "test")]


def _is_attempted(test: Slot, ran: Executed) -> bool:
    """Without code in its own cells, or other code that sets it, an answer is missing on any machine."""
    work = [cell.piece for cell in ran.work_for(test)]
    written = (cell.piece for cell in _down_to(test, ran) if cell.piece.is_students and not cell.piece.untouched)
    code = (piece for piece in written if fingerprint(piece.source) != NO_CODE)
    return any(piece in work or test.question in flow_of(piece.source).changes for piece in code)


def _doubt(test: Slot, ran: Executed, saved: SavedAnswers, known: Mapping[str, str]) -> str | None:
    if test not in saved.by_test:
        return UNSAVED
    runs, work = saved.by_test[test].runs, ran.work_for(test)
    written = {fingerprint(c.piece.source) for c in work if c.piece.cell_type == "code" and not c.piece.untouched}
    from_the_top = [cell.piece.source for cell in _down_to(test, ran)]
    alike = made_alike(test.question or "", from_the_top, (known[run] for run in runs if run in known))
    is_fresh = saved.is_fresh(test) or isinstance(saved.by_test[test].answer, Absent)
    if not (alike and is_fresh and written <= {NO_CODE, *runs}):
        return STALE
    stopped = first_to_stop(work)
    failure = stopped and stopped.shown.failure
    return THEIR_MACHINE if failure and failure.name not in ON_ANY_MACHINE else None


def _ran_other_code(saved: SavedAnswer, known: Mapping[str, str]) -> bool:
    return not set(saved.runs) <= {NO_CODE, *known}


def _mendable(wanted: SecondRun | None, verdicts: Mapping[str, Verdict], key: Key) -> set[str]:
    """Those for which a second run is wanted, less those in which the key has found a slip of their own.

    The key tries each earlier answer that it follows, so right code on such an answer would have been accepted.
    """
    if wanted is None:
        return set()
    followed = {name for name, verdict in verdicts.items() if verdict.outcome in ("wrong", "partial", "followed")}
    needs = wanted.sections.resting_on({name for name, verdict in verdicts.items() if verdict.outcome != "right"})
    return {q for q in wanted.labels if not (verdicts[q].mistake and needs[q] <= followed & key.needed_by(q))}
