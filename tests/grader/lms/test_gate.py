"""What goes out follows from today's facts, or is withheld."""

import re
import shutil
import sqlite3
import sys
import zipfile

import pytest

from curvework_grader.running import launch
from support import WEEK, curvework, edit, hand_in, marks, run


def scores(folder, week="hw1"):
    return {student: row["score"] or row["status"] for student, row in marks(folder, week).items()}


def override(plain, points):
    with sqlite3.connect(plain.folder / "gradebook.db") as connection:
        connection.execute("update grade set manual_score = ?", [points])


def returned_score(plain):
    plain.run("return", "hw1")
    with zipfile.ZipFile(plain.folder / "returns/hw1-plain.zip") as packed:
        return re.search(rb'class="score">([\d.]+)', packed.read(packed.namelist()[0]))[1].decode()


@pytest.mark.parametrize(
    ("file", "old", "new", "after"),
    [
        ("source/hw1/hw1.ipynb", '"points": 4', '"points": 7', "7"),
        ("source/hw1/hw1.ipynb", "x == 1", "x == 2", "0"),
        ("submitted/ana/hw1/hw1.ipynb", "x = 1", "x = 3", "0"),
    ],
)
def test_every_command_sees_a_change(plain, file, old, new, after):
    plain.roster("id\nana\nben\n")
    plain.grade({"ana.ipynb": plain.notebook()})
    edit(plain.folder / file, old, new)
    assert scores(plain.folder) == {"ana": "held", "ben": "missing"}
    assert len(plain.export("hw1", "--format", "canvas")[0]) == 1
    assert [row["score"] for row in plain.export()[0]] == ["", ""]
    assert "Next: curvework grade hw1" in plain.run("status").out
    plain.run("report", "hw1")
    assert "changed since it was graded" in (plain.folder / "reports/hw1.html").read_text()
    assert "Nothing was returned" in plain.run("return", "hw1").out or returned_score(plain) == after
    plain.run("grade", "hw1")
    assert scores(plain.folder)["ana"] == returned_score(plain) == after


@pytest.mark.parametrize("work", ["x = 0", None])
def test_a_typed_mark_comes_up_again_when_its_maximum_changes(plain, work):
    plain.grade({"ana.ipynb": plain.notebook(work) if work else b"{"})
    with sqlite3.connect(plain.folder / "gradebook.db") as connection:
        connection.execute("update grade set manual_score = 3, needs_manual_grade = 0")
    for old, new, status in ((4, 2, "needs-marking"), (2, 9, "needs-marking"), (9, 4, "graded")):
        edit(plain.folder / "source/hw1/hw1.ipynb", f'"points": {old}', f'"points": {new}')
        plain.run("grade", "hw1")
        assert marks(plain.folder, "hw1")["ana"]["status"] == (status if work or status == "graded" else "held")


def test_a_restored_gradebook_sends_neither_its_old_mark_nor_a_newer_page(plain):
    gradebook = plain.folder / "gradebook.db"
    plain.grade({"ana.ipynb": plain.notebook("x = 0")})
    yesterday = gradebook.read_bytes()
    plain.grade({"ana.ipynb": plain.notebook()})
    today = gradebook.read_bytes()
    gradebook.write_bytes(yesterday)
    assert scores(plain.folder) == {"ana": "held"} and "current" not in plain.run("status").out

    gradebook.write_bytes(today)
    override(plain, 3)
    assert returned_score(plain) == "3"
    gradebook.write_bytes(today)
    assert "1 behind" in plain.run("status").out
    assert scores(plain.folder)["ana"] == returned_score(plain) == "4"


def test_work_whose_folder_is_gone_has_neither_mark_nor_page(plain):
    plain.grade({"ana.ipynb": plain.notebook(), "ben.ipynb": plain.notebook()})
    shutil.rmtree(plain.folder / "submitted/ana")
    override(plain, 3)
    assert "ana: held. Its folder is no longer" in plain.run("return", "hw1").out
    assert scores(plain.folder) == {"ana": "held", "ben": "3"} and returned_score(plain) == "3"
    plain.run("withdraw", "hw1", "ana")
    assert scores(plain.folder) == {"ana": "missing", "ben": "3"}


