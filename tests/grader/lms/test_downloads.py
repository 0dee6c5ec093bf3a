import itertools
import stat
import zipfile
from pathlib import Path

import pytest

from curvework_grader.errors import CourseError, Hold
from curvework_grader.lms import archive
from curvework_grader.submissions.notebook import read_cells
from support import WEEK, edit, marks, notebook_bytes, worked

BLACKBOARD = "Home_work 1_{}_attempt_2027-02-{}-17-00-00"


@pytest.mark.parametrize(
    "pattern",
    [
        "{}.ipynb",
        "class/week/{}.ipynb",
        "hw1_{} (1).ipynb",
        "{}/hw1.ipynb",
        "{}\\hw1.ipynb",
        "submitted/{}/hw1/hw1.ipynb",
        "hw1/{}/hw1.ipynb",
        "stat_101_3_all/{}/hw1.ipynb",
    ],
)
@pytest.mark.parametrize("students", [["007"], ["007", "José [2]"]])
def test_plain_layouts(plain, pattern, students):
    litter = {"__MACOSX/._x.ipynb": "x", ".DS_Store": "x", "007/.ipynb_checkpoints/hw1-checkpoint.ipynb": "x"}
    intake = plain.take({pattern.format(s): plain.notebook() for s in students} | litter | {"notes.txt": "x"})
    assert list(plain.stored()) == [f"{student}/hw1/hw1.ipynb" for student in students]
    assert list(intake.unplaced) == ["notes.txt"]


def test_canvas(plain, tmp_path):
    old, new = plain.notebook("x = 0"), plain.notebook()
    files = {
        "okoroben_102_9_hw1.ipynb": old,
        "okoroben_LATE_102_10_hw1-1.ipynb": new,
        "okoroben_LATE_102_11_helper-1.py": b"",
        "okoroben_LATE_102_12_timestamp.txt": b"2020-01-01",
        "de_la_cruzana_101_5_my_2_hw.ipynb": new,
        "de_la_cruzana_101_6_late_by_unknown_time.txt": b"",
        "itokim_103_text.html": b"Sorry",
        "LATE_anon_a1B2c_7_hw1.ipynb": new,
        "stray.ipynb": new,
    }
    zipfile.ZipFile(plain.zip(files)).extractall(tmp_path / "unpacked")
    said = plain.run("grade", "hw1", tmp_path / "unpacked").out
    assert [name for name in plain.stored() if name.startswith("10")] == [
        "101/hw1/my_2_hw.ipynb", "101/hw1/uploaded-late_by_unknown_time.txt", "102/hw1/helper-1.py",
        "102/hw1/helper.py", "102/hw1/hw1.ipynb", "102/hw1/late_by_unknown_time.txt", "102/hw1/uploaded-timestamp.txt",
        "103/hw1/text.html",
    ]  # fmt: skip
    assert list(plain.stored("earlier").values()) == [old]
    assert "Canvas download: 4 students" in said and "stray.ipynb: it is not named" in said
    found = {s: (row["score"], row["seconds_late"]) for s, row in marks(plain.folder, "hw1").items()}
    assert found == {"101": ("4", "0"), "102": ("4", ""), "103": ("", "0"), "anon-a1B2c": ("4", "")}


@pytest.mark.parametrize("receipts", [True, False])
def test_blackboard_times_are_in_the_courses_zone(wages, receipts):
    edit(wages.folder / "course/course.toml", 'time_zone = "UTC"', 'time_zone = "America/Chicago"')
    files = {}
    for login, day in (("a_bell", "09"), ("a_bell", "08"), ("kim", "08")):
        files[BLACKBOARD.format(login, day) + "_my_work.ipynb"] = day
        files |= {BLACKBOARD.format(login, day) + ".txt": f"Name: Some One ({login})\r\n"} if receipts else {}
    assert not wages.take(files, WEEK).unplaced
    assert wages.stored() == {
        f"a_bell/{WEEK}/my_work.ipynb": b"09",
        f"a_bell/{WEEK}/timestamp.txt": b"2027-02-09 23:00:00 UTC",
        f"kim/{WEEK}/my_work.ipynb": b"08",
        f"kim/{WEEK}/timestamp.txt": b"2027-02-08 23:00:00 UTC",
    }
    assert b"08" in wages.stored("earlier").values()


@pytest.mark.parametrize("ending", ["/", "_/", "_"])
def test_moodle_has_no_time(plain, ending):
    folder = f"Ana Bell_31_assignsubmission_file{ending}"
    plain.take({f"{folder}work.zip": plain.zip({"hw1.ipynb": "work", "timestamp.txt": "2020-01-01"}).read_bytes()})
    assert plain.stored() == {"ana-bell/hw1/hw1.ipynb": b"work", "ana-bell/hw1/uploaded-timestamp.txt": b"2020-01-01"}


