"""What the gradebook remembers about downloads."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Column, Connection, Double, Integer, String, Table, Text, select

from ..record.tables import schema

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
