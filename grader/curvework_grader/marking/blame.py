"""Trace a crash to the cell at fault, which may be an earlier one that failed to make what this one needs."""

import re
from dataclasses import dataclass

from ..running.job import missing_name
from ..submissions.code import words_in
from ..submissions.flow import flow_of
from .executed import Executed, has_value

NEW_COLUMN = re.compile(r"""["'](\w+)["']\]\s*=(?!=)|\.assign\(\s*(\w+)""")


@dataclass(frozen=True)
class Lack:
    name: str
    at_fault: int  # the number of the cell where the trouble began


def lacks(ran: Executed) -> dict[int, Lack]:
    """By number, the cells that stopped for want of something that an earlier cell should have made."""
    unmade: dict[str, int] = {}
    found: dict[int, Lack] = {}
    for cell in ran.cells:
        slot, failure = cell.piece.slot, cell.shown.failure
        if slot and slot.role == "test":
            if slot.question and not has_value(cell.shown):
                answers = [each.number for each in ran.work_for(slot) if each.piece.slot]
                unmade.setdefault(slot.question, answers[-1] if answers else cell.number)
        elif failure or cell.shown.stopped:
            name = missing_name(failure.name, failure.message) if failure else None
            if name in unmade:
                found[cell.number] = Lack(name, unmade[name])
            flow = flow_of(cell.piece.source)
            columns = words_in(" ".join(map(" ".join, NEW_COLUMN.findall(cell.piece.source))))
            at_fault = found[cell.number].at_fault if cell.number in found else cell.number
            unmade = dict.fromkeys(flow.changes | flow.imports | columns, at_fault) | unmade
    return found
