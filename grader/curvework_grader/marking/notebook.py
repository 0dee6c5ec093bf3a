"""Give each graded cell a verdict: by the key, by a test cell, or by leaving it to a person."""

import math
from collections.abc import Iterator
from typing import Any

from curvework.answers.plain import Absent, ModelAnswer
from curvework.writeup import check_writeup

from ..errors import Hold
from ..files import digest
from ..keys.declare import Question, Written
from ..running.job import Limits, Outcome
from ..submissions.code import lines_of
from ..submissions.template import Slot
from .executed import Executed, RunCell, trouble
from .follow import Marker
from .verdict import Verdict

MOST_CHECKED = 50_000  # characters of a written answer in which statistics are checked
Fields = dict[str, Any]
UNANSWERED = {"outcome": "unanswered", "points": 0, "message": "You did not answer this question."}


def mark_notebook(ran: Executed, limits: Limits, marker: Marker | None = None, typed_id: str = "") -> Iterator[Verdict]:
    template = ran.notebook.template
    for slot in template.graded:
        work = ran.work_for(slot)
        if slot.role != "test":
            fields = _by_a_person(slot, work, ran, marker)
        elif marker and slot.question:
            fields = _by_the_key(slot, work, ran, marker, limits)
        else:
            fields = _by_its_test(slot, work, ran.cell_of(slot), limits)
        if slot.role == "task":
            work = [cell for cell in ran.cells if cell.piece.is_students]
        answers = template.answers_for(slot)
        yield Verdict(
            notebook=template.name,
            cell=slot.grade_id or "",
            title=template.title_of(slot),
            max_points=slot.points or 0,
            answer_digest=digest(typed_id, [line for cell in work for line in lines_of(cell.piece.source)]),
            comment_cell=answers[-1].grade_id if answers else None,
            question=slot.question,
            **fields,
        )


def _untouched(work: list[RunCell]) -> bool:
    return bool(work) and all(cell.piece.untouched for cell in work)


def _crash(work: list[RunCell], limits: Limits) -> Fields | None:
    """The first cell of the student's work that did not finish."""
    for cell in work:
        stub = cell.shown.failure and cell.shown.failure.name == "NotImplementedError"
        if not stub and (cause := trouble(cell.shown, limits)):
            return {"outcome": "crashed", "points": 0, "message": f"Cell {cell.number} {cause}.{_advice(cell.shown)}"}
    return None


def _advice(outcome: Outcome) -> str:
    if outcome.stopped or not outcome.failure:
        return ""
    return {
        "NameError": " That name is misspelt, or the earlier cell that should define it did not finish.",
        "FileNotFoundError": " Only the files that came with the assignment are there when it is graded.",
        "PermissionError": " A notebook cannot use the network, or files outside its own folder, when it is graded.",
    }.get(outcome.failure.name, "")


def _by_the_key(slot: Slot, work: list[RunCell], ran: Executed, marker: Marker, limits: Limits) -> Fields:
    question = marker.truth.key.steps[slot.question or ""]
    assert isinstance(question, Question)
    captured = ran.cell_of(slot).shown
    judgement = marker.judge(question, captured.answer or Absent())
    found = judgement.diagnosis
    fields: Fields = {"section": (found.slip and found.slip.section) or question.section}
    earlier = " and ".join(f"`{name}`" for name in sorted(judgement.follows))
    if found.outcome == "right":
        message = f"This follows correctly from your {earlier}, so that slip costs you nothing more." if earlier else ""
        return fields | {"outcome": "followed" if earlier else "right", "points": slot.points, "message": message}
    if found.slip is None and (crash := _crash(work, limits)):
        return fields | crash
    if cause := trouble(captured, limits):
        return fields | {"outcome": "crashed", "points": 0, "message": f"Reading `{question.name}` {cause}."}
    if found.outcome == "unanswered":
        missing = f"Your code ran, but stored nothing in `{question.name}`. Check how that name is spelt."
        return fields | UNANSWERED | ({} if _untouched(work) else {"message": missing})
    mistake = found.slip and found.slip.name
    return fields | {"outcome": found.outcome, "points": 0, "message": found.message, "mistake": mistake}


def _by_its_test(slot: Slot, work: list[RunCell], test: RunCell, limits: Limits) -> Fields:
    """Only `shown` is quoted. Of the run with hidden tests, the student learns the mark and no more."""
    most = slot.points or 0
    if test.checked.proof and not test.checked.failure and not test.checked.stopped:
        points = _credit(test.checked.value, slot)
        if points == most:
            return {"outcome": "right", "points": most}
        message = "The test gave part of the credit." if points else "The test ran, and gave no credit."
        return {"outcome": "partial" if points else "wrong", "points": points, "message": message}
    failure = test.shown.failure
    if _untouched(work) or (failure and failure.name == "NotImplementedError"):
        return UNANSWERED
    if crash := _crash(work, limits):
        return crash
    if cause := trouble(test.shown, limits):
        wrong = failure and failure.name == "AssertionError" and not test.shown.stopped
        message = f"The test in cell {test.number} {cause}.{_advice(test.shown)}"
        return {"outcome": "wrong" if wrong else "crashed", "points": 0, "message": message}
    if test.checked.stopped:
        message = (
            "Your code passed the tests that you can see, but ran out of time or memory, or crashed, in a hidden one."
        )
        return {"outcome": "crashed", "points": 0, "message": message}
    message = "Your answer passed the tests that you can see, but not a hidden one. Try it on other cases."
    return {"outcome": "wrong", "points": 0, "message": message}


def _credit(value: str | None, slot: Slot) -> float:
    most = slot.points or 0
    if value in (None, "True", "False"):
        return 0 if value == "False" else most
    try:
        points = float(value or "")
    except ValueError:
        points = math.nan
    if not 0 <= points <= most * (1 + 1e-9):
        raise Hold(
            f"Test {slot.grade_id} ended in {points:g}, which nbgrader reads as partial credit, but it is worth "
            f"{most:g}. If no credit is meant, end the test with a semicolon."
        )
    return min(points, most)


def _by_a_person(slot: Slot, work: list[RunCell], ran: Executed, marker: Marker | None) -> Fields:
    question = marker.truth.key.steps[slot.question] if marker and slot.question else None
    fields: Fields = {"section": question.section} if isinstance(question, Written) else {}
    if slot.role == "task":
        return {"outcome": "written", "points": None}
    if _untouched(work):
        return fields | UNANSWERED
    written = [cell.piece for cell in work if not cell.piece.untouched]
    text = "\n\n".join(f"````\n{p.source}\n````" if p.cell_type == "code" else p.source for p in written)
    fields |= {"outcome": "written", "points": None, "text": text}
    if marker and question:
        answers = {c.piece.slot.question: c.shown.answer for c in ran.cells if c.piece.slot and c.piece.slot.question}
        models = {name: answer for name, answer in answers.items() if isinstance(answer, ModelAnswer)}
        fields["findings"] = [
            (finding.quote, finding.message) for finding in check_writeup(text[:MOST_CHECKED], models)
        ]
        facts = marker.truth[question.name].value or {}
        fields["facts"] = {label: f"{v:.4g}" if isinstance(v, float) else str(v) for label, v in facts.items()}
    return fields
