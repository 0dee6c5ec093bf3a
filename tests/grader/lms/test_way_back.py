import csv
import io
import os
import re
import zipfile
from datetime import date, timedelta

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvework_grader.cli.advice import say_next_step, suggested_export
from curvework_grader.cli.exporting import by_reason
from curvework_grader.course.folder import Course
from curvework_grader.lms.systems.moodle_worksheet import read_worksheet
from curvework_grader.records.standing import Standing
from curvework_grader.reports.spreadsheet import to_csv
from support import ENVIRONMENT, WEEK, edit, hand_in, marks, notebook_bytes, run, worked

ROSTER = 'Student,ID,SIS User ID,Section\n"Bell, Ana",101,001,A\n"=1+1, Ben",102,002,A\n"Ito, Kim",103,003,B\n'
WORKSHEET = """Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 31,Ana Bell,ana@example.edu,Submitted,,100.00,Yes,"Monday, 12 January 2026, 5:00 PM",-,
Participant 32,Ana Bell,bell@example.edu,Submitted,55.00,100.00,Yes,"Friday, 9 January 2026, 9:00 AM",-,
Participant 33,=Kim,kim@example.edu,No submission,,100.00,Yes,-,-,
"""


def mark_by_hand(folder, week, student, comment=None):
    """Full points for each written answer, entered as formgrader enters them."""
    with Course.open(folder).gradebook() as gradebook:
        (notebook,) = gradebook.find_submission(week, student).notebooks
        for grade in (each for each in notebook.grades if each.auto_score is None):
            grade.manual_score, grade.needs_manual_grade = grade.max_score, False
            gradebook.find_comment(grade.name, notebook.name, week, student).manual_comment = comment
        gradebook.db.commit()


def test_canvas_gets_only_final_marks_and_feedback(plain):
    plain.roster(ROSTER + '"Roe, Al",104,004,B\n')
    work = plain.notebook(week="hw2")
    files = {"bellana_101_7_hw2.ipynb": work, "ben_LATE_102_8_a.ipynb": work, "itokim_103_9_hw2.ipynb": b"{"}
    plain.grade(files, week="hw2")
    mark_by_hand(plain.folder, "hw2", "002", "Well argued.")
    rows, said = plain.export("hw2", "--format", "canvas", "--column", "Homework 2 (55)", "--out-of", 8)
    assert list(rows[0]) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 2 (55)"]
    assert [list(row.values()) for row in rows] == [
        ["Points Possible", "", "", "", "", "8"],
        ["'=1+1, Ben", "102", "002", "", "A", "8"],
    ]
    assert all(line in said for line in ("001: needs-marking", "003: held", "004: missing"))
    assert "new assignment" not in said and "Next: curvework return hw2" in said
    rows, said = plain.export("hw2", "--format", "canvas", "--out-of", 2.5)
    assert [row["hw2"] for row in rows] == ["2.5", "2.5"] and "out of 2.5" in said
    suggested = suggested_export(Course.open(plain.folder), "hw2").command
    assert suggested == "curvework export hw2 --format canvas --output marks.csv"

    said = plain.run("return", "hw2").out
    with zipfile.ZipFile(plain.folder / "returns/hw2-canvas.zip") as packed:
        assert packed.namelist() == ["ben_LATE_102_8_hw2-feedback.html"]
        assert b"Well argued." in packed.read(packed.namelist()[0])
        with pytest.raises(ValueError, match=r"Rename me to \.html"):  # Canvas calls it a.ipynb
            nbformat.reads(packed.read(packed.namelist()[0]).decode(), 4)
    assert "001: needs-marking" in said and "003: held" in said

    (plain.folder / "submitted/002/hw2/a.ipynb").write_bytes(plain.notebook("x = 0", "hw2"))
    said = plain.run("return", "hw2").out
    assert "002: held. Its files have changed" in said and "Next: curvework grade hw2" in said
    assert not plain.stored("returns")


