"""The manual's examples give the results that they state, its commands exist, and its links lead somewhere.

The Dask and kit tests take their commands from the manual too.
"""

import contextlib
import itertools
import re
import shlex
import signal
import urllib.request
import warnings
import zipfile
from pathlib import Path
from unittest import mock

import matplotlib.pyplot as plt
import pytest
import typer
from nbgrader.apps import NbGraderApp

from curvework_grader.authoring import create
from curvework_grader.cli import app
from curvework_grader.course.settings import SETTINGS_FILE, load_settings
from curvework_grader.files import write_folder
from examples import check_example
from manual import PAGES, blocks, command, quoted
from support import ENVIRONMENT, ROOT, curvework, hand_in, marks, notebook_bytes, run, worked

ONE_TEST = {"test_one.py": b"import pytest\n@pytest.mark.fast\ndef test_one(): pass"}
WHOLE_WEEKS = ("authors.md", "authors-exam.md")  # their examples are built and graded instead
PLAIN_COMMAND = re.compile(r"(curvework|cd|make) ")


def having(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)])


def scripts():
    """Each page's `sh` fences, and its `text` fences of commands. A script that two pages share runs once."""
    found = {}
    for page in PAGES:
        texts = [text for text in blocks(page, "text") if all(map(PLAIN_COMMAND.match, text.splitlines()))]
        lines = "".join(blocks(page, "sh") + texts).splitlines()
        found.setdefault(tuple(tuple(shlex.split(line, comments=True)) for line in lines), page)
    return [pytest.param(script, id=page) for script, page in found.items() if script]


def recipe(*arguments):
    """The commands that `make` would run once the environment is installed."""
    installed = ("VENV=.venv", "--old-file=.venv/.installed", "--old-file=.venv/.installed-with-tools")
    printed = run(ROOT, "make", "--dry-run", "--no-print-directory", *installed, *arguments).stdout
    lines = (shlex.split(line) for line in printed.splitlines() if not line.startswith("make"))
    return [[Path(program).name, *rest] for program, *rest in lines]


@having("python")
def test_python_examples(page, tmp_path):
    names = {}
    with contextlib.chdir(tmp_path), warnings.catch_warnings(action="error"):
        stated = sum(check_example(block, names) for block in blocks(page, "python"))
    plt.close("all")
    assert stated or page in WHOLE_WEEKS, "no example states its result"


@pytest.mark.parametrize(
    ("example", "right", "wrong"),
    [
        ("2 / 3  # → %s", "0.67", "0.670"),
        ("x = -1.26\n[x, 'a', 2]\n# → %s\nx = 0", "[-1.3, 'a', 2]", "[-1.3, 'a']"),
        ("2.4  # → %s", "2.4", "2"),
        ("print('p =', 0.5)  # → %s", "p = 0.5", "p = .5"),
        ("1 + 1  # %s", "→ 2", "3"),
    ],
)
def test_a_misstated_result_would_be_caught(example, right, wrong):
    assert check_example(example % right, {}) == 1
    with pytest.raises(AssertionError):
        check_example(example % wrong, {})


@having("toml")
def test_settings_examples(page, tmp_path):
    for block in blocks(page, "toml"):
        text = block if "term_seed" in block else f'term_seed = "any"\n{block}'
        write_folder(tmp_path, {SETTINGS_FILE.as_posix(): text.encode()})
        assert list(load_settings(tmp_path).weeks) == re.findall(r"\[weeks\.(.+)\]", block)


def mark_and_leave(folder, arguments):
    """The reader's browser opens the page, and they press Ctrl+C."""
    pages = []

    def browse(address):
        try:
            direct = urllib.request.ProxyHandler({})
            with urllib.request.build_opener(direct, urllib.request.HTTPCookieProcessor()).open(address) as page:
                pages.append(page.read().decode())
        finally:
            signal.raise_signal(signal.SIGINT)

    handlers = {stop: signal.getsignal(stop) for stop in (signal.SIGINT, signal.SIGTERM)}
    with mock.patch("webbrowser.open", browse):
        said = curvework(folder, *arguments).out
    for stop, handler in handlers.items():
        signal.signal(stop, handler)
    assert "03-wages" in pages[0] and "Your marks are saved" in said


