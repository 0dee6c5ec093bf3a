"""Marks as a table."""

from collections.abc import Iterable

from ..record.standing import Standing
from .spreadsheet import to_csv

COLUMNS = ("student_id", "status", "score", "max_score", "seconds_late", "late_penalty", "reason", "notes")


def week_csv(standings: Iterable[Standing]) -> bytes:
    rows = (
        (s.student, s.status, s.score, s.max_score, s.seconds_late, s.penalty, s.reason, " ".join(s.notes))
        for s in standings
    )
    return to_csv([COLUMNS, *rows])
