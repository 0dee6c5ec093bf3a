from datetime import UTC, datetime

import pytest

from curvework_grader.course.dates import parse_moment
from curvework_grader.course.settings import LatePolicy, load_settings
from curvework_grader.errors import CourseError
from support import WEEK, curvework, edit


def settings_with(tmp_path, week):
    (tmp_path / "course").mkdir()
    text = f'term_seed = "x"\ntime_zone = "America/Chicago"\n[weeks.a]\n{week}\n'
    (tmp_path / "course/course.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    return load_settings(tmp_path).weeks["a"]


@pytest.mark.parametrize(
    "typed",
    [
        "2027-02-18T17:00:00", "2027-02-18 17:00", '"2027-02-18 17:00"', "2027/2/18 5pm", "18 Feb 2027 17:00 # soon",
        '"Thursday, February 18th, 2027 at 5:00 PM"', "Feb 18, 2027 5 pm", "18/02/2027 17:00", "2/18/2027 17:00",
        '"18.02.2027 17:00"', "2027-02-18T23:00:00Z", "2027-02-18 17:00 CST", '"2027-02-19 01:00 UTC+2"',
        '"2027-02-18 18:00:00 -0500"', '"2027-02-19 00:00 Europe/Berlin"', "2027-02-18 18:00:00-05:00",
    ],
)  # fmt: skip
def test_dates_as_people_type_them(tmp_path, typed):
    assert settings_with(tmp_path, f"due = {typed}").due == datetime(2027, 2, 18, 23, tzinfo=UTC)


def test_a_day_opens_at_its_start_and_is_due_at_its_end(tmp_path):
    week = settings_with(
        tmp_path, "release = 1 July 2027\ndue = 2027-07-01\nextensions = { 007 = 3 Jul 2027, B = 2027-07-04 12:00 }"
    )
    assert [f"{moment.astimezone(UTC):%d %H:%M}" for moment in (week.release, week.due)] == ["01 05:00", "02 04:59"]
    assert {who: (until.day, until.hour) for who, until in week.extensions.items()} == {"007": (3, 23), "B": (4, 12)}


@pytest.mark.parametrize(
    ("week", "cause"),
    [
        ("due = 02/03/2027", "could be 03 February 2027 or 02 March 2027"),
        ('due = "18 Feb"', "needs a day, a month and a year"),
        ('due = "soon"', "is not a date"),
        ('due = "2027-02-18 17:00 IST"', "several meanings"),
        ("deu = 2027-02-18", "weeks.a.deu: there is no such setting"),
        ("release = 2027-02-19\ndue = 2027-02-18", "due before it is released"),
        ("due = = 1", "line 4"),
    ],
)
def test_a_bad_setting_names_its_cause(tmp_path, week, cause):
    with pytest.raises(CourseError, match=cause):
        settings_with(tmp_path, week)


@pytest.mark.parametrize(
    "stamp", ["2026-03-01 17:00:00.000000 UTC", "2026-03-01T12:00:00-05:00", "1772384400", "2026-03-01 17:00"]
)
def test_time_stamps(stamp):
    assert parse_moment(stamp) == datetime(2026, 3, 1, 17, tzinfo=UTC)


@pytest.mark.parametrize(("late", "penalty"), [(900, 0), (901, 2), (86_400, 2), (86_401, 4), (10**6, 5)])
def test_the_late_policy(late, penalty):
    policy = LatePolicy(grace_minutes=15, percent_per_day=10, cap_percent=25)
    assert policy.penalty(18, 20, late) == penalty
    assert policy.penalty(1, 20, late) == min(1, penalty)


def test_mistakes_at_the_command_line_get_one_line(course, tmp_path):
    def refusal(folder, *arguments):
        message = curvework(folder, *arguments, succeeds=False).err
        assert message.count("\n") == 1
        return message

    assert "curvework init" in refusal(tmp_path, "grade", "3")
    assert f"Choose one of: {WEEK}" in refusal(course, "grade", "4")
    assert "no submissions" in refusal(course, "grade", "3")
    assert "not empty" in refusal(tmp_path, "init", course)
    (course / "solutions" / WEEK / "key.py").unlink()
    assert "key.py is missing" in refusal(course, "build")
    edit(course / "course/course.toml", '"UTC"', '"Mars"')
    assert "America/Chicago" in refusal(course, "build")
