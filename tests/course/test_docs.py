"""Every `python` and `sh` example in the manual is run, and every link leads somewhere."""

import contextlib
import re
import shlex
import warnings
import zipfile

import matplotlib.pyplot as plt
import pytest
import typer

from curvework_grader.cli import app
from support import ROOT, curvework, notebook_bytes, worked

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def having(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@having("python")
def test_python_examples(page, tmp_path):
    names = {}
    with contextlib.chdir(tmp_path), warnings.catch_warnings(action="error"):
        for block in blocks(page, "python"):
            exec(block, names)
    plt.close("all")
    assert len(names) > 1


@having("sh")
def test_commands(page, course):
    """In a course that has a class list and a Canvas download beside it."""
    (course / "class.csv").write_text('Student,ID,SIS User ID,SIS Login ID,Section\n"One, Simulated",101,s1,sim1,A\n')
    with zipfile.ZipFile(course / "submissions.zip", "w") as download:
        download.writestr("onesimulated_101_5501_work.ipynb", notebook_bytes(worked(course, "s1", write_up=None)))
    folder = course
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "cd":
            folder /= arguments[0]
        elif program == "make":  # CI runs `make test` itself, and the installed tests run the demo
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()
        elif (
            program == "curvework" and arguments[0] == "mark"
        ):  # it waits for a person; the browser tests are that person
            curvework(folder, *arguments, "--help")
        else:
            assert program == "curvework", f"no way to run: {line}"
            curvework(folder, *arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_the_commands_named_in_prose(page):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!http)([^)#]+)", text) + re.findall(r'src="([^"]+)"', text):
        assert (page.parent / target).exists(), target
    commands = typer.main.get_command(app).commands
    for name, rest in re.findall(r"`curvework ([a-z]+)([^`]*)`", text):
        options = {option for parameter in commands[name].params for option in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= options, name