@pytest.mark.parametrize("everyone", ["Participant", "Teilnehmerin"])
def test_moodles_anonymous_marking(plain, everyone):
    plain.roster("id,name\ns1,Ana Bell\ns2,Kim Ito\n")
    typed = {31: "s2", 32: "s1", 33: ""}
    files = {f"{everyone}_{n}_assignsubmission_file/a.ipynb": f"student_id = '{id_}'" for n, id_ in typed.items()}
    intake = plain.take({name: plain.notebook(code) for name, code in files.items()})
    assert list(intake.outcomes) == ["s2", "s1", "anon-33"]


def test_a_students_zips_are_unpacked_to_find_the_notebook(plain):
    def zipped(files):
        return plain.zip(files).read_bytes()

    work = zipped({"hw1.ipynb": "work"})
    uploads = {"ana/a.zip": zipped({"b.zip": work}), "ben/a.zip": zipped({"d.csv": "1"}), "ben/b.zip": work}
    intake = plain.take(uploads | {"kim/a.zip": work[:40]})
    assert list(plain.stored()) == [
        "ana/hw1/hw1.ipynb",
        "ben/hw1/a.zip",
        "ben/hw1/d.csv",
        "ben/hw1/hw1.ipynb",
        "kim/hw1/a.zip",
    ]
    assert len(intake.notes) == 1 and "kim: a.zip cannot be read as a zip: it is damaged, cut short" in intake.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\n\xe2\xe3", "a PDF"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html>", "a web page"),
        (b'```json\n{"cells": [{"cell_type": "code"}]}\n```', "other text comes before"),
        ('{"cells": ['.encode("utf-8-sig"), "cut short or damaged at line 1"),
        ('{"cells": ['.encode("utf-16"), "cut short or damaged at line 1"),
        ('{"cells": ["é"]}'.encode("cp1252"), "not saved as UTF-8"),
    ],
)
def test_what_was_handed_in_as_a_notebook_is_named(content, cause):
    with pytest.raises(Hold, match=cause):
        read_cells("hw1.ipynb", content)


def test_namesakes_are_never_guessed(plain):
    plain.roster("id,name\ns1,Ana Bell\ns2,Ana Bell\ns3,Kim Ito\n")
    intake = plain.take(
        {
            "Ana Bell_31_assignsubmission_file/hw1.ipynb": plain.notebook(),
            "Ana Bell_32_assignsubmission_file/hw1.ipynb": plain.notebook("student_id = 'S2'"),
            "Kim Ito_33_assignsubmission_file/hw1.ipynb": plain.notebook(),
            ". Eve_34_assignsubmission_file/hw1.ipynb": "one name",
            "ab:c_35_assignsubmission_file_..": "odd",
        }
    )
    assert list(intake.outcomes) == ["ana-bell", "s2", "s3", "eve", "ab-c"]
    assert "may be s1 or s2" in intake.notes[0] and "not on the roster" in intake.notes[2]


def test_the_typed_id_places_a_student_only_if_the_name_allows(plain):
    plain.roster("id,name\ns1,\ns2,Benjamin Okoro\ns3,Kim Ito\n")
    typed = {"bellana_101": "s1", "okoroben_102": "s2", "roeal_103": "s3"}
    intake = plain.take({f"{who}_5_hw1.ipynb": plain.notebook(f"student_id = '{id_}'") for who, id_ in typed.items()})
    assert list(intake.outcomes) == ["s1", "s2", "103"]
    assert len(intake.notes) == 3


@pytest.mark.parametrize("name", ["bellana_101_{0}_hw1.ipynb", BLACKBOARD.format("ana", "{0}") + "_hw1.ipynb"])
@pytest.mark.parametrize("order", [(10, 11, 12, 11), (12, 10, 11, 12), (11, 12, 10, 10)])
def test_the_latest_attempt_wins_in_any_order(plain, name, order):
    for number in order:
        plain.take({name.format(number): str(number)})
    for step, wanted in (("submitted", [b"12"]), ("earlier", [b"10", b"11"])):
        assert sorted(data for path, data in plain.stored(step).items() if path.endswith(".ipynb")) == wanted


@pytest.mark.parametrize("name", ["ana.ipynb", "Ana_31_assignsubmission_file/hw1.ipynb"])
def test_an_undated_download_is_recognised_the_second_time(plain, name):
    downloads = [plain.zip({name: text}) for text in ("first", "second")]
    outcomes = [plain.take(download).outcomes["ana"] for download in downloads * 2]
    assert outcomes == ["new", "replaced", "older", "unchanged"]
    (plain.folder / "submitted/ana/hw1/hw1.ipynb").write_text("mended by the TA")
    plain.take({name: "second"})
    assert list(plain.stored().values()) == [b"mended by the TA"]


