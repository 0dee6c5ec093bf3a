"""Write the file that a user named, unless that would destroy something."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from ..course.folder import Course
from ..errors import CourseError
from ..files import file_digest, replacing, write_atomically

NEVER_WRITTEN = (".db", ".db-journal", ".sqlite", ".ipynb", ".toml", ".py", ".md")
STEPS = ("source", "release", "submitted", "autograded", "feedback")


def remove_output(course: Course, path: Path) -> None:
    """A file of an earlier export would have old marks. Anybody else's is left."""
    if path.is_file() and _receipt(course, path).is_file():
        path.unlink()


def is_anothers(course: Course, path: Path) -> bool:
    """Whether something is there that curvework did not write, or that has been changed since."""
    if not path.is_file():
        return path.exists()
    return bool(path.stat().st_size) and not _receipt(course, path).is_file()


def _receipt(course: Course, file: Path) -> Path:
    return course.cache / "written" / file_digest(file)


def write_output(course: Course, path: Path, content: bytes, overwrite: bool) -> None:
    with new_output(course, path, overwrite) as partial:
        partial.write_bytes(content)


@contextlib.contextmanager
def new_output(course: Course, path: Path, overwrite: bool) -> Iterator[Path]:
    """What curvework wrote, and nobody has changed since, can be made again. Any other file needs `overwrite`."""
    target = path.resolve()
    guarded = [course.records / getattr(course.directory, f"{step}_directory") for step in STEPS]
    guarded += [course.records / "earlier", course.cache, course.folder / "solutions", course.folder / "notebooks"]
    guarded += [course.journal, course.records / "backups", *filter(None, [course.gradebook_file, course.exchange])]
    if target.suffix.casefold() in NEVER_WRITTEN or any(target.is_relative_to(each.resolve()) for each in guarded):
        raise CourseError(f"{path} could be a gradebook, a submission or a course file. Choose another --output.")
    if path.exists() and not path.is_file():
        raise CourseError(f"{path} is not a file. Give --output the name of a file.")
    with replacing(target) as partial:
        yield partial
        if not overwrite and is_anothers(course, target) and file_digest(target) != file_digest(partial):
            raise CourseError(
                f"{path} exists, and is not as curvework wrote it. Choose another --output, or add --overwrite."
            )
        write_atomically(_receipt(course, partial), b"")
