"""A fingerprint of the instructor's side of a mark. It loads no key, so that every command can afford it."""

import json
from pathlib import Path

from ..files import digest, files_under
from .folder import Course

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
    files = {file: _contents(path) for file, path in files_under(course.path("source", name)).items()}
    templates = course.records / "autotests.yml"
    return digest(files, templates.is_file() and _contents(templates), _options(course))


def _contents(path: Path) -> bytes:
    """Without what Windows or a fresh run of a notebook would change."""
    content = path.read_bytes().replace(b"\r\n", b"\n")
    if path.suffix != ".ipynb":
        return content
    try:
        cells = json.loads(content)["cells"]
        kept = [(cell["cell_type"], "".join(cell["source"]), cell["metadata"].get("nbgrader")) for cell in cells]
    except (ValueError, LookupError, TypeError, AttributeError):
        return content
    return json.dumps(kept, sort_keys=True).encode()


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
