"""Which attempt counts, and the times of late Canvas uploads."""

import contextlib
import sqlite3

import pytest

from curvework_grader.course.folder import Course
from curvework_grader.web.refresh import refresh_feedback
from tiny import WEEK, Tiny, on_blackboard


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    return Tiny(tmp_path_factory.mktemp("attempts") / "course")


@pytest.fixture
def tiny(pristine, tmp_path):
    return pristine.copy(tmp_path)


def score_under(tiny, rule):
    tiny.set(f"attempt = {rule}")
    tiny.grade()
    return tiny.scores()["s1"]


def test_the_rule_can_change_in_any_order_and_no_mark_is_lost(tiny):
    for day, guess, points in ((9, 1, 3), (10, 2, 1), (13, 1, 2)):
        download = {on_blackboard("bell", day): tiny.notebook("s1", guess, f"Written on day {day}.")}
        tiny.grade(download)
        tiny.mark(s1=points)
    tiny.set("attempt = best")
    assert "Another of their attempts" in tiny.rows()["s1"]["reason"]
    assert [score_under(tiny, rule) for rule in ("last on time", "latest", "best")] == [1, 3, 5]
    said = tiny.grade(download)
    assert "1 unchanged)" in said and "s1: attempt 1 of 3" in said
    remark, page = "Attempt 1 of 3 counts. This week takes the best.", tiny.feedback("s1")
    assert all(remark in each for each in (page, tiny.report(), tiny.rows()["s1"]["exceptions"]))
    assert "5 out of 5" in page and "Written on day 9." in page
    tiny.set("attempt = last-on-time\nextensions = { s1 = 2026-01-13 }")
    tiny.grade()
    assert tiny.scores()["s1"] == 4


def test_the_best_is_not_final_until_no_other_could_beat_it(tiny):
    tiny.set(top="attempt = best")
    essays = {8: (1, "First."), 9: (2, "Second."), 10: (2, "Second.")}
    tiny.grade({on_blackboard("bell", day): tiny.notebook("s1", *own) for day, own in essays.items()})
    assert tiny.scores()["s1"] == "needs-marking" and "Attempt 1 of 3" in tiny.rows()["s1"]["exceptions"]
    tiny.mark(s1=0.5)
    assert tiny.scores()["s1"] == "held"
    refresh_feedback(Course.open(tiny.folder), WEEK, True, lambda *_: None)  # as when `mark` ends
    assert tiny.scores()["s1"] == "needs-marking"
    tiny.mark(s1=3)  # once, for the two attempts that share this answer
    assert tiny.scores()["s1"] == 3
    tiny.mark(s1=0)
    tiny.grade()
    assert tiny.scores()["s1"] == 2.5


@pytest.mark.slow
def test_a_shelved_mark_out_of_other_points_is_looked_at_again(tiny):
    tiny.grade({on_blackboard("bell", 10): tiny.notebook("s1", essay="First.")})
    tiny.mark(s1=3)
    tiny.grade({on_blackboard("bell", 13): tiny.notebook("s1", essay="Second.")})
    tiny.mark(s1=1)
    key = tiny.folder / "solutions" / WEEK / "key.py"
    key.write_text(key.read_text().replace("Criterion(3", "Criterion(6"))
    assert score_under(tiny, "last-on-time") == "needs-marking"
    assert "Changed since it was marked: essay" in tiny.rows()["s1"]["reason"]


@pytest.mark.slow
def test_an_unreadable_attempt_is_no_zero_and_a_copy_replaces_it(tiny):
    tiny.set("attempt = best\nvoid = essay")
    tiny.grade({on_blackboard("bell", 9): tiny.notebook("s1", 2), on_blackboard("bell", 10): b"damaged"})
    assert tiny.scores()["s1"] == "held"
    tiny.grade({"s1.ipynb": tiny.notebook("s1", 2, "Sent again.")})
    assert tiny.scores()["s1"] == 0


@pytest.fixture(scope="module")
def late_on_canvas(pristine, tmp_path_factory):
    """s1 was on time and wrong, and then late and right. s2 and s3 were late and right."""
    tiny = pristine.copy(tmp_path_factory.mktemp("late"))
    tiny.set("void = essay")
    tiny.grade({"bellana_101_5501_w.ipynb": tiny.notebook("s1", 2)})
    names = {"s1": "bellana_LATE_101_5502", "s2": "okoroben_LATE_102_5503", "s3": "itokim_LATE_103_5504"}
    tiny.grade({f"{name}_w.ipynb": tiny.notebook(student) for student, name in names.items()})
    return tiny


@pytest.fixture
def late(late_on_canvas, tmp_path):
    return late_on_canvas.copy(tmp_path)


