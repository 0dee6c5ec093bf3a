"""Nothing is lost, and nothing is stale."""

import contextlib
import errno
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest
from nbgrader.api import Gradebook

import plain
from curvework_grader.demo.simulate import simulate_class
from curvework_grader.pipeline import deliver
from curvework_grader.running import launch, sandboxes
from manual import command
from support import ENVIRONMENT, WEEK, curvework, edit, hand_in, load, marks, standings

pytestmark = pytest.mark.skipif(sandboxes.obstacle() is not None, reason="this machine cannot confine code")
GRADE = [sys.executable, "-m", "curvework_grader", "grade"]


def grade(course, *options):
    return curvework(course, "grade", WEEK, *options).out


def gradebook_rows(path):
    query = """select student_id, timestamp, base_cell.name, auto_score, manual_score, needs_manual_grade from grade
        join base_cell on base_cell.id = cell_id join submitted_notebook n on n.id = grade.notebook_id
        join submitted_assignment a on a.id = n.assignment_id order by 1, 3"""
    with sqlite3.connect(path) as connection:
        assert connection.execute("pragma integrity_check").fetchall() == [("ok",)]
        return connection.execute(query).fetchall()


def mark_by_hand(course, student, cell, points, comment=None):
    """As formgrader does."""
    with Gradebook(f"sqlite:///{course}/course/records/gradebook.db", "curvework") as gradebook:
        grade = gradebook.find_grade(cell, "wages-assignment", WEEK, student)
        grade.manual_score, grade.needs_manual_grade = points, False
        if comment:
            gradebook.find_comment(cell, "wages-assignment", WEEK, student).manual_comment = comment
        gradebook.db.commit()


def page(course, student):
    return course / "course/records/feedback" / student / WEEK / "wages-assignment.html"


def test_only_what_changed_is_done_again(course):
    handed = [hand_in(course, student) for student in ("s1", "s2")]
    before = [path.read_bytes() for path in handed]
    assert "(2 run)" in grade(course)
    assert "(2 unchanged)" in grade(course)
    assert [path.read_bytes() for path in handed] == before

    edit(course / "solutions" / WEEK / "key.py", "points=1, section=LINE", "points=3, section=LINE")
    assert "(2 marked from stored runs)" in grade(course)
    assert (marks(course)["s1"]["score"], marks(course)["s1"]["max_score"]) == ("19", "24")

    hand_in(course, "s2", linear=None)
    assert "(1 run, 1 unchanged)" in grade(course)
    page(course, "s1").unlink()
    assert "(1 marked from stored runs, 1 unchanged)" in grade(course)
    for path, old, new in (
        ("course/course.toml", "cell_seconds = 30", "cell_seconds = 31"),
        (f"solutions/{WEEK}/wages-assignment.md", "workers.head()", "workers.tail()"),
    ):
        edit(course / path, old, new)
        assert "(2 run)" in grade(course)
    assert "(2 run)" in grade(course, "--force")

    # `return` runs nothing, so it withholds what needs a run. Undoing the change brings the mark back.
    before = marks(course)
    edit(course / "course/course.toml", "cell_seconds = 31", "cell_seconds = 32")
    hand_in(course, "s2")
    said = curvework(course, "return", WEEK).out
    assert "s1: held. The key, notebook, data or settings" in said and "s2: held. Its files have changed" in said
    edit(course / "course/course.toml", "cell_seconds = 32", "cell_seconds = 31")
    assert marks(course)["s1"] == before["s1"] and marks(course)["s2"]["status"] == "held"


def test_a_persons_marks_survive_and_a_changed_answer_is_flagged(course):
    hand_in(course, "s1")
    grade(course)
    mark_by_hand(course, "s1", "write_up", 4, "Well argued.")
    grade(course, "--force")
    assert (marks(course)["s1"]["status"], marks(course)["s1"]["score"]) == ("graded", "21")
    assert "Well argued." in page(course, "s1").read_text()

    hand_in(course, "s1", kept_model=None)
    grade(course)
    assert (marks(course)["s1"]["status"], marks(course)["s1"]["score"]) == ("graded", "20")

    hand_in(course, "s1", write_up="Something else.")
    for _ in range(2):
        grade(course, "--force")
        assert marks(course)["s1"]["reason"] == "Changed since it was marked: write_up."
    mark_by_hand(course, "s1", "write_up", 2)
    grade(course, "--force")
    assert (marks(course)["s1"]["status"], marks(course)["s1"]["score"]) == ("graded", "19")

    hand_in(course, "s1", b"{")
    grade(course)
    assert (marks(course)["s1"]["status"], marks(course)["s1"]["score"]) == ("held", "")
    assert not page(course, "s1").exists()
    hand_in(course, "s1", write_up="Something else.")
    grade(course)
    assert (marks(course)["s1"]["status"], marks(course)["s1"]["score"]) == ("graded", "19")


