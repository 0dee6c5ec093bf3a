"""Give each graded cell a verdict: by the key, by a test cell, or by leaving it to a person."""

from collections.abc import Iterator

from ..files import digest
from ..running.job import Limits
from ..submissions.code import lines_of
from .by_key import by_the_key
from .by_person import by_a_person
from .by_test import by_its_test
from .executed import Executed
from .follow import Marker
from .verdict import Verdict


def mark_notebook(ran: Executed, limits: Limits, marker: Marker | None = None, typed_id: str = "") -> Iterator[Verdict]:
    template = ran.notebook.template
    for slot in template.graded:
        work = ran.work_for(slot)
        if slot.role != "test":
            fields = by_a_person(slot, work, ran, marker)
        elif marker and slot.question:
            fields = by_the_key(slot, work, ran, marker, limits)
        else:
            fields = by_its_test(slot, work, ran.cell_of(slot), limits)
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
