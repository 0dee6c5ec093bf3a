import re
import shutil
import signal
import subprocess

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

import plain
from support import ENVIRONMENT, curvework


class Marking:
    """`curvework mark` in its own process, with its page open in Chromium."""

    def __init__(self, browser, folder, week):
        command = ["curvework", "mark", week, "--no-browser"]
        self.process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True)
        self.url = re.search(r"http://\S+", self.process.stdout.readline())[0]
        self.page = browser.new_page()
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("dialog", lambda dialog: (self.errors.append(dialog.message), dialog.dismiss()))

    def open(self, path):
        self.page.goto(self.url + path)
        self.press()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.page.wait_for_selector('body[data-pending="0"]')

    def type(self, text, *then):
        self.page.keyboard.type(text)
        self.press(*then)

    def find(self, student):
        self.press("/")
        self.type(student, "Enter")

    def text(self, selector):
        return self.page.inner_text(selector)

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
