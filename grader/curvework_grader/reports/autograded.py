"""The executed notebook in autograded/, which nbgrader's formgrader shows to staff."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from ..marking.executed import Executed, RunCell, trouble
from ..marking.verdict import Verdict
from ..running.job import Limits
from .markup import inert_html


def autograded_notebook(ran: Executed, verdicts: list[Verdict], limits: Limits) -> bytes:
    template = ran.notebook.template
    by_cell = {verdict.cell: verdict for verdict in verdicts if verdict.notebook == template.name}
    cells = []
    for number, cell in enumerate(ran.cells):
        piece, slot = cell.piece, cell.piece.slot
        entry: dict[str, Any] = {
            "cell_type": piece.cell_type,
            "id": f"cell-{number}",
            "metadata": slot.metadata if slot and slot.cell_type == piece.cell_type else {},
            "source": slot.full if slot and slot.fixed else piece.source,
        }
        if piece.cell_type == "code":
            verdict = by_cell.get(slot.grade_id or "") if slot and slot.role == "test" and slot.question else None
            said = [_stream("stdout", f"{verdict.outcome}. {verdict.message}")] if verdict else []
            entry |= {"execution_count": cell.number, "outputs": [*outputs_of(cell, limits), *said]}
        elif pictures := ran.notebook.pictures_of(piece):
            entry["attachments"] = {each.name: {each.kind: each.base64} for each in pictures}
        cells.append(entry)
    return to_json({"cells": cells, "metadata": template.saved.metadata, "nbformat": 4, "nbformat_minor": 5})


def outputs_of(cell: RunCell, limits: Limits) -> Iterator[dict[str, Any]]:
    outcome = cell.shown if cell.piece.is_students else cell.checked
    for output in (cell.checked if cell.piece.slot and cell.piece.slot.role == "test" else cell.shown).outputs:
        if output.stream:
            yield _stream(output.stream, output.data.get("text/plain", ""))
        else:
            # formgrader puts these in its page as they are, so nothing that could hold a script is kept.
            data = {kind: v for kind, v in output.data.items() if kind in ("text/plain", "image/png", "image/jpeg")}
            html = {"text/html": _for_formgrader(output.data["text/html"])} if "text/html" in output.data else {}
            yield {"output_type": "display_data", "metadata": {}, "data": data | html}
    if cause := trouble(outcome, limits):
        name, line = (outcome.failure.name, outcome.failure.line) if outcome.failure else ("Stopped", "")
        yield {"output_type": "error", "ename": name, "evalue": "", "traceback": [line, f"This cell {cause}."]}


def _for_formgrader(html: str) -> str:
    """Without Bootstrap's class, a table's columns run together there."""
    return str(inert_html(html)).replace("<table>", '<table class="table table-condensed">')


def _stream(name: str, text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}