def test_moodle_there_and_back(wages):
    wages.roster("id,name,email\ns1,Ana Bell,ana@example.edu\ns2,Ana Bell,bell@example.edu\ns3,Kim,kim@example.edu\n")
    edit(wages.folder / "course/course.toml", "# [late]", "[late]\npercent_per_day = 10")
    files = {
        "Ana Bell_31_assignsubmission_file/w.ipynb": notebook_bytes(worked(wages.folder, "s1")),
        "Ana Bell_32_assignsubmission_file/w.ipynb": b"{",
    }
    assert "--worksheet" in wages.grade(files, week=WEEK).out
    worksheet = wages.file(WORKSHEET)
    wages.grade(files, "--worksheet", worksheet, week=WEEK)
    mark_by_hand(wages.folder, WEEK, "s1")
    found = marks(wages.folder)
    assert {s: row["status"] for s, row in found.items()} == {"s1": "graded", "s2": "held", "s3": "missing"}
    assert found["s1"]["seconds_late"] == str(17 * 3600 + 1)

    rows, said = wages.export(WEEK, "--format", "moodle", "--worksheet", worksheet)
    expected = list(csv.DictReader(io.StringIO(WORKSHEET.replace("=Kim", "'=Kim"))))
    assert rows == [row | {"Grade": grade} for row, grade in zip(expected, ["90.00", "", ""], strict=True)]
    assert "s2: held" in said and "s3: missing" in said and "scaled" in said
    assert "--format moodle --worksheet" in suggested_export(Course.open(wages.folder), WEEK).command
    other = wages.file(WORKSHEET.replace("Participant 3", "Participant 4"))
    arguments = ("export", WEEK, "--format", "moodle", "--worksheet", other, "--output", "x.csv")
    assert "none of this week's" in wages.run(*arguments, succeeds=False).err

    wages.run("return", WEEK, "--output", "back.zip")
    names = zipfile.ZipFile(wages.folder / "back.zip").namelist()
    assert names == ["Ana Bell_31_assignsubmission_file/wages-assignment-feedback.html"]


def test_a_worksheet_in_another_language(plain):
    german = (
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;Zuletzt geändert\n"
        "Teilnehmer/in31;Ana Bell;ana@example.edu;Abgegeben;;10,00;Ja;-\n"
    )
    worksheet = read_worksheet(plain.file(german))
    assert (worksheet.grade, worksheet.decimal_comma) == (4, True)
    assert [(x.participant, x.who.email, x.maximum) for x in worksheet.lines] == [("31", "ana@example.edu", 10)]


def test_a_worksheet_with_its_columns_moved(plain):
    rows = (row[::-1] for row in csv.reader(io.StringIO(WORKSHEET)))
    worksheet = read_worksheet(plain.file(b"Week 1\n\n" + to_csv(rows)))
    line = worksheet.lines[0]
    assert (worksheet.grade, line.participant, line.who.email, line.maximum) == (5, "31", "ana@example.edu", 100)


def test_a_terms_total(plain):
    plain.roster("id\nana\nben\nkim\nlee\nsam\n")
    plain.grade({f"{student}.ipynb": plain.notebook() for student in ("ana", "ben", "kim", "lee")})
    rows, said = plain.export()
    assert (rows[0]["score"], rows[0]["max_score"]) == ("4", "4") and "hw2" in said
    work = plain.notebook(week="hw2")
    plain.grade({"ana.ipynb": work, "ben.ipynb": work, "kim.ipynb": b"{"}, week="hw2")
    mark_by_hand(plain.folder, "hw2", "ana")
    rows, said = plain.export()
    assert [[row[key] for key in ("status", "score", "max_score", "hw2")] for row in rows] == [
        ["graded", "12", "12", "8"],
        ["needs-marking", "", "12", "needs-marking"],
        ["held", "", "12", "held"],
        ["graded", "4", "12", "missing"],
        ["missing", "", "12", "missing"],
    ]
    rows, _ = plain.export("--format", "canvas")
    assert [(row["SIS User ID"], row["hw1"], row["hw2"]) for row in rows[1:]] == [("ana", "4", "8")]
    (rest,) = plain.folder.parent.glob("*-hw?.csv")  # an empty cell would clear a mark in Canvas
    assert rest.read_text().split()[-3:] == [f"{student},,{student},,,4" for student in ("ben", "kim", "lee")]
    plain.run("return", "hw2")
    assert zipfile.ZipFile(plain.folder / "returns/hw2-plain.zip").namelist() == ["ana/hw2-feedback.html"]


