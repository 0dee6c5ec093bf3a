import re
import shutil
from collections import Counter
from datetime import UTC, datetime

import pytest

import plain
from curvework_grader.course.folder import Course
from curvework_grader.reports.status import WeekStatus, next_command
from curvework_grader.weeks.released import remember_release
from support import WEEK, curvework, edit, load


def status(folder):
    """The first week's row by column, and the next command."""
    said = curvework(folder, "status").out
    titles, row = (re.split(r"\s{2,}", line) for line in said.splitlines()[:2])
    return dict(zip(titles, row, strict=True)) | {"next": re.search(r"Next: (.*)", said)[1]}


def test_a_week_of_ours_from_unbuilt_to_due(course):
    edit(course / "course/course.toml", 'time_zone = "UTC"', 'time_zone = "Asia/Tokyo"')
    now = status(course)
    assert (now["Built"], now["Released"], now["Due"]) == ("yes", "no", "2026-01-11 23:59")
    assert now["next"] == "curvework release"
    remember_release(course, load(course).week)
    assert (status(course)["Released"], status(course)["next"]) == ("yes", f"curvework grade {WEEK}")
    shutil.rmtree(course / "notebooks")
    assert (status(course)["Built"], status(course)["next"]) == ("no", f"curvework build {WEEK}")


def test_a_plain_assignment_from_source_to_export(tmp_path):
    cells = [*plain.CELLS, plain.essay("why", 4)]
    folder = plain.make(tmp_path, cells)

    def stands():
        now = status(folder)
        return [now[column] for column in ("Handed in", "Graded", "Held", "To mark", "Feedback", "next")]

    assert stands() == [*"-----", "nbgrader generate_assignment ps1"]
    plain.hand_in(folder, "ann", plain.solved(cells, why="Because."))
    plain.hand_in(folder, "bob", b"{")
    assert stands() == [*"2000-", "curvework grade ps1"]
    curvework(folder, "grade", "ps1")
    assert stands() == [*"2011", "current", "curvework mark ps1"]
    plain.hand_in(folder, "bob", plain.solved(cells))
    assert stands() == [*"2001", "current", "curvework grade ps1"]
    curvework(folder, "grade", "ps1")
    with Course.open(folder).gradebook() as gradebook:
        grade = gradebook.find_grade("why", "ps1", "ps1", "ann")
        grade.manual_score, grade.needs_manual_grade = 3, False
        gradebook.db.commit()
    assert stands() == [*"2200", "1 behind", "curvework grade ps1"]
    curvework(folder, "grade", "ps1")
    assert stands() == [*"2200", "current", "curvework export ps1 --format csv --output marks.csv"]
    plain.hand_in(folder, "bob", plain.solved(cells))
    assert stands()[1] == "2"  # the same file again is no new work
    plain.hand_in(folder, "bob", plain.solved(cells, why="Late thoughts."))
    assert stands() == [*"2100", "current", "curvework grade ps1"]


@pytest.mark.parametrize(
    ("work", "released", "command", "remark"),
    [
        (["needs-marking"], False, "curvework mark one", "`curvework release` is due too, for two"),
        (["held"], False, "curvework release", "two"),
        (["held", "graded"], True, "curvework mark one", "the rest is ready for `export one`"),
        (["graded"], True, "export one", "curvework return one"),
    ],
)
def test_marking_comes_before_a_release_and_held_work_after_it(work, released, command, remark):
    now = datetime.now(UTC)
    first = WeekStatus("one", False, True, now, now, True, Counter(work), 0)
    second = WeekStatus("two", False, True, now, None, released, Counter(), 0)
    step, why = next_command([first, second], now, "export {}".format)
    assert step == command and remark in why
