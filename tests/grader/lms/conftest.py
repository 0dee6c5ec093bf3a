"""A plain nbgrader course whose notebooks run in an instant, and downloads for it."""

import csv
import io
import shutil
import zipfile
from datetime import datetime, timedelta

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from curvework_grader.assignments import Assignment
from curvework_grader.course.folder import Course
from curvework_grader.files import read_folder
from curvework_grader.lms.intake import take_in
from support import curvework


def _cell(make, source, name, points=None, solution=False):
    graded = {} if points is None else {"points": points}
    flags = {"grade": bool(graded), "solution": solution, "locked": not solution, "task": False}
    return make(source, id=name, metadata={"nbgrader": {"schema_version": 3, "grade_id": name} | flags | graded})


class Plain:
    """hw1 is worth 4 points, for x = 1. hw2 is worth 6 for the same, and has a written answer worth 2."""

    def __init__(self, folder):
        self.folder, self.files_made = folder, 0

    @staticmethod
    def notebook(code="x = 1", week="hw1"):
        cells = [
            new_markdown_cell(f"# This is {week}\n\nSet x, as {week} asks.", id=f"{week}-title"),
            _cell(new_code_cell, code, f"{week}-answer", solution=True),
            _cell(new_code_cell, f"assert x == 1, '{week}'", f"{week}-test", 4 if week == "hw1" else 6),
            *[_cell(new_markdown_cell, "Because.", "why", 2, solution=True)] * (week == "hw2"),
        ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel})).encode()

    def run(self, *arguments, **options):
        return curvework(self.folder, *arguments, **options)

    def file(self, content, suffix=".csv"):
        self.files_made += 1
        path = self.folder.parent / f"file{self.files_made}{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def zip(self, files, made=None):
        """Each is dated an hour after the last, unless `made` says when."""
        made = made or datetime(2026, 1, 1) + timedelta(hours=self.files_made)
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                info = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, made.timetuple()[:6])
                archive.writestr(info, content, zipfile.ZIP_DEFLATED)
        return self.file(packed.getvalue(), ".zip")

    def roster(self, text, *options, **more):
        return self.run("roster", self.file(text), *options, **more)

    def take(self, files, week="hw1", worksheet=None):
        """The first half of `grade`, which runs nothing."""
        archive = self.zip(files) if isinstance(files, dict) else files
        return take_in(Assignment.load(Course.open(self.folder), week), archive, worksheet)

    def grade(self, files, *options, week="hw1"):
        return self.run("grade", week, self.zip(files), "--jobs", 1, *options)

    def stored(self, step="submitted"):
        course = Course.open(self.folder)
        return read_folder(course.records / step)

    def export(self, *arguments):
        output = self.file("")
        said = self.run("export", *arguments, "--output", output).out
        return list(csv.DictReader(io.StringIO(output.read_text("utf-8")))), said

    def students(self):
        with Course.open(self.folder).gradebook() as gradebook:
            everyone = sorted(gradebook.students, key=lambda student: student.id)
            return {s.id: (s.first_name, s.last_name, s.email, s.lms_user_id) for s in everyone}


@pytest.fixture(scope="session")
def pristine_plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    (folder / "nbgrader_config.py").write_text("c = get_config()\n")
    for week in ("hw1", "hw2"):
        (folder / "source" / week).mkdir(parents=True)
        solved = "### BEGIN SOLUTION\nx = 1\n### END SOLUTION"
        (folder / "source" / week / f"{week}.ipynb").write_bytes(Plain.notebook(solved, week))
    Plain(folder).export("hw1")  # makes the gradebook
    return folder


@pytest.fixture
def plain(pristine_plain, tmp_path):
    return Plain(shutil.copytree(pristine_plain, tmp_path / "plain"))


@pytest.fixture
def wages(course):
    return Plain(course)