def test_a_fault_in_the_key_holds_the_work_and_leaves_no_stale_mark(course):
    hand_in(course, "s1")
    grade(course)
    key = course / "solutions" / WEEK / "key.py"
    edit(key, "change = quadratic.r2 - linear.r2", "change = quadratic.r3")
    grade(course)
    line = key.read_text().split("\n").index("    change = quadratic.r3") + 1
    assert f"not the student's fault: {key}, line {line}" in marks(course)["s1"]["reason"]
    assert {row[3] for row in gradebook_rows(course / "course/records/gradebook.db")} == {None}
    edit(key, "quadratic.r3", "quadratic.r2 - linear.r2")
    assert "marked from stored runs" in grade(course)
    assert marks(course)["s1"]["score"] == "17"


def test_a_full_disk_holds_the_work_until_the_next_run(course, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    hand_in(course, "s1")
    with monkeypatch.context() as patch:
        patch.setattr(deliver, "write_folder", full)
        grade(course)
    assert marks(course)["s1"]["status"] == "held" and "No space left" in marks(course)["s1"]["reason"]
    grade(course)
    assert marks(course)["s1"]["score"] == "17"


def test_a_failure_to_write_holds_nobody_else_in_the_same_commit(course, monkeypatch):
    def fails_for_one(folder, files, write=deliver.write_folder):
        if "s2" in folder.parts:
            raise OSError(errno.EACCES, "Permission denied")
        write(folder, files)

    for student in ("s1", "s2", "s3"):
        hand_in(course, student)
    monkeypatch.setattr(deliver, "write_folder", fails_for_one)
    grade(course, "--jobs", 1)
    assert [marks(course)[student]["score"] for student in ("s1", "s2", "s3")] == ["17", "", "17"]
    assert [page(course, student).is_file() for student in ("s1", "s2", "s3")] == [True, False, True]


@pytest.mark.parametrize("victim", ["the warm process", "the student's process"])
def test_a_dead_worker_costs_no_marks(tmp_path, victim):
    folder = plain.make(tmp_path, config="c.ExecutePreprocessor.timeout = 20")
    plain.hand_in(
        folder, "s1", plain.solved(mean=f"import time\nopen('here', 'w')\ntime.sleep(1)\n{plain.RIGHT['mean']}")
    )
    warm = launch.launcher()
    killed = []

    def kill():
        deadline = time.monotonic() + 120
        while not list(warm.workspace.glob("*/work/here")) and time.monotonic() < deadline:
            time.sleep(0.02)
        parent = psutil.Process(warm._zygote.pid)
        killed.append(parent if victim == "the warm process" else parent.children()[0])
        killed[0].kill()

    killer = threading.Thread(target=kill)
    killer.start()
    curvework(folder, "grade", plain.NAME)
    killer.join()
    assert killed and marks(folder, plain.NAME)["s1"]["score"] == "10"


def plain_class(folder, size=40):
    plain.make(folder, config="c.ExecutePreprocessor.timeout = 20")
    answers = [{}, {"log": None}, {"mean": "def mean(xs): return 2"}, {"first": "import time; time.sleep(0.1)"}]
    notebooks = [plain.solved(**each) for each in answers]
    for number in range(size):
        plain.hand_in(folder, f"s{number:02}", notebooks[number % 4] if number % 13 else b"{")
    return folder


@pytest.mark.slow
def test_killed_at_random_moments_it_ends_as_an_undisturbed_run(tmp_path):
    calm = plain_class(tmp_path / "calm")
    killed = shutil.copytree(calm, tmp_path / "killed")
    curvework(calm, "grade", plain.NAME)
    final = marks(calm, plain.NAME)
    chance, scratch = random.Random(4), tmp_path / "scratch"
    scratch.mkdir()
    # One kill while the gradebook is being made, then others after a few more students each.
    for awaited in ("gradebook.db", "feedback/s02", "feedback/s14", "feedback/s25"):
        process = subprocess.Popen([*GRADE, plain.NAME], cwd=killed, env=ENVIRONMENT | {"TMPDIR": str(scratch)})
        while process.poll() is None and not (killed / awaited).exists():
            time.sleep(0.005)
        time.sleep(chance.uniform(0, 0.08))
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        assert process.wait() == -signal.SIGKILL
        _, alive = psutil.wait_procs(family, timeout=60)
        assert [each for each in alive if each.status() != "zombie"] == []
        assert all(row["score"] in ("", final[s]["score"]) for s, row in marks(killed, plain.NAME).items())
    curvework(killed, "grade", plain.NAME)
    assert gradebook_rows(killed / "gradebook.db") == gradebook_rows(calm / "gradebook.db")
    assert marks(killed, plain.NAME) == final
    assert all(plain.feedback(killed, s) == plain.feedback(calm, s) for s in final if final[s]["score"])
    assert list(scratch.glob("curvework-*")) == []


@pytest.mark.slow
def test_two_graders_at_once(tmp_path):
    calm, shared = plain_class(tmp_path / "calm", 8), plain_class(tmp_path / "shared", 8)
    both = [subprocess.Popen([*GRADE, plain.NAME], cwd=shared, env=ENVIRONMENT) for _ in range(2)]
    curvework(calm, "grade", plain.NAME)
    assert [process.wait() for process in both] == [0, 0]
    assert gradebook_rows(shared / "gradebook.db") == gradebook_rows(calm / "gradebook.db")


def test_marks_depend_on_neither_order_nor_jobs(course, tmp_path):
    students = simulate_class(load(course), 8)
    other = shutil.copytree(course, tmp_path / "other")
    grade(course, "--jobs", 1)
    submitted, aside = other / "course/records/submitted", tmp_path / "aside"
    aside.mkdir()
    for student in students[:5]:
        shutil.move(submitted / student, aside)
    grade(other, "--jobs", 6)
    shutil.copytree(aside, submitted, dirs_exist_ok=True)
    grade(other, "--jobs", 6)
    assert marks(other) == marks(course)
    assert [each.result.verdicts for each in standings(other).values()] == [
        each.result.verdicts for each in standings(course).values()
    ]
    assert len({row["score"] for row in marks(course).values()}) >= 4


@contextlib.contextmanager
def dask_process(folder, words, ready):
    """One of the manual's Dask commands, kept to loopback. Gives the process, and the address that it announces."""
    private = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    options = {"cwd": folder, "env": ENVIRONMENT | {"DASK_TEMPORARY_DIRECTORY": str(folder)}, "start_new_session": True}
    with (
        tempfile.NamedTemporaryFile("w", dir=folder) as log,
        subprocess.Popen([*words, *private], stderr=log, **options) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while not (found := re.search(rf"{ready}: +tcp://(\S+)\n", said := Path(log.name).read_text())):
                assert process.poll() is None and time.monotonic() < deadline, said
                time.sleep(0.05)
            yield process, found[1]
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.slow
def test_a_cluster_with_a_worker_killed_midway_gives_the_same_marks(tmp_path):
    here, there = plain_class(tmp_path / "here", 24), plain_class(tmp_path / "there", 24)
    curvework(here, "grade", plain.NAME)
    with contextlib.ExitStack() as running:
        scheduler = [*command("grading.md", "dask scheduler", SCHEDULER="127.0.0.1"), "--port", "0"]
        _, address = running.enter_context(dask_process(tmp_path, scheduler, "Scheduler at"))
        given = {"SCHEDULER": "127.0.0.1", "CORES": 1}
        worker, grade = (
            [word.replace("127.0.0.1:8786", address) for word in command("grading.md", line, **given)]
            for line in ("dask worker", "curvework grade 3 --cluster")
        )
        worker += ["--host", "127.0.0.1"]
        running.enter_context(dask_process(tmp_path, worker, "Registered to"))
        victim, _ = running.enter_context(dask_process(tmp_path, [*worker, "--no-nanny"], "Registered to"))
        done_at_kill = []

        def kill():
            deadline = time.monotonic() + 120
            while len(list(there.glob("feedback/*"))) < 4 and time.monotonic() < deadline:
                time.sleep(0.01)
            victim.kill()
            done_at_kill.append(len(list(there.glob("feedback/*"))))

        killer = threading.Thread(target=kill)
        killer.start()
        curvework(there, *(plain.NAME if word == "3" else word for word in grade[1:]))
        killer.join()
    assert 4 <= done_at_kill[0] < 20
    assert gradebook_rows(there / "gradebook.db") == gradebook_rows(here / "gradebook.db")
