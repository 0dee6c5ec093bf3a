import sqlite3
import subprocess
import sys
from contextlib import closing

import plain
from support import WEEK, curvework, hand_in

LOADED = """
import sys
from curvework_grader.cli import app
for command in (["status"], ["export", {name!r}, "--output", "marks.csv"], ["report", {name!r}]):
    app(command, standalone_mode=False)
print("loaded:", sorted(sys.modules.keys() & {{"pandas", "scipy", "matplotlib", "statsmodels", *{more!r}}}))
"""


def test_reading_marks_loads_no_statistics_and_a_new_gradebook_is_stamped_as_nbgrader_stamps_it(tmp_path):
    folder = plain.make(tmp_path)
    (folder / "gradebook.db").unlink(missing_ok=True)
    plain.hand_in(folder, "s1", plain.solved())
    curvework(folder, "grade", plain.NAME)
    said = subprocess.check_output(
        [sys.executable, "-c", LOADED.format(name=plain.NAME, more=["jupytext"])], cwd=folder, text=True
    )
    assert said.endswith("loaded: []\n")
    with closing(sqlite3.connect(folder / "gradebook.db")) as database:
        assert database.execute("select * from alembic_version").fetchall() == [("e43177bfe90b",)]


def test_a_report_copies_the_lesson_without_loading_its_key(course):
    for student in ("ann", "bob"):
        hand_in(course, student, r2_change="r2_change = quadratic.rsquared_adj - linear.rsquared_adj")
    curvework(course, "grade", WEEK)
    said = subprocess.check_output([sys.executable, "-c", LOADED.format(name=WEEK, more=[])], cwd=course, text=True)
    assert said.endswith("loaded: []\n")
    assert 'id="lesson-1"' in (course / "course/records/reports" / f"{WEEK}.html").read_text(encoding="utf-8")
