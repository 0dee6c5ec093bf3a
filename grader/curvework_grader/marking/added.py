"""A notebook that was handed out before a question was added earns what it said that it would."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..keys.declare import CodeQuestion
from ..keys.load import Key
from ..submissions.notebook import SavedCell
from .unfinished import Fields
from .verdict import Verdict


def with_unasked_questions(handed_in: Sequence[SavedCell], verdicts: list[Verdict], key: Key) -> list[Verdict]:
    """The added question's points go the way of the questions that had them before."""
    added = (question for question in key.questions if question.points_from)
    unasked = {question.name: question for question in added if _predates(handed_in, question, key)}
    by_name = {verdict.question: verdict for verdict in verdicts}
    return [
        replace(each, **_as_before(unasked[each.question], by_name)) if each.question in unasked else each
        for each in verdicts
    ]


def unasked_note(verdicts: Sequence[Verdict]) -> list[str]:
    """A student could edit a notebook to look like an earlier release, and only staff know whether one went out."""
    names = ", ".join(verdict.cell for verdict in verdicts if verdict.outcome == "not-asked")
    note = f"It was marked as a copy from before these questions were added: {names}. Check that one went out."
    return [note] * bool(names)


def _predates(cells: Sequence[SavedCell], question: CodeQuestion, key: Key) -> bool:
    """Deleting a question's cells is not enough: the notebook must also state the earlier points."""
    if any(
        question.name in (cell.grade_id, cell.id) or f"*Store in* `{question.name}`" in cell.source for cell in cells
    ):
        return False
    now = {each.name: each.points for each in key.questions}
    return any(points > now[name] for name, _ in question.points_from for points in _stated_points(cells, name))


def _stated_points(cells: Sequence[SavedCell], name: str) -> list[float]:
    line = re.compile(rf"\*Store in\* `{name}` .{{0,500}}\*\*(\d+(?:\.\d+)?) points?\.\*\*")
    return [float(points) for cell in cells for points in line.findall(cell.source)]


def _as_before(question: CodeQuestion, verdicts: dict[str | None, Verdict]) -> Fields:
    givers = [(verdicts[name], moved) for name, moved in question.points_from]
    names = " and ".join(f"`{name}`" for name, _ in question.points_from)
    said = f"Your copy of the notebook does not have this question. There its points belong to {names}"
    fields: Fields = {"mistake": None, "section": None, "blames": []}
    if any(verdict.points is None for verdict, _ in givers):
        message = f"{said}, so your marker gives you the same share of them here."
        return fields | {"outcome": "written", "points": None, "message": message, "text": message}
    share = sum(moved * _share(verdict) for verdict, moved in givers) / sum(moved for _, moved in givers)
    message = f"{said}, so you earn the same share of them here."
    return fields | {
        "outcome": "not-asked",
        "points": question.points_for(share),
        "message": message,
    }


def _share(verdict: Verdict) -> float:
    if verdict.outcome in ("right", "followed"):
        return 1
    return (verdict.points or 0) / (verdict.max_points or 1)
