"""Prepare a written answer or a task for the person who will mark it."""

from curvework.answers.kinds.model import ModelAnswer
from curvework.writeup import check_writeup

from ..keys.declare import Written
from ..submissions.notebook import INLINE_PICTURE
from ..submissions.template import Slot
from .executed import Executed, RunCell
from .follow import Marker
from .unfinished import UNANSWERED, Fields, untouched

MOST_CHECKED = 50_000  # characters of a written answer in which statistics are checked


def by_a_person(slot: Slot, work: list[RunCell], ran: Executed, marker: Marker | None) -> Fields:
    question = marker.truth.key.steps[slot.question] if marker and slot.question else None
    fields: Fields = {"section": question.section} if isinstance(question, Written) else {}
    if slot.role == "task":
        return {"outcome": "written", "points": None}
    if marker and question:  # for a blank too, whose answer may be found elsewhere
        facts = marker.truth[question.name].value or {}
        fields["facts"] = {label: f"{v:.4g}" if isinstance(v, float) else str(v) for label, v in facts.items()}
    if untouched(work):
        return fields | UNANSWERED
    written = [cell.piece for cell in work if not cell.piece.untouched]
    text = "\n\n".join(f"````\n{p.source}\n````" if p.cell_type == "code" else p.source for p in written)
    fields |= {"outcome": "written", "points": None, "text": text}
    if marker and question:
        answers = {c.piece.slot.question: c.shown.answer for c in ran.cells if c.piece.slot and c.piece.slot.question}
        models = {name: answer for name, answer in answers.items() if isinstance(answer, ModelAnswer)}
        checked = check_writeup(INLINE_PICTURE.sub("", text)[:MOST_CHECKED], models)
        fields["findings"] = [(finding.quote, finding.message) for finding in checked]
    return fields
