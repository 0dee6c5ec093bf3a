"""What the gradebook remembers about downloads."""

from collections import Counter, defaultdict
from typing import Any

from sqlalchemy import Column, Connection, Double, Integer, String, Table, Text, insert, select

from ..records.tables import schema
from .download import LMS

# Every attempt that was ever imported, so that importing it again changes nothing.
attempts = Table(
    "curvework_attempt",
    schema,
    Column("assignment", String(128), primary_key=True),
    Column("student_id", String(128), primary_key=True),
    Column("signature", String(32), primary_key=True),
    Column("source", String(16), nullable=False),
    Column("account", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("serial", Double),
    Column("typed_id", Text, nullable=False),
    Column("taken", Integer, nullable=False),  # the highest is the one in submitted/, and 0 never was
)

# Changes of id that the gradebook has made and the folders may not have.
moves = Table(
    "curvework_move",
    schema,
    Column("old_id", String(128), primary_key=True),
    Column("new_id", String(128), nullable=False),
)


def history_of(connection: Connection, week: str) -> dict[str, list[Any]]:
    """Each student's recorded attempts, with the one last taken at the end."""
    found = defaultdict(list)
    for row in connection.execute(select(attempts).filter_by(assignment=week).order_by(attempts.c.taken)):
        found[row.student_id].append(row)
    return found


def remember_attempts(connection: Connection, records: list[dict[str, Any]]) -> None:
    keys = ("assignment", "student_id", "signature")
    for record in records:
        connection.execute(attempts.delete().filter_by(**{key: record[key] for key in keys}))
        connection.execute(insert(attempts), record)


def source_of(connection: Connection, week: str) -> str | None:
    """The LMS from which most of the week's students came, if any did."""
    accounts = select(attempts.c.source, attempts.c.student_id).distinct().filter_by(assignment=week)
    sources = Counter(source for source in connection.scalars(accounts) if source in LMS)
    return max(sources, key=sources.__getitem__, default=None)
