"""A fingerprint of the instructor's side of a mark. It loads no key, so that every command can afford it."""

import json
from pathlib import Path

from nbformat import NotebookNode

from ..course.folder import Course
from ..errors import CourseError
from ..files import digest, files_under
from .source import Source, read_source

# These say where things are, or bear on lateness, which is worked out afresh each time.
NO_BEARING = ("CourseDirectory", "Exchange", "AssignLatePenalties", "LateSubmissionPlugin", "CoursePolicy", "NbGrader")


def basis_of(course: Course, name: str) -> str:
    """The same on any computer to which the course is copied."""
    if course.settings and course.week(name):
        files = {
            file: _contents(path)
            for file, path in files_under(course.folder / "solutions" / name).items()
            if file.startswith("data/") or (file.endswith((".py", "-assignment.md")) and file != "attempts.py")
        }
        return digest(files, course.settings.term_seed, course.settings.limits.model_dump(), _options(course))
    try:
        return basis_of_source(course, read_source(course, name))
    except CourseError as error:
        return digest(str(error))  # no mark rests on this, and `grade` will say what is wrong


def basis_of_source(course: Course, source: Source) -> str:
    """Of a plain assignment. A fresh run of its notebooks changes nothing."""
    notebooks = {name: _cells(notebook) for name, notebook in source.notebooks.items()}
    files = {name: _without_returns(content) for name, content in (source.files | source.shared.files).items()}
    patterns = course.records / course.config.InstantiateTests.get("autotest_filename", "autotests.yml")
    return digest(
        notebooks, list(map(_cells, source.around)), files, sorted(source.shared.readable.values()),
        patterns.is_file() and _contents(patterns), _options(course),
    )  # fmt: skip


def _cells(notebook: NotebookNode) -> str:
    kept = [(c.cell_type, c.source, c.metadata.get("nbgrader"), c.metadata.get("tags") or []) for c in notebook.cells]
    return json.dumps(kept, sort_keys=True)


def _contents(path: Path) -> bytes:
    return _without_returns(path.read_bytes())


def _without_returns(content: bytes) -> bytes:
    """Windows may have added them."""
    return content.replace(b"\r\n", b"\n")


def _options(course: Course) -> str:
    def plain(value: object) -> object:
        if isinstance(value, set | frozenset):
            return sorted(map(str, value))
        return str(value) if isinstance(value, Path) else getattr(value, "__qualname__", type(value).__qualname__)

    options = {
        f"{section}.{option}": value
        for section, own in course.config.items()
        if isinstance(own, dict) and not section.startswith(NO_BEARING)
        for option, value in own.items()
        if option != "time_zone" and value != {}
    }
    text = json.dumps([options, course.directory.ignore], sort_keys=True, default=plain, skipkeys=True)
    return text.replace(json.dumps(str(course.folder))[1:-1], "")
