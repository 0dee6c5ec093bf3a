import ast
import json
import os
import re
import signal
import subprocess
import sys
import urllib.request
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvework_grader.files import read_folder, write_folder
from curvework_grader.release.archives import zipped
from curvework_grader.release.starter.environment import Environment
from curvework_grader.release.starter.work import LEDGER, checksum, receive
from manual import command
from support import WEEK, notebook_bytes, run, worked

# `jupyter execute` sometimes waits for ever on a cell that has a slider.
RUN_LESSON = """
import sys, nbformat
from curvework.handin.kernel_client import KernelClient
nbformat.write(KernelClient(nbformat.read(sys.argv[1], 4), timeout=300).execute(), sys.argv[1])
"""


def take(folder, edition, **notebooks):
    """Unzip a kit over the last one, and start it."""
    files = {f"week/{name}.ipynb": text.encode() for name, text in notebooks.items()}
    write_folder(folder / "kit/originals" / edition, files)
    manifest = {"edition": edition, "files": {name: checksum(content) for name, content in files.items()}}
    return receive(folder / "kit", manifest, folder / "work")[0]


def held(folder):
    return {name.removesuffix(".ipynb"): text.decode() for name, text in read_folder(folder / "work/week").items()}


def test_a_correction_replaces_an_untouched_notebook_and_goes_beside_a_worked_one(tmp_path):
    take(tmp_path, "1", lesson="first", task="first")
    (tmp_path / "work/week/task.ipynb").write_text("my work")
    assert take(tmp_path, "2", lesson="first", task="first", more="new") == ["New: week/more.ipynb"]
    assert "task-corrected.ipynb" in take(tmp_path, "3", lesson="second", task="second")[1]
    expected = {"lesson": "second", "task": "my work", "task-corrected": "second", "more": "new"}
    assert held(tmp_path) == expected
    assert take(tmp_path, "3", lesson="second", task="second") == []
    assert "newer kit" in take(tmp_path, "1", lesson="first", task="first")[0]
    assert held(tmp_path) == expected


@given(st.lists(st.sampled_from(["a", "b", "c", "work", "work in every file", "lose the ledger"]), max_size=8))
def test_no_run_of_kits_loses_work_or_withholds_a_correction(tmp_path_factory, events):
    folder, mine = tmp_path_factory.mktemp("student"), {}
    for number, event in enumerate(["a", *events]):
        if event.startswith("work"):
            for name in held(folder) if "every" in event else ["task"]:
                mine[name] = f"work {number}"
                (folder / f"work/week/{name}.ipynb").write_text(mine[name])
        elif event == "lose the ledger":
            (folder / "work" / LEDGER).write_text("")
        else:
            is_news = event != next((each for each in ["a", *events][:number][::-1] if len(each) == 1), None)
            take(folder, str(number), task=event)
            assert event in held(folder).values() or not is_news
        assert mine.items() <= held(folder).items()


@pytest.mark.slow
def test_an_unavailable_pin_does_not_stop_the_install_and_a_second_start_installs_nothing(
    tmp_path, monkeypatch, capsys
):
    wheel, pins, info = tmp_path / "tiny-1-py3-none-any.whl", tmp_path / "pins.txt", "tiny-1.dist-info"
    described = {"METADATA": b"Metadata-Version: 2.1\nName: tiny\nVersion: 1\n", "RECORD": b""}
    described["WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    wheel.write_bytes(zipped({"tiny.py": b""} | {f"{info}/{name}": text for name, text in described.items()}))
    pins.write_text("tiny==2\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    environment = Environment(tmp_path / "an environment")
    environment.prepare(wheel, pins, may_update=True)
    assert "Trying others" in capsys.readouterr().out
    assert environment.run("-c", "import tiny") == 0
    environment.prepare(wheel, pins, may_update=True)
    assert capsys.readouterr().out == ""


def test_an_old_python_is_told_so(first_release):
    start = first_release / "course/records/kit/start.py"
    ast.parse(start.read_text(), feature_version=(3, 4))
    as_old = f"import runpy, sys; sys.version_info = (3, 10, 4); runpy.run_path({str(start)!r})"
    done = subprocess.run([sys.executable, "-c", as_old], capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("This course needs Python 3.11 or later")


@pytest.mark.skipif(sys.platform == "win32", reason="it stops JupyterLab by its process group")
@pytest.mark.slow
def test_the_kit_installs_in_an_empty_environment_and_runs_without_the_grader(first_release, tmp_path, browser):
    """Slow: it installs from the package index."""
    with zipfile.ZipFile(first_release / "course/records/kit.zip") as archive:
        archive.extractall(tmp_path / "My downloads")
    kit, work = tmp_path / "My downloads/curvework-kit", tmp_path / "my work"
    start, check = (
        [sys.executable, "-S", *command(page, line)[1:], "--folder", work]  # -S: the standard library alone
        for page, line in (("students.md", "python3 start.py"), ("students-help.md", "python3 start.py --check"))
    )
    own = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    variables = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"} | own
    variables["PIP_COMPILE"] = "0"  # compiling every module would double the time
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    with subprocess.Popen([*start, "--no-browser", "--allow-root"], cwd=kit, env=variables, **options) as lab:
        try:
            said = ""
            while not (address := re.search(r"http://localhost\S+token=\w+", said)):
                said += (line := lab.stdout.readline())
                assert line, said
            page = browser.new_page()
            page.goto(address[0])
            page.locator(".lm-TabBar-tabLabel", has_text="wages-lesson.ipynb").wait_for(timeout=120_000)
            page.close()
            settings = re.sub(r"/lab.*\?", "/lab/api/settings/@jupyterlab/apputils-extension:notification?", address[0])
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(settings) as reply:
                assert json.load(reply)["schema"]["properties"]["fetchNews"]["default"] == "false"
        finally:
            if lab.poll() is None:
                os.killpg(lab.pid, signal.SIGTERM)

    python = work / ".course-python/bin/python"
    run(work / WEEK, python, "-c", RUN_LESSON, "wages-lesson.ipynb", env=variables)
    assert (work / WEEK / "wages-lesson.ipynb").read_text().count('"image/png"') >= 5
    run(work, python, "-c", "import seaborn, sklearn", env=variables)
    for staff in ("curvework_grader", "nbgrader"):
        tried = subprocess.run([python, "-c", f"import {staff}"], cwd=work, capture_output=True, text=True)
        assert f"No module named '{staff}'" in tried.stderr

    (work / WEEK / "wages-assignment.ipynb").write_bytes(notebook_bytes(worked(first_release, "s123")))
    again = run(kit, *check, env=variables).stdout
    assert "Ready to hand in" in again and "Installing" not in again
    only_install = command("students-help.md", "start.py --no-launch")
    run(kit, sys.executable, *only_install, "--folder", work, env=variables, timeout=60)


def test_a_renamed_notebook_is_not_offered_again_as_new(tmp_path):
    take(tmp_path, "1", task="first")
    next(tmp_path.rglob("work/week/task.ipynb")).rename(tmp_path / "mine.ipynb")
    (news,) = take(tmp_path, "1", task="first")
    assert news.startswith("Put back blank: week/task.ipynb") and "renamed" in news
