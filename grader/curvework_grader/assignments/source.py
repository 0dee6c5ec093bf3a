"""All that the instructor of a plain assignment provides: notebooks, the files beside them, and data elsewhere."""

from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.nbgraderformat import MetadataValidator

from ..course.folder import Course
from ..errors import CourseError
from ..files import is_litter
from ..submissions.submission import without_ignored
from .shared_data import SharedData, files_in, shared_data


@dataclass(frozen=True)
class Source:
    notebooks: dict[str, NotebookNode]
    around: list[NotebookNode]  # the course's header and footer
    files: dict[str, bytes]
    shared: SharedData


def read_source(course: Course, name: str) -> Source:
    folder = course.path("source", name)
    found = {path.name: b"" for path in sorted(folder.glob("*.ipynb")) if not is_litter(path.name)}
    notebooks = {Path(file).stem: _read(folder / file) for file in without_ignored(found, course.directory.ignore)}
    if not notebooks:
        raise CourseError(f"{folder} has no notebook. Put the instructor's version there.")
    parts = (course.config.IncludeHeaderFooter.get(part) for part in ("header", "footer"))
    around = [_read(course.records / path) for path in parts if path]
    cells = [cell.source for each in (*around, *notebooks.values()) for cell in each.cells if cell.cell_type == "code"]
    try:
        files = files_in(course, name)
        modules = [content.decode(errors="replace") for file, content in files.items() if file.endswith(".py")]
        return Source(notebooks, around, files, shared_data(course, name, modules + cells))
    except OSError as error:
        raise CourseError(f"The files of {name} cannot be read ({error}). Check their permissions.") from error


def _read(path: Path) -> NotebookNode:
    if not path.is_file():
        raise CourseError(f"{path} is missing.")
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=nbformat.NO_CONVERT)
        notebook = MetadataValidator().upgrade_notebook_metadata(nbformat.convert(notebook, 4))
    except Exception as error:
        raise CourseError(f"{path} cannot be read as a notebook. Open it in Jupyter and save it again.") from error
    kernel = notebook.metadata.get("kernelspec", {})
    language = kernel.get("language") or notebook.metadata.get("language_info", {}).get("name", "python")
    if language.casefold() != "python":
        raise CourseError(
            f"{path} needs the {language} kernel, and curvework runs only Python. Use `nbgrader autograde`."
        )
    return notebook
