"""The student's own machine as a second witness: mark the answers that it saved, and keep the better verdict."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from curvework.answers.kinds.choice import ChoiceForm, TextAnswer, plain_words
from curvework.answers.plain import PACKED, Answer

from ..files import digest
from ..keys.declare import CodeQuestion
from ..keys.load import Key
from ..running.job import Failure, Outcome
from ..submissions.saved import SavedAnswers
from ..submissions.template import Slot
from .asides import DIFFERS, OURS_COUNTS, SAVED_COUNTS
from .executed import Executed, RunCell
from .our_machine import check_our_machine
from .verdict import Verdict

TWO_OPTIONS = DIFFERS + ': your check saved "{saved}", and the code gave "{ours}". Your marker will settle it.'

Marking = Callable[[Executed], Iterable[Verdict]]


def with_saved_answers(ran: Executed, verdicts: list[Verdict], key: Key, typed_id: str, mark: Marking) -> list[Verdict]:
    """`verdicts` are those of our run, and `mark` gave them. Raises Hold if our machine may have cost a point."""
    saved = SavedAnswers(ran.notebook, typed_id)
    graded = ran.notebook.template.graded
    differing = (t for t, each in saved.by_test.items() if not _identical(each.answer, ran.cell_of(t).shown.answer))
    set_aside: set[Slot] = set()
    if any(map(saved.is_fresh, differing)):
        fresh = {test: each.answer for test, each in saved.by_test.items() if saved.is_fresh(test)}
        ours = dict(zip(graded, verdicts, strict=True))
        theirs = dict(zip(graded, mark(_on_their_machine(ran, fresh)), strict=True))
        # A saved slip that is not charged, since our run did better, must not make later wrong answers right.
        uncharged = {test for test in fresh if (theirs[test].points or 0) < (ours[test].points or 0)}
        if uncharged and (following := [test for test in fresh if theirs[test].outcome == "followed"]):
            rest = {test: answer for test, answer in fresh.items() if test not in uncharged}
            without = dict(zip(graded, mark(_on_their_machine(ran, rest)), strict=True))
            set_aside = {test for test in following if without[test].falls_short}
        verdicts = [
            _better(ours[slot], theirs[slot], _options(key, slot, ran, fresh[slot]))
            if slot in fresh.keys() - set_aside
            else replace(ours[slot], findings=theirs[slot].findings)  # by the models that they saw
            for slot in graded
        ]
    lost = [slot for slot, v in zip(graded, verdicts, strict=True) if slot.role == "test" and v.falls_short]
    check_our_machine(ran, lost, saved, set_aside)
    return verdicts


def flags(verdicts: Iterable[Verdict]) -> list[str]:
    names = ", ".join(verdict.cell for verdict in verdicts if verdict.runs_differently)
    return [f"It does not run the same from the top: its saved answers and our run disagree on {names}."] * bool(names)


def _identical(saved: Answer, ours: Answer | None) -> bool:
    return ours is not None and saved.model_dump_json(context=PACKED) == ours.model_dump_json(context=PACKED)


def _on_their_machine(ran: Executed, answers: dict[Slot, Answer]) -> Executed:
    """Our run, with their answers and their errors in place of ours."""

    def as_saved(cell: RunCell) -> RunCell:
        piece = cell.piece
        if piece.slot and piece.slot.role == "test":
            return replace(cell, shown=Outcome(answer=answers[piece.slot])) if piece.slot in answers else cell
        error = piece.origin and piece.origin.error
        name, message = (text.encode(errors="replace").decode()[:300] for text in error or ("", ""))
        return replace(cell, shown=Outcome(failure=Failure(name=name, message=message) if error else None))

    return replace(ran, cells=tuple(map(as_saved, ran.cells)))


def _options(key: Key, test: Slot, ran: Executed, saved: Answer) -> dict[str, str] | None:
    """The two options, if the question is a choice and each witness names another."""
    question, ours = key.steps[test.question or ""], ran.cell_of(test).shown.answer
    assert isinstance(question, CodeQuestion)
    if not (isinstance(question.form, ChoiceForm) and isinstance(saved, TextAnswer) and isinstance(ours, TextAnswer)):
        return None
    offered = {plain_words(option): option for option in question.form.options}
    one, other = (offered.get(plain_words(answer.text)) for answer in (saved, ours))
    return {"saved": one, "ours": other} if one and other and one != other else None


def _better(ours: Verdict, theirs: Verdict, options: dict[str, str] | None) -> Verdict:
    if options:
        unsettled = replace(ours, outcome="written", points=None, mistake=None, message=TWO_OPTIONS.format(**options))
        text = 'The check saved "{saved}". Run from the top, the code gives "{ours}".'.format(**options)
        seen = digest(ours.answer_digest, options)
        return replace(unsettled, text=text, answer_digest=seen, runs_differently=True)
    if ours.points == theirs.points:
        if ours.outcome == theirs.outcome == "crashed":
            return theirs  # the error that they can mend
        agree = (ours.outcome, ours.mistake) == (theirs.outcome, theirs.mistake)
        if agree or not ours.falls_short or theirs.outcome in ("unanswered", "crashed"):
            return ours
    # In a tie, the student is told about the answer that they saw.
    best, why = (theirs, SAVED_COUNTS) if (theirs.points or 0) >= (ours.points or 0) else (ours, OURS_COUNTS)
    return replace(best, message=f"{best.message} {why}".strip(), runs_differently=True)