def test_a_mark_stands_until_a_package_that_it_used_changes(plain, tmp_path, monkeypatch):
    site = tmp_path / "site"

    def install(name, version, code=""):
        for record in site.glob(f"{name}-*"):
            shutil.rmtree(record)
        (site / f"{name}-{version}.dist-info").mkdir(parents=True)
        (site / f"{name}-{version}.dist-info/METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
        (site / f"{name}.py").write_text(code)

    install("answers", "1.0", "x = 1")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setattr(launch, "_current", None)
    codes = {"ana": "from answers import x", "ben": "x = 1", "kim": "import os, later\nx = 1"}
    try:
        plain.grade({f"{student}.ipynb": plain.notebook(code) for student, code in codes.items()})
    finally:
        launch.launcher().close()
    install("unrelated", "1.0")
    assert "Packed feedback for 3 students" in plain.run("return", "hw1").out
    install("answers", "2.0", "x = 1")
    assert scores(plain.folder) == {"ana": "held", "ben": "4", "kim": "0"}
    monkeypatch.setattr(sys, "prefix", "a colleague's")
    assert scores(plain.folder) == {"ana": "4", "ben": "4", "kim": "0"}
    install("later", "1.0")
    assert "graded: later" in marks(plain.folder, "hw1")["kim"]["reason"]


def test_a_course_copied_to_windows_keeps_its_marks(course, tmp_path):
    hand_in(course, "s1", write_up=None)
    curvework(course, "grade", WEEK)
    copy = shutil.copytree(course, tmp_path / "a colleague's? 100%20", copy_function=shutil.copy)
    for path in (copy / "solutions" / WEEK).glob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert marks(copy) == marks(course) and marks(copy)["s1"]["status"] == "graded"
    assert "Packed feedback for 1 student" in curvework(copy, "return", WEEK).out
    assert "s1" in run(copy, "nbgrader", "db", "student", "list").stdout
    assert sorted(tmp_path.iterdir()) == [copy, course]


@pytest.mark.parametrize("name", ["what?", "a%20b", "a?b=c", "#1 é"])
def test_any_folder_can_hold_a_course(plain, tmp_path, name):
    plain.folder = plain.folder.rename(tmp_path / name)
    plain.grade({"ana.ipynb": plain.notebook()})
    assert sqlite3.connect(plain.folder / "gradebook.db").execute("select auto_score from grade").fetchall() == [(4,)]
    assert {path.suffix for path in tmp_path.iterdir() if path != plain.folder} == {".zip"}


def test_a_lost_gradebook_is_never_made_again_in_silence(plain):
    plain.roster("id,name\nana,Ana Bell\n")
    plain.grade({"ana.ipynb": plain.notebook()})
    (plain.folder / "gradebook.db").write_bytes(b"")
    for command in (["status"], ["grade", "hw1"], ["export", "--output", "x.csv"]):
        assert "is empty, though work has been graded" in plain.run(*command, succeeds=False).err
    (plain.folder / "gradebook.db").unlink()
    assert "begun again" in run(plain.folder, "curvework", "status").stderr
    assert plain.students()["ana"][:2] == ("Ana", "Bell") and scores(plain.folder) == {"ana": "held"}


def test_marks_that_nbgrader_gave_pass_until_the_work_changes(plain):
    plain.take({"ana.ipynb": plain.notebook()})
    run(plain.folder, "nbgrader", "generate_assignment", "hw1")
    run(plain.folder, "nbgrader", "autograde", "hw1")
    assert scores(plain.folder) == {"ana": "4"}
    for old, new, score in (("x == 1", "x == 2", "held"), ("x == 2", "x == 1", "4")):
        edit(plain.folder / "source/hw1/hw1.ipynb", old, new)
        assert scores(plain.folder) == {"ana": score}
    override(plain, 1)
    edit(plain.folder / "submitted/ana/hw1/hw1.ipynb", "x = 1", "x = 3")
    assert scores(plain.folder) == {"ana": "held"}
    plain.run("grade", "hw1")
    assert marks(plain.folder, "hw1")["ana"]["status"] == "needs-marking"


def test_a_withdrawal_can_be_undone(plain):
    plain.grade({"ana.ipynb": plain.notebook()})
    override(plain, 3)
    plain.run("withdraw", "hw1", "ana")
    shutil.copy(next(plain.folder.glob("backups/*")), plain.folder / "gradebook.db")
    shutil.copytree(next(plain.folder.glob("earlier/ana/hw1/*")), plain.folder / "submitted/ana/hw1")
    assert scores(plain.folder) == {"ana": "3"}


def test_another_seed_is_refused_once_work_is_graded_and_held_before(course):
    hand_in(course, "s1", write_up=None)
    settings = course / "course/course.toml"
    edit(settings, '"test-term"', '"other"')
    assert 'term_seed "test-term"' in curvework(course, "grade", WEEK).out
    edit(settings, '"other"', '"test-term"')
    curvework(course, "grade", WEEK)
    before = marks(course)
    edit(settings, '"test-term"', '"other"')
    assert scores(course, WEEK) == {"s1": "held"}
    assert "data would change" in curvework(course, "grade", WEEK, succeeds=False).err
    edit(settings, '"other"', '"test-term"')
    assert marks(course) == before and before["s1"]["score"] == "17"


def test_a_week_may_be_renamed_or_removed_only_while_it_has_no_work(course):
    def rename(old, new):
        edit(course / "course/course.toml", old, new)
        (course / "solutions" / old).rename(course / "solutions" / new)

    rename(WEEK, "03-pay")
    assert WEEK not in curvework(course, "status").out
    rename("03-pay", WEEK)
    hand_in(course, "s1", b"{")
    curvework(course, "grade", WEEK)
    rename(WEEK, "03-pay")
    for command in (["status"], ["export", "--output", "x.csv"], ["grade", "03-pay"]):
        assert f"{WEEK} has students' work" in curvework(course, *command, succeeds=False).err
    curvework(course, "withdraw", WEEK)
    assert WEEK not in curvework(course, "status").out
    assert [path.read_bytes() for path in course.glob("course/records/earlier/s1/*/*/*")] == [b"{"]
