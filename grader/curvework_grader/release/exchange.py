"""nbgrader's exchange, from which students run `nbgrader fetch_assignment`."""

import shutil
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeReleaseAssignment

from ..course.folder import QUIET, Course
from ..errors import CourseError
from ..files import read_folder


class _Release(ExchangeReleaseAssignment):
    """nbgrader's own deletes the old copy and then starts on the new. This one copies first, and then swaps."""

    dest_path: str

    def copy_files(self) -> None:
        final = Path(self.dest_path)
        new, old = (Path(self.course_path, f".{final.name}.{which}") for which in ("new", "old"))
        if read_folder(final) == read_folder(Path(self.src_path)):
            return
        shutil.rmtree(new, ignore_errors=True)
        self.dest_path = str(new)
        super().copy_files()
        if final.exists():
            shutil.rmtree(old, ignore_errors=True)
            final.rename(old)
        new.rename(final)
        shutil.rmtree(old, ignore_errors=True)


def send(course: Course, name: str) -> None:
    directory = CourseDirectory(config=course.config, log=QUIET, root=str(course.records), assignment_id=name)
    try:
        _Release(coursedir=directory, config=course.config, log=QUIET, root=str(course.exchange)).start()
    except (ExchangeError, RuntimeError, OSError) as error:
        raise CourseError(
            f"The kit is written, but the exchange did not take {name}: {str(error).rstrip('.')}. "
            "Check `exchange` in course.toml and that folder's rights, then release again."
        ) from error


def withdraw(course: Course, name: str) -> None:
    if (released := course.outbound(name)) and released.is_dir():
        shutil.rmtree(released)
