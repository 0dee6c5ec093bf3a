"""An author's cell that did not run cleanly, said with its file and line."""

from ..marking.executed import trouble
from ..running.job import Limits, Outcome
from ..weeks.cells import SourceCell


def crash(cell: SourceCell, outcome: Outcome, limits: Limits) -> str | None:
    cause = trouble(outcome, limits)
    return cause and f"{cell.where_is(outcome.failure.line if outcome.failure else '')}: this cell {cause}."


def warning(cell: SourceCell, outcome: Outcome) -> str | None:
    said = next((output.data["text/plain"] for output in outcome.outputs if output.stream == "stderr"), None)
    return said and f"{cell.where}: this cell warns: {said.strip()[:200]!r}"
