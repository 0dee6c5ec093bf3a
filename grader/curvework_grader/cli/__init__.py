"""The command line. A command imports what it needs when it runs, so that --help is instant."""

import atexit
import gc
import io
import os
import sys

from ..errors import CourseError
from . import authoring, exporting, gradescope, grading, releasing, reviewing, sharing, students, updating
from .common import app, errors

__all__ = [
    "app",
    "authoring",
    "exporting",
    "gradescope",
    "grading",
    "main",
    "releasing",
    "reviewing",
    "sharing",
    "students",
    "updating",
]


def main() -> None:
    _load_quickly()
    for stream in (sys.stdout, sys.stderr):  # redirected on Windows, they cannot take every student's name
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app()
    except CourseError as error:
        errors.print(str(error))
        sys.exit(1)
    except OSError as error:
        errors.print(
            f"{error.filename or 'A file'}: {error.strerror or error}. Check the path, its rights and the disk."
        )
        sys.exit(1)
    except Exception as error:
        if not type(error).__module__.startswith("sqlalchemy"):
            raise
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        errors.print(f"The gradebook cannot be used: {cause}. Check the disk, or restore it from a backup.")
        sys.exit(1)


def _load_quickly() -> None:
    # Students' processes fill the cores, so idle BLAS threads here would only take time from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # jsonschema would spend over a second building a grammar for a format that no notebook schema uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Loading the libraries makes many objects and little garbage. `finish_loading` lowers this again.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