def test_excused_and_extended_weeks_are_not_zeros(wages):
    wages.roster(ROSTER + '"Roe, Al",104,004,B\n')
    with (wages.folder / "course/course.toml").open("a") as settings:
        settings.write(f'excused = ["002"]\nextensions = {{ "003" = "{date.today() + timedelta(days=9)}" }}\n')
    hand_in(wages.folder, "001", b"{")
    wages.run("grade", WEEK)
    rows, _ = wages.export()
    assert [(row[WEEK], row["max_score"] == "0") for row in rows] == [
        ("held", False), ("excused", True), ("not-due", True), ("missing", False),
    ]  # fmt: skip
    rows, _ = wages.export(WEEK, "--format", "canvas")
    assert [(row["ID"], row[WEEK]) for row in rows[1:]] == [("102", "EX")]


@pytest.mark.parametrize("target", ["gradebook.db", "submitted/ana/hw1/data.csv", "link.csv", "nbgrader_config.py"])
def test_output_never_replaces_the_courses_own_files(plain, target):
    plain.take({"ana/hw1.ipynb": "x", "ana/data.csv": "1"})
    (plain.folder / "link.csv").symlink_to("gradebook.db")
    before = (plain.folder / target).read_bytes()
    assert "Choose another" in plain.run("export", "hw1", "--output", target, "--overwrite", succeeds=False).err
    assert (plain.folder / target).read_bytes() == before


def test_output_replaces_only_what_it_wrote(plain):
    plain.run("export", "hw1", "--output", "marks.csv")
    plain.roster(ROSTER)
    plain.run("export", "hw1", "--output", "marks.csv")
    assert "001,missing" in (plain.folder / "marks.csv").read_text()
    theirs = plain.file(ROSTER)
    plain.run("export", "hw1", "--output", theirs, succeeds=False)
    assert theirs.read_text() == ROSTER
    plain.run("export", "hw1", "--output", theirs, "--overwrite")
    assert theirs.read_text().startswith("student_id")


@given(st.text('=+-@;\t\n\r "a1', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whatever_the_separator(text, separator):
    written = to_csv([["id", text, "end"]]).decode()
    cells = [cell for row in csv.reader(io.StringIO(written, newline=""), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if re.match(r"\s*([=+@]|-[^,\"])", cell)]


def test_the_exchange_with_nbgraders_own_commands(wages, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "home"
    exchange.mkdir()
    home.mkdir()
    edit(wages.folder / "course/course.toml", '# exchange = "/srv/nbgrader/exchange"', f'exchange = "{exchange}"')
    wages.run("release")

    def student(command):
        places = (f"--Exchange.root={exchange}", f"--Exchange.cache={tmp_path / 'cache'}", "--course=curvework")
        run(home, "nbgrader", command, WEEK, *places, "--student=s1", env=ENVIRONMENT | {"HOME": os.fspath(home)})

    student("fetch_assignment")
    notebook = home / WEEK / "wages-assignment.ipynb"
    student("submit")
    (exchange / f"curvework/inbound/eve+{WEEK}+never+x").mkdir()
    assert f"eve+{WEEK}+never+x" in wages.run("grade", WEEK).out
    assert marks(wages.folder)["s1"]["status"] == "held"
    blank = notebook.read_bytes()
    notebook.unlink()
    notebook.with_stem("mine").write_bytes(notebook_bytes(worked(wages.folder, "s1")))
    student("submit")
    assert "1 replaced" in wages.run("grade", WEEK).out
    assert blank in wages.stored("earlier").values()
    assert "1 unchanged)" in wages.run("grade", WEEK).out.splitlines()[0]
    mark_by_hand(wages.folder, WEEK, "s1", "A clear paragraph.")
    assert "1 student to the exchange" in wages.run("return", WEEK).out
    student("fetch_feedback")
    (page,) = (home / WEEK / "feedback").glob("*/*.html")
    assert "A clear paragraph." in page.read_text()


def test_a_shared_reason_is_given_once_and_last():
    assert by_reason([("a", "to mark"), ("b", "held"), ("c", "to mark")]) == ["b: held", "a, c: to mark"]


def test_the_next_step(plain, capsys):
    def advice(*statuses):
        say_next_step(Course.open(plain.folder), "hw1", [Standing("s", status, 4) for status in statuses])
        return re.findall(r"curvework (\w+ hw1(?: --format \w+)?)", capsys.readouterr().out)

    assert advice("graded", "missing") == ["export hw1 --format csv"]
    plain.take({"bellana_101_7_hw1.ipynb": "x"})
    plain.take({"101.ipynb": "sent by email"})
    assert advice("graded", "held") == ["mark hw1", "export hw1 --format canvas"]
    assert advice("graded", "held", "needs-marking") == advice("held") == ["mark hw1"]
