import contextlib
import re
import shutil
import signal
import sqlite3
import subprocess

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

import plain
from support import ENVIRONMENT, curvework

expect.set_options(timeout=30_000)  # the machine may be busy


class Tab:
    """The marking page, open in Chromium."""

    def __init__(self, page, url):
        self.page, self.url = page, url
        self.requests, self.errors, self.warnings = [], [], 0
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("dialog", self._answer)

    def _answer(self, dialog):
        if dialog.type == "beforeunload" and self.warnings:
            self.warnings -= 1
            dialog.accept()
        else:
            self.errors.append(f"{dialog.type}: {dialog.message}")
            dialog.dismiss()

    def open(self, path):
        self.page.goto(self.url + path)
        self.press()

    def press(self, *keys, gap=0):
        """Then waits until the page is ready for more. `gap` is in milliseconds."""
        for key in keys:
            self.page.keyboard.press(key)
            self.page.wait_for_timeout(gap)
        self.page.wait_for_selector('body[data-pending="0"]')

    def route(self, pattern, handler, **options):
        """A request could slip past as interception begins, so a probe is first seen to be caught."""
        self.page.route("**/probe", lambda route: route.fulfill(body="caught"))
        assert any(self.page.evaluate("fetch('probe').then((reply) => reply.text())") == "caught" for _ in range(100))
        self.page.route(pattern, handler, **options)

    def carry_on(self):
        self.page.click("#carry-on")
        self.press()

    def type(self, text, *then):
        self.page.keyboard.type(text)
        self.press(*then)

    def find(self, student):
        self.press("/")
        self.type(student, "Enter")

    def text(self, selector):
        return self.page.inner_text(selector)


class Marking(Tab):
    """`curvework mark` in its own process, with a tab on it."""

    def __init__(self, browser, folder, week):
        command = ["curvework", "mark", week, "--no-browser"]
        self.process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True)
        super().__init__(browser.new_page(), re.search(r"http://\S+", self.process.stdout.readline())[0])

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        said = self.process.communicate(timeout=120)[0]
        assert self.process.returncode == 0
        return said


@pytest.fixture
def mark(browser):
    started = []

    def start(folder, week):
        started.append(Marking(browser, folder, week))
        return started[-1]

    yield start
    for each in started:
        each.page.close()
        each.process.kill()
        each.process.communicate()
        assert not each.errors
        assert all(url.startswith((each.url, "data:")) for url in each.requests)


@pytest.fixture(scope="session")
def plain_cells():
    """1: a test. 2: code that a person marks. 3: a test that shares its comment. 4: an essay. 5: a task."""
    return [
        *plain.CELLS[:4],
        plain.text("t2", "## Show\nPrint something."),
        new_code_cell(
            "### BEGIN SOLUTION\nprint(1)\n### END SOLUTION", id="show", metadata=plain.marks("show", True, 3)
        ),
        plain.check("show_test", 1, "assert False"),
        plain.text("t3", "## Explain"),
        plain.essay("why", 4),
        new_markdown_cell("## Explore", id="explore", metadata=plain.marks("explore", points=2, task=True)),
    ]


@pytest.fixture(scope="session")
def graded_plain(tmp_path_factory, plain_cells):
    folder = plain.make(tmp_path_factory.mktemp("plain"), plain_cells)
    for student in ("ann", "bob", "cat"):
        answers = {"show": "print(6 * 7)", "why": f"Because {student[::-1]}.", "last": "print(111 * 3)"}
        plain.hand_in(folder, student, plain.solved(plain_cells, **answers))
    curvework(folder, "grade", plain.NAME)
    return folder


@pytest.fixture
def plain_course(graded_plain, tmp_path):
    return shutil.copytree(graded_plain, tmp_path / "plain")


@pytest.fixture(scope="session")
def served(browser, graded_plain, tmp_path_factory):
    """One server for many tests, since starting it takes longer than most of them."""
    folder = shutil.copytree(graded_plain, tmp_path_factory.mktemp("served") / "plain")
    marking = Marking(browser, folder, plain.NAME)
    marking.page.close()
    yield folder, marking.url
    marking.process.kill()
    marking.process.communicate()


@pytest.fixture
def shared_course(served, graded_plain):
    """The served course, with nothing marked or open."""
    for open_answers in served[0].glob(".curvework/marking/*.open"):
        open_answers.unlink()
    with (
        contextlib.closing(sqlite3.connect(graded_plain / "gradebook.db")) as fresh,
        contextlib.closing(sqlite3.connect(served[0] / "gradebook.db", timeout=30)) as used,
    ):
        tables = used.execute("SELECT sql FROM sqlite_master WHERE type = 'table'").fetchall()
        fresh.backup(used)
        for (create,) in tables:  # those that the server made when it started
            used.execute(create.replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS", 1))
    return served[0]


@pytest.fixture
def tab(browser, served, shared_course):
    """Opens a question in another tab of one browser, at a student's answer."""
    context, tabs = browser.new_context(viewport={"width": 1366, "height": 650}), []

    def open_tab(student=None, question=4, clock=False):
        tabs.append(opened := Tab(context.new_page(), served[1]))
        if clock:
            opened.page.clock.install()
        handle = context.request.post(f"{served[1]}find", data=student).json()["handle"] if student else ""
        opened.open(f"question/{question}/#{handle}")
        return opened

    yield open_tab
    context.close()
    assert not [error for each in tabs for error in each.errors]
