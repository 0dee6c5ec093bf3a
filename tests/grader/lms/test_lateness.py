"""Times are kept as they were given. Lateness follows from them and from today's settings."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from curvework_grader.course.folder import Course
from curvework_grader.errors import CourseError
from curvework_grader.pipeline.entry import load_entry
from curvework_grader.records.book import Book
from curvework_grader.records.opening import open_gradebook
from support import WEEK, edit, hand_in, marks, notebook_bytes, worked

POLICY = "[late]\npercent_per_day = 10"  # 2.2 points a day, from 23:59:59 on 11 January 2026
WORKSHEET = (
    "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Due date,Feedback comments\n"
    'Participant 31,Ana Bell,{status},,22.00,"{when}",{due},- well done\n'
)


@pytest.fixture
def term(wages):
    wages.roster("Student,ID,SIS User ID,SIS Login ID,Section\nAna Bell,101,s1,abell,A\nBen Okoro,102,s2,ben,A\n")
    wages.settings = wages.folder / "course/course.toml"
    wages.work = lambda **answers: notebook_bytes(worked(wages.folder, "s1", write_up=None, **answers))
    edit(wages.settings, "# [late]", POLICY)
    return wages


def ana(term):
    row = marks(term.folder)["s1"]
    return row["score"] or row["reason"]


def add(term, line):
    term.settings.write_text(f"{term.settings.read_text()}\n{line}\n")


def decide(term, kind, value):
    course = Course.open(term.folder)
    with open_gradebook(course) as gradebook:
        book = Book(course, gradebook, WEEK)
        book.decide("s1", load_entry(book, "s1").digest, kind, value)


def sheet(term, when="Saturday, 10 January 2026, 9:00 AM", status="Submitted for grading", due="-"):
    return term.file(WORKSHEET.format(when=when, status=status, due=due))


def moodle(term, **answers):
    return {"Ana Bell_31_assignsubmission_file/w.ipynb": term.work(**answers)}


def test_a_time_with_no_zone_is_read_in_the_zone_now_set(term):
    download = {"W_abell_attempt_2026-01-11-23-30-00_w.ipynb": term.work()}
    term.grade(download, week=WEEK)
    edit(term.settings, '"UTC"', '"Europe/Berlin"')
    assert ana(term) == "17"
    assert "(1 unchanged)" in term.grade(download, week=WEEK).out.splitlines()[0]
    stamp = term.folder / f"course/records/submitted/s1/{WEEK}/timestamp.txt"
    assert ana(term) == "17" and stamp.read_text() == "2026-01-11 22:30:00 UTC"
    stamp.write_text("2026-01-13 12:00:00 UTC")  # a TA's correction
    assert ana(term) == "12.6"


def test_an_extension_is_honoured_under_any_of_a_students_ids(term):
    hand_in(term.folder, "s1", when="2026-01-15 12:00:00 UTC", write_up=None)
    term.run("grade", WEEK)
    assert ana(term) == "8.2"
    add(term, "extensions = { s1 = 2026-01-15 }")
    for old, new in (("s1", "abell"), ("abell", "ABell"), ("ABell", "101")):
        edit(term.settings, f"{{ {old} =", f"{{ {new} =")
        assert ana(term) == "17"
    for wrong, cause in (("abel = 2026-01-15", 'the id "abel"'), ("s1 = 2026-01-14, abell = 2026-01-15", "two ext")):
        edit(term.settings, "101 = 2026-01-15", wrong)
        for command in (["export", WEEK, "--output", "x.csv"], ["grade", WEEK], ["return", WEEK], ["status"]):
            assert cause in term.run(*command, succeeds=False).err
        edit(term.settings, wrong, "101 = 2026-01-15")
    add(term, 'excused = ["benn"]')
    assert 'the id "benn"' in term.run("export", "--output", "x.csv", succeeds=False).err


def test_with_no_roster_an_unknown_extension_holds_only_late_work(wages):
    wages.settings = wages.folder / "course/course.toml"
    edit(wages.settings, "# [late]", POLICY)
    add(wages, "extensions = { s11 = 2026-01-15 }")
    for student, day in (("s1", 15), ("s2", 10)):
        hand_in(wages.folder, student, when=f"2026-01-{day} 12:00:00 UTC", write_up=None)
    assert 'the id "s11"' in wages.run("grade", WEEK).out
    assert 'the id "s11"' in ana(wages) and marks(wages.folder)["s2"]["score"] == "17"


def test_late_canvas_work_waits_for_its_time_and_an_emailed_copy_keeps_it(term):
    edit(term.settings, POLICY, "# [late]")
    term.grade({"bellana_LATE_101_5_w.ipynb": term.work(kept_model=None)}, week=WEEK)
    assert ana(term) == "16"
    edit(term.settings, "# [late]", POLICY)
    assert "not by how much" in ana(term)
    term.grade({"s1.ipynb": term.work(kept_model="kept_model = 0")}, week=WEEK)
    assert "not by how much" in ana(term)
    decide(term, "handed-in", "2026-01-14T09:00:00")
    assert ana(term) == "9.4"
    term.grade({"s1.ipynb": term.work()}, week=WEEK)
    assert ana(term) == "10.4"
    assert "deducted twice" in term.export(WEEK, "--format", "canvas")[1]


def test_no_final_mark_without_a_time(term):
    term.grade(moodle(term), week=WEEK)
    late = sheet(term, "Monday, 12 January 2026, 5:00 PM")
    assert "does not say when" in ana(term)
    assert term.export(WEEK, "--format", "moodle", "--worksheet", late)[0][0]["Grade"] == ""
    term.grade(moodle(term), "--worksheet", late, week=WEEK)
    (row,), _ = term.export(WEEK, "--format", "moodle", "--worksheet", late)
    assert row == next(csv.DictReader(io.StringIO(late.read_text()))) | {"Grade": "14.80"}
    (row,), said = term.export(WEEK, "--format", "moodle", "--worksheet", sheet(term, "13 January 2026, 5:00 PM"))
    assert row["Grade"] == "" and "handed in again" in said

    term.grade({"s2.ipynb": notebook_bytes(worked(term.folder, "s2", write_up=None))}, week=WEEK)
    assert marks(term.folder)["s2"]["status"] == "held"
    term.run("grade", WEEK, "--on-time")
    assert (ana(term), marks(term.folder)["s2"]["score"]) == ("14.8", "17")


def test_moodles_own_deadlines_and_drafts(term):
    when = "Wednesday, 14 January 2026, 9:00 AM"
    for given, result in (
        ({}, "10.4"),
        ({"due": '"Thursday, 15 January 2026, 12:00 AM"'}, "17"),
        ({"status": '"Submitted for grading - Extension granted until: Tuesday, 13 January 2026, 5:00 PM"'}, "14.8"),
        ({"status": "Draft (not submitted)"}, "Moodle has it as a draft"),
    ):
        said = term.grade(moodle(term), "--worksheet", sheet(term, when, **given), week=WEEK).out
        assert ana(term).startswith(result)
    assert "Ana Bell is a draft" in said
    decide(term, "accept", "yes")
    assert ana(term) == "10.4"


def test_a_time_in_the_hour_that_autumn_repeats_is_the_earlier_one(term):
    edit(term.settings, '"UTC"', '"America/Chicago"')
    term.take(moodle(term), WEEK, sheet(term, "Sunday, 2 November 2025, 1:30 AM"))
    assert term.stored()[f"s1/{WEEK}/timestamp.txt"] == b"2025-11-02 06:30:00 UTC"


def test_moodles_later_download_stands_in_any_order(plain):
    name, monday = "Ana_31_assignsubmission_file/hw1.ipynb", datetime(2026, 1, 12)
    later, earlier = plain.zip({name: "Monday"}, monday), plain.zip({name: "Friday"}, monday - timedelta(days=3))
    assert [plain.take(each).outcomes["ana"] for each in (later, earlier, later)] == ["new", "older", "unchanged"]
    unclear = plain.zip({name: "Some day"}, monday)
    with pytest.raises(CourseError, match="nothing says which is the later"):
        plain.take(unclear)
    assert list(plain.stored().values()) == [b"Monday"]
    for download, work in ((unclear, b"Some day"), (earlier, b"Friday")):
        plain.run("grade", "hw1", download, "--latest")
        assert list(plain.stored().values()) == [work]


def test_a_later_time_for_the_same_files_is_taken_for_a_draft_and_otherwise_asked_about(term):
    download, monday = term.zip(moodle(term)), "Monday, 12 January 2026, 5:00 PM"
    term.run("grade", WEEK, download, "--worksheet", sheet(term, status="Draft (not submitted)"))
    term.run("grade", WEEK, download, "--worksheet", sheet(term, monday))
    term.run("grade", WEEK, download, "--worksheet", sheet(term, status="Draft (not submitted)"))
    assert ana(term) == "14.8"
    again = ("grade", WEEK, download, "--worksheet", sheet(term, "13 January 2026, 5:00 PM"))
    assert "--latest" in term.run(*again, succeeds=False).err
    term.run(*again, "--latest")
    assert ana(term) == "12.6"

    term.grade({"s1.ipynb": term.work(kept_model=None)}, week=WEEK)
    term.run("grade", WEEK, download, "--worksheet", sheet(term, "13 January 2026, 5:00 PM", due="14 Jan 2026"))
    assert ana(term) == "16"


def test_canvas_may_change_its_mind_and_a_given_time_outlasts_a_mended_file(term):
    work = term.work()
    for late, result in (("", "17"), ("LATE_", "The LMS says"), ("", "17"), ("LATE_", "The LMS says")):
        term.grade({f"bellana_{late}101_5_w.ipynb": work}, week=WEEK)
        assert ana(term).startswith(result)
    decide(term, "handed-in", "2026-01-12T09:00:00")
    (term.folder / f"course/records/submitted/s1/{WEEK}/w.ipynb").write_bytes(term.work(kept_model=None))
    term.run("grade", WEEK, "--on-time")
    assert ana(term) == "13.8"
    term.grade({"bellana_LATE_101_6_w.ipynb": work}, week=WEEK)
    assert ana(term).startswith("The LMS says")


def test_an_excusal_does_not_pass_to_another_student_with_their_id(term):
    swapped = "Student,ID,SIS User ID,SIS Login ID,Section\nAna Bell,101,s2,abell,A\nBen Okoro,102,s1,ben,A\n"
    add(term, 'excused = ["s1"]')
    assert "of Ana Bell to Ben Okoro" in term.roster(swapped, "--match-by", "canvas", succeeds=False).err
    edit(term.settings, '["s1"]', '["abell"]')
    term.roster(swapped, "--match-by", "canvas")
    assert [row["name"] for row in marks(term.folder).values() if row["excused"]] == ["Ana Bell"]


def set_due(plain, moment):
    with Course.open(plain.folder).gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw1", duedate=moment)


def configure(plain, *lines):
    with (plain.folder / "nbgrader_config.py").open("a") as config:
        config.write("\n".join(["c.LateSubmissionPlugin.penalty_method = 'zero'", *lines, ""]))


def test_a_plain_course_has_a_zone(plain):
    configure(plain)
    set_due(plain, "2026-01-11T23:00:00Z")
    times = {"ana": "11-23-30", "ben": "09-12-00"}
    plain.grade({f"W_{who}_attempt_2026-01-{at}-00_hw1.ipynb": plain.notebook() for who, at in times.items()})
    found = marks(plain.folder, "hw1")
    assert "c.Curvework.time_zone" in found["ana"]["reason"] and found["ben"]["score"] == "4"
    for zone, score in (("Europe/Berlin", "4"), ("America/Chicago", "0")):
        configure(plain, f"c.Curvework.time_zone = '{zone}'")
        assert marks(plain.folder, "hw1")["ana"]["score"] == score


def test_the_exchanges_last_attempt_on_time_counts_under_before_duedate(plain, tmp_path):
    def submit(day, code):
        folder = tmp_path / f"exchange/stats/inbound/ana+hw1+2026-01-{day} 12:00:00.000000 UTC+x"
        folder.mkdir(parents=True)
        (folder / "hw1.ipynb").write_bytes(plain.notebook(code))

    def result():
        before = marks(plain.folder, "hw1")["ana"]["status"]
        plain.run("grade", "hw1")
        return before, marks(plain.folder, "hw1")["ana"]["score"]

    options = ("c.CourseDirectory.course_id = 'stats'", "c.ExchangeCollect.before_duedate = True")
    configure(plain, f"c.Exchange.root = {str(tmp_path / 'exchange')!r}", *options)
    plain.roster("id\nana\n")
    set_due(plain, "2026-01-11T23:00:00Z")
    submit(10, "x = 1")
    assert result() == ("held", "4")
    submit(13, "x = 2")
    assert result() == ("graded", "4")
    set_due(plain, "2026-01-14T23:00:00Z")
    assert result() == ("held", "0")
    set_due(plain, "2026-01-11T23:00:00Z")
    assert result() == ("held", "4")
    set_due(plain, "2026-01-14T23:00:00Z")
    plain.run("grade", "hw1")
    plain.run("withdraw", "hw1", "ana")
    assert result() == ("held", "4") and result() == ("graded", "4")


@pytest.mark.slow
def test_work_that_came_after_the_solution_is_held(term):
    add(term, "solutions = 2026-01-13")
    term.run("release")
    hand_in(term.folder, "s1", when=f"{datetime.now(UTC) + timedelta(minutes=1):%F %T} UTC", write_up=None)
    hand_in(term.folder, "s2", when="2026-01-12 12:00:00 UTC", write_up=None)
    edit(term.settings, POLICY, "# [late]")
    term.run("grade", WEEK)
    assert "after the worked solution" in ana(term) and marks(term.folder)["s2"]["score"] == "17"
    decide(term, "accept", "yes")
    assert ana(term) == "17"
    term.grade({"s2.ipynb": notebook_bytes(worked(term.folder, "s2"))}, week=WEEK)
    assert "after the worked solution" in marks(term.folder)["s2"]["reason"]


def test_canvas_gets_marks_out_of_its_own_points(plain):
    plain.grade({"bellana_101_5_hw1.ipynb": plain.notebook()})
    named = ("hw1", "--format", "canvas", "--column", "Week 1")
    assert "--out-of" in plain.run("export", *named, "--output", "x.csv", succeeds=False).err
    plain.roster(
        "Student,ID,SIS User ID,Section,Week 1 (55),hw1 (56)\n Points Possible,,,,10.00,2\nAna Bell,101,s1,A,,\n"
    )
    assert [row["Week 1"] for row in plain.export(*named)[0]] == ["10", "10"]
    assert [row["hw1"] for row in plain.export("--format", "canvas")[0]] == ["2", "2"]


def test_a_worksheet_in_another_language_names_the_box_to_tick(plain):
    plain.grade({"Ana Bell_31_assignsubmission_file/hw1.ipynb": plain.notebook()})
    german = "ID;Name;E-Mail;Status;Bewertung;Bestwertung;Kommentar\n"
    german += "Teilnehmer/in31;Ana Bell;a@example.edu;Ja;;10,00;+1 gut\n"
    (row,), said = plain.export("hw1", "--format", "moodle", "--worksheet", plain.file(german))
    assert (row["Bewertung"], row["Kommentar"]) == ("10,00", "+1 gut") and "Allow updating records" in said
