"""Our own tables. They live in nbgrader's gradebook, so that a mark and its explanation are saved together."""

from sqlalchemy import Boolean, Column, Engine, Integer, MetaData, String, Table, Text, insert, select

from ..errors import CourseError

FORMAT = 1
schema = MetaData()

formats = Table("curvework_format", schema, Column("version", Integer, primary_key=True))

# When an assignment's cells were last copied into nbgrader's tables.
registrations = Table(
    "curvework_registration",
    schema,
    Column("assignment", String(128), primary_key=True),
    Column("fingerprint", String(32), nullable=False),
)

results = Table(
    "curvework_result",
    schema,
    Column("assignment", String(128), primary_key=True),
    Column("student_id", String(128), primary_key=True),
    Column("fingerprint", String(32), nullable=False),  # of all that the marks depend on
    Column("feedback_fingerprint", String(32), nullable=False, default=""),  # of all that the page shows
    Column("pending", Boolean, nullable=False, default=False),  # out of date, and a run has begun on it
    Column("result", Text, nullable=False),
)

# What nbgrader's student table has no room for.
people = Table(
    "curvework_person",
    schema,
    Column("student_id", String(128), primary_key=True),
    Column("enrolment", String(16), nullable=False),
    Column("provisional", Boolean, nullable=False),  # the id was made from a download, and a roster may replace it
    *(Column(name, Text, nullable=False) for name in ("name", "number", "login", "canvas_id", "section")),
)

# How a TA settled held work. A decision lapses when the student hands in something else.
decisions = Table(
    "curvework_decision",
    schema,
    Column("assignment", String(128), primary_key=True),
    Column("student_id", String(128), primary_key=True),
    Column("kind", String(32), primary_key=True),
    Column("value", Text, nullable=False),
    Column("submission_digest", String(32), nullable=False),
)


def create_tables(engine: Engine) -> None:
    schema.create_all(engine)
    with engine.begin() as connection:
        version = connection.scalar(select(formats.c.version))
        if version is None:
            connection.execute(insert(formats).values(version=FORMAT))
        elif version > FORMAT:
            raise CourseError("This gradebook was written by a newer curvework. Upgrade curvework to open it.")