def test_a_kill_at_any_step_loses_nothing(plain, monkeypatch):
    plain.grade({"bellana_101_1_hw1.ipynb": (previous := plain.notebook())})
    for step in itertools.count():
        calls, work = itertools.count(), f"attempt {step}".encode()
        download = {f"bellana_101_{step + 2}_hw1.ipynb": work}

        def move(self, target, real=Path.replace, calls=calls, step=step):
            if next(calls) == step:
                raise KeyboardInterrupt
            return real(self, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "rename", move)
            patch.setattr(Path, "replace", move)
            try:
                plain.take(download)
                break
            except KeyboardInterrupt:
                pass
        assert previous in [*plain.stored().values(), *plain.stored("earlier").values()]
        status = marks(plain.folder, "hw1")["101"]["status"]
        assert list(plain.stored().values()) in ([previous], [work])
        assert status == "held" or list(plain.stored().values()) == [plain.notebook()]
        plain.take(download)
        assert list(plain.stored().values()) == [previous := work]
    assert step >= 4


def _link():
    info = zipfile.ZipInfo("ben/hw1.ipynb")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ({"../ben.ipynb": "x"}, "unsafe path"),
        ({"/ben.ipynb": "x"}, "unsafe path"),
        ({"ben\\..\\..\\x": "x"}, "unsafe path"),
        ({"C:\\ben.ipynb": "x"}, "unsafe path"),
        ({_link(): "../source/hw1/hw1.ipynb"}, "a link"),
        ({"ben/a": "x", "ben/a/b": "x"}, "both a file and a folder"),
        ({"ben/big": "x" * 5001}, "too large"),
        ({f"ben/{n}": "x" for n in range(10)}, "more than 10 files"),
        ({f"ben/{n}": "x" * 5000 for n in range(3)}, "times its size"),
    ],
)
def test_unsafe_archives_are_refused_before_anything_is_written(plain, monkeypatch, extra, cause):
    monkeypatch.setattr(archive, "MOST_BYTES", 5000)
    monkeypatch.setattr(archive, "MOST_FILES", 10)
    with pytest.raises(CourseError, match=cause):
        plain.take({"ana/hw1.ipynb": "x"} | extra)
    assert not plain.stored() and not plain.students()


def test_other_refusals(plain, tmp_path):
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/ana.ipynb").symlink_to(plain.folder / "source/hw1/hw1.ipynb")
    damaged = tmp_path / "damaged.zip"
    with zipfile.ZipFile(damaged, "w") as packed:
        packed.writestr("ana.ipynb", plain.notebook())
        packed.writestr("ben.ipynb", "whole")
    damaged.write_bytes(damaged.read_bytes().replace(b"whole", b"holed"))
    for given, cause in (
        (tmp_path / "linked", "a link"),
        (damaged, "cannot be read as a zip"),
        (plain.file("<html>Log in</html>", ".zip"), "cannot be read as a zip"),
        (tmp_path / "absent.zip", "does not exist"),
        (plain.folder, "holds the course itself"),
        ({"notes.txt": "x"}, "no work for hw1"),
        ({f"{s}.ipynb": plain.notebook(week="hw2") for s in ("ana", "ben")}, "notebooks of hw2, not hw1"),
    ):
        with pytest.raises(CourseError, match=cause):
            plain.take(given)
    assert not plain.stored() and not plain.students()


def test_a_canvas_class_with_no_roster_and_then_with_one(wages):
    def work(typed):
        return notebook_bytes(worked(wages.folder, typed))

    first = {"bellana_101_1_w.ipynb": work("s1"), "okoroben_102_2_w.ipynb": work("s2")}
    wages.grade(first, week=WEEK)
    before = marks(wages.folder)
    assert [row["status"] for row in before.values()] == ["needs-marking"] * 2
    assert not any("the id" in row["notes"] for row in before.values())

    wages.grade(first | {"itokim_103_3_w.ipynb": work("s2")}, week=WEEK)
    assert [row["status"] for row in marks(wages.folder).values()] == ["needs-marking", "held", "held"]

    wages.roster("Student,ID,SIS User ID,Section\nAna Bell,101,s1,A\nBen Okoro,102,s2,A\nKim Ito,103,s3,A\n")
    assert " run," not in wages.run("grade", WEEK).out
    after = marks(wages.folder)
    assert {s: row["status"] for s, row in after.items()} == {
        "s1": "needs-marking",
        "s2": "needs-marking",
        "s3": "held",
    }
    assert after["s1"]["score"] == before["101"]["score"] != "0"