def test_many_times_from_a_file(late):
    sheet = late.folder.parent / "times.csv"
    assert "No time is known for s1, s2, s3." in late.run("times", WEEK, "--output", sheet).out
    text = sheet.read_text().replace("Bell,", "Bell,Jan 12 at 5:12pm").replace("Okoro,", "Okoro,2026-01-14T01:00Z")
    said = late.run("times", WEEK, late.file(f"{text}park,,2026-01-12 09:00\n")).out
    assert "saved 2 times" in said and "were not kept: s4" in said and "No time is known for s3." in said
    assert list(late.scores().values()) == [1.8, 1.4, "held", "missing"]
    assert "17 hours 13 minutes late" in late.feedback("s1")


def test_a_sheet_of_times_that_was_filled_in_is_replaced_only_on_request(late):
    sheet = late.file("Student ID,Handed in\ns1,2026-01-12 10:00\n")
    assert "--overwrite" in late.run("times", WEEK, "--output", sheet, succeeds=False).err
    assert "10:00" in sheet.read_text() and not list(sheet.parent.glob("*.partial"))
    late.run("times", WEEK, "--output", sheet, "--overwrite")
    assert "10:00" not in sheet.read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("s2,Jan 13", "line 3"),
        ("s2,2026-01-13", "has no time of day"),
        ("s2,02/03/2026 10:00", "line 3"),
        ("s2,2126-01-13 10:00", "is still to come"),
        ("s9,2026-01-13 10:00", '"s9" is no student'),
        ("bell,2026-01-13 10:00", "another time on an earlier line"),
    ],
)
def test_one_unclear_line_saves_no_time(late_on_canvas, text, cause):
    sheet = late_on_canvas.file(f"Student ID,Handed in\ns1,2026-01-12 10:00\n{text}\n")
    assert cause in late_on_canvas.run("times", WEEK, sheet, succeeds=False).err
    assert "s1, s2, s3" in late_on_canvas.run("times", WEEK).out


def test_a_time_is_the_latest_attempts_whichever_counts(late):
    late.set("void = essay\nattempt = last-on-time")
    late.grade()
    assert late.scores()["s1"] == 0
    extended = "void = essay\nattempt = last-on-time\nextensions = { s1 = 2026-01-12 }"
    late.run("times", WEEK, late.file("Name;Date;Time\nAna Bell;12 Jan 2026;17:00\n"))
    assert late.scores()["s1"] == 0
    late.set(extended)
    late.grade()
    assert late.scores()["s1"] == 2


@pytest.mark.slow
def test_the_exchange_keeps_to_the_rule_as_attempts_come(tiny):
    def submit(day, guess):
        folder = tiny.folder.parent / f"exchange/curvework/inbound/s1+{WEEK}+2026-01-{day:02} 12:00:00.000000 UTC+x"
        folder.mkdir(parents=True)
        (folder / "tiny-assignment.ipynb").write_bytes(tiny.notebook("s1", guess))

    def graded(rule):
        tiny.set(f"void = essay\nattempt = {rule}", 'exchange = "../exchange"')
        tiny.grade()
        return tiny.scores()["s1"]

    submit(9, 1)
    submit(10, 2)
    assert graded("best") == 2
    entries = len(list(tiny.folder.glob("course/records/journal/*")))
    assert "1 unchanged)" in tiny.grade() and len(list(tiny.folder.glob("course/records/journal/*"))) == entries
    submit(13, 1)
    assert tiny.scores()["s1"] == "held"
    assert [graded(rule) for rule in ("best", "last-on-time", "latest")] == [2, 0, 1.6]


@pytest.mark.slow
def test_attempts_from_before_their_folders_were_recorded_are_found(late):
    with contextlib.closing(sqlite3.connect(late.folder / "course/records/gradebook.db")) as connection, connection:
        connection.execute("update curvework_attempt set timing = json_remove(timing, '$.kept')")
    late.set("void = essay\nattempt = last-on-time")
    late.run("times", WEEK, late.file("Student ID,Handed in\ns1,2026-01-12 10:00\n"))
    earlier = late.folder / "course/records/earlier"
    earlier.rename(elsewhere := late.folder.parent / "earlier")
    assert "no longer in earlier/" in late.rows()["s1"]["reason"]
    elsewhere.rename(earlier)
    late.grade()
    assert late.scores()["s1"] == 0


@pytest.mark.slow
def test_the_best_of_a_group_whose_members_each_hand_in_every_attempt(tiny):
    tiny.set('attempt = best\ngroups = [["s1", "s2"]]')
    attempts = {9: tiny.notebook("s2", 1, "First."), 10: tiny.notebook("s2", 2, "Second.")}
    tiny.grade({on_blackboard(login, day): own for day, own in attempts.items() for login in ("bell", "okoro")})
    for points in (0.5, 0):
        assert tiny.scores()["s2"] == "needs-marking"
        tiny.mark(s1=points)
        tiny.grade()
    assert list(tiny.scores().values())[:2] == [2.5, 2.5]