@pytest.mark.parametrize("script", scripts())
def test_commands(script, course):
    """In a course that has a class list and a Canvas download beside it."""
    one_week = mock.patch.object(create, "CONTENT", course)  # made sooner than eight
    (course / "class.csv").write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section,Week 3 (5502)\n"
        "Points Possible,,,,,10\n"
        '"One, Simulated",101,s1,sim1,A,\n'
    )
    with zipfile.ZipFile(course / "submissions.zip", "w") as download:
        download.writestr("onesimulated_101_5501_work.ipynb", notebook_bytes(worked(course, "s1", write_up=None)))
    folder = course
    for line in script:
        for program, *arguments in recipe(*line[1:]) if line[0] == "make" else [line]:
            match program, *arguments:
                case "cd", name:
                    folder /= name
                case "pytest", *_:  # on a suite of one test, since the real one is running
                    write_folder(folder / "suite", ONE_TEST)
                    alone = ENVIRONMENT | {"PYTEST_XDIST_AUTO_NUM_WORKERS": "0"}
                    assert "1 passed" in run(folder / "suite", program, *arguments, env=alone).stdout
                case "curvework", "demo", *_:
                    with one_week:
                        said = curvework(folder, *arguments, "--students", 2).out
                    assert (folder / re.search(r"Feedback +(\S+\.html)", said)[1]).is_file()
                case "curvework", "init", *_:
                    with one_week:
                        curvework(folder, *arguments)
                case "curvework", "mark", *_:
                    mark_and_leave(folder, arguments)
                case _:
                    assert program == "curvework", f"no way to run: {line}"
                    curvework(folder, *arguments)


def test_the_authors_example_is_a_week_on_a_file_from_excel(course):
    assignment, attempts = blocks("authors.md", "text")
    headings = "## Add a square\n## Find the peak\n"
    rows = [f"{x},{9 * x - x * x / 9 + x * 37 % 11}" for x in range(80)]
    files = {
        "plants-lesson.md": f"```{{code-cell}}\n:tags: [data]\nimport curvework as cw\n```\n{headings}",
        "plants-assignment.md": assignment,
        "attempts.py": attempts,
        "key.py": blocks("authors.md", "python")[0],
        "data/plants.csv": "\r\n".join(["\ufeffwater,height", *rows, ",", ",", ""]),
    }
    write_folder(course / "solutions/12-plants", {name: text.encode() for name, text in files.items()})
    with (course / SETTINGS_FILE).open("a") as settings:
        settings.write("[weeks.12-plants]\n")
    curvework(course, *command("authors.md", "curvework build")[1:])
    hand_in(course, "s1", week="12-plants", peak="peak = 81", advice=None)
    curvework(course, "grade", 12)
    assert [marks(course, "12-plants")["s1"][column] for column in ("score", "max_score")] == ["2", "6"]


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    text = PAGES[page].read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!http)([^)#]+)", text) + re.findall(r'src="([^"]+)"', text):
        assert (PAGES[page].parent / target).exists(), target
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", text):
        target = PAGES[page].parent / file if file else PAGES[page]
        headings = re.findall(r"(?m)^#+ (.+)", target.read_text(encoding="utf-8"))
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (file, anchor)


def check_quoted(line):
    """Prose may leave out a command's required parts, but what it gives must be accepted."""
    if not re.match(r"(curvework|nbgrader|make) [a-z]", line):
        return
    program, name, *rest = shlex.split(line, comments=True)
    if program == "make":
        recipe(name, *rest)
    elif program == "nbgrader":
        assert name in NbGraderApp.subcommands, line
    else:
        named = typer.main.get_command(app).commands[name]
        for words in itertools.product(*(word.strip("[]").split("|") for word in rest)):
            try:
                named.make_context(name, ["1" if word == "N" else word for word in words])
            except Exception as error:
                assert type(error).__name__ == "MissingParameter", f"{line}: {error}"


@pytest.mark.parametrize("page", PAGES)
def test_commands_quoted_in_prose(page):
    for line in quoted(page):
        check_quoted(line)


@pytest.mark.parametrize(
    "line",
    [
        "curvework export 3 --format csv|pdf",
        "curvework grade --farce",
        "curvework status 3",
        "nbgrader mark",
        "make it",
    ],
)
def test_a_misquoted_command_would_be_caught(line):
    with pytest.raises(AssertionError):
        check_quoted(line)
