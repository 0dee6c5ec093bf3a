"""Data that an assignment reads from outside its own folder. Students' code gets what the instructor's code names."""

import fnmatch
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..course.folder import Course
from ..errors import CourseError
from ..files import GRADER, digest, is_litter
from .named_paths import named_paths

MOST_FILES = 100_000
MOST_ALLOWED_SINGLY = 200
MOST_BYTES_COMPARED = 50_000_000
SYSTEM = ("/dev", "/etc", "/proc", "/run", "/sys", "/usr/bin", "/usr/lib", "/var/log")
EVERYONES = ("/home", "/home/*", "/Users", "/Users/*", "/media", "/mnt", "/mnt/?", "/opt", "/srv", "/usr/share")
OF_A_COURSE = ("nbgrader_config.py", "gradebook.db")
NEVER_DATA = (".git", ".DS_Store", "._*", "__pycache__", "*.ipynb")
ANY_STUDENT = "student"


@dataclass
class SharedData:
    files: dict[str, bytes] = field(default_factory=dict)  # copied for each run, by their path from the notebook
    readable: dict[str, str] = field(default_factory=dict)  # read where they are, each with a fingerprint
    places: list[Path] = field(default_factory=list)


def files_in(course: Course, assignment: str) -> dict[str, bytes]:
    """What is beside the source notebooks. As in nbgrader, that includes dotfiles, and what links point to."""
    folder = course.path("source", assignment)
    return {name: path.read_bytes() for name, path in _Guard(course).files(folder, own=True)}


def shared_data(course: Course, assignment: str, code: Iterable[str]) -> SharedData:
    guard, shared = _Guard(course), SharedData()
    listed = course.config.Curvework.get("shared_data", [])
    if not isinstance(listed, list | tuple):
        raise CourseError('c.Curvework.shared_data in nbgrader_config.py must be a list, such as ["/srv/data"].')
    listed = [os.path.normpath(each) for each in listed]
    for named in sorted(named_paths(code) | set(listed)):
        try:
            place = _place(course, assignment, named)
            found = _data_in(place, guard)
        except (OSError, CourseError) as error:
            if named in listed:
                raise CourseError(f"c.Curvework.shared_data names {named}: {error}") from error
            continue  # it may be mere text; if the instructor's code needs it, their own notebook will fail
        shared.places.append(place)
        if not named.startswith("/"):
            shared.files |= {f"{named}/{name}".rstrip("/"): path.read_bytes() for name, path in found.items()}
            continue
        shared.readable |= _in_place(place, found.values())
    if len(shared.readable) > MOST_ALLOWED_SINGLY:
        raise CourseError(
            f"{assignment} reads many files in {', '.join(map(str, shared.places))}, among notebooks or hidden files "
            "that students may not read. Move those elsewhere."
        )
    return shared


def _data_in(place: Path, guard: "_Guard") -> dict[str, Path]:
    found = dict(guard.files(place)) if guard.may_share(place) else {}
    if not found or any(path.name in OF_A_COURSE for path in found.values()):
        raise CourseError(f"{place} has no data that students may read. Name a folder with no course or work in it.")
    return found


def _in_place(place: Path, files: Iterable[Path]) -> dict[str, str]:
    """A folder is allowed whole, unless something in it is kept back."""
    stamps = {path.resolve(): _fingerprint(path) for path in files}
    whole = all(path in stamps or _holds_nothing(path) for path in place.rglob("*"))
    singly = {str(path): stamp for path, stamp in stamps.items() if not (whole and path.is_relative_to(place))}
    together = digest([(os.path.relpath(path, place), stamp) for path, stamp in stamps.items()])
    return singly | {str(place) if whole else f"{place}/": together}


def _fingerprint(path: Path) -> str:
    """Every command asks for it, so a large file is known by its size and its start."""
    with path.open("rb") as file:
        return digest(path.stat().st_size, file.read(MOST_BYTES_COMPARED))


def _holds_nothing(path: Path) -> bool:
    """Nothing, at least, that the files beside it do not. A link gives no right to what it points to."""
    copy = path.parent.name in (".ipynb_checkpoints", "__pycache__") and path.suffix != ".ipynb"
    return copy or path.is_symlink() or path.is_dir() or path.name == ".DS_Store" or not path.stat().st_size


def _place(course: Course, assignment: str, named: str) -> Path:
    """Where the path leads under `nbgrader autograde`, which copies each assignment's files for each student."""
    if named.startswith("~/"):
        return (Path.home() / named[2:]).resolve()
    beside = Path(os.path.normpath(course.path("source", assignment) / named))
    if not named.startswith("/") and named.split("/").count("..") == 1 and beside.exists():
        return beside.resolve()
    return Path(os.path.normpath(course.path("autograded", assignment, ANY_STUDENT) / named)).resolve()


class _Guard:
    """Keeps solutions, submissions and marks out of what is handed to students' code."""

    def __init__(self, course: Course) -> None:
        root, directory = course.records.resolve(), course.directory
        mixed = {course.folder, root, *(root / d for d in (directory.source_directory, directory.autograded_directory))}
        mixed = {path.resolve() for path in mixed}
        private = {Path(path).resolve() for path in (*course.private_paths(), *SYSTEM, str(course.cache), str(GRADER))}
        self._private = (private - mixed) | {root / "downloaded"}
        self._too_wide = self._private | mixed | {Path.home(), Path(tempfile.gettempdir()).resolve(), Path(sys.prefix)}
        self._ignored = [*directory.ignore, *NEVER_DATA]
        steps, assignments = ("submitted", "autograded", "feedback"), course.assignments()
        self._students_work = [
            course.path(step, name, "\0").as_posix().partition("\0")[::2] for step in steps for name in assignments
        ]
        editable = course.config.Autograde.get("exclude_overwriting", {})
        self._answers = {(course.path("source", a) / file).resolve() for a in editable for file in editable[a]}

    def may_share(self, place: Path) -> bool:
        hidden = any(place.is_relative_to(entry) for entry in Path.home().glob(".*"))
        wide = any(map(place.match, EVERYONES)) or any(each.is_relative_to(place) for each in self._too_wide)
        return not (hidden or wide or self._is_private(place))

    def _is_private(self, path: Path) -> bool:
        text = f"{path.as_posix()}/"
        return any(map(path.is_relative_to, self._private)) or any(
            text.startswith(start) and f"/{text.removeprefix(start).partition('/')[2]}".startswith(f"{end}/")
            for start, end in self._students_work
        )

    def files(self, place: Path, own: bool = False) -> Iterator[tuple[str, Path]]:
        """By name from `place`. `own` is for the assignment's own source folder."""
        pending: list[tuple[str, Path, tuple[Path, ...]]] = [("", place, ())]
        for count, (name, path, above) in enumerate(pending):
            if count > MOST_FILES:
                raise CourseError(f"{place} has more than {MOST_FILES:,} files, which is too many for one assignment.")
            real = path.resolve()
            if name and any(fnmatch.fnmatch(path.name, pattern) for pattern in self._ignored):
                continue
            if real.suffix == ".ipynb" or (not own and (real in self._answers or (name and is_litter(path.name)))):
                continue
            if (path.is_symlink() and name and not self.may_share(real)) or (not own and self._is_private(real)):
                continue
            if path.is_file():
                yield name, path
            elif path.is_dir() and real not in above:
                pending += [(f"{name}/{p.name}".lstrip("/"), p, (*above, real)) for p in sorted(path.iterdir())]
