"""Stored runs. They do not depend on the key, so a corrected key marks them again without running anything."""

import contextlib
import functools
import sys
from pathlib import Path

from isal import isal_zlib
from pydantic import ValidationError

import curvework
from curvework.answers.plain import PACKED

from ..files import GRADER, digest, read_folder, write_atomically
from ..running.job import Job, Run


@functools.cache
def environment() -> str:
    """A fingerprint of what student code runs on: the interpreter, the installed packages, the library, the runner."""
    installed = {entry.name for folder in sys.path for entry in Path(folder or "/").glob("*.dist-info")}
    return digest(
        sys.version, sorted(installed), read_folder(Path(curvework.__path__[0])), read_folder(GRADER / "running")
    )


class RunStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, owner: str, job: Job) -> Run | None:
        with contextlib.suppress(OSError, isal_zlib.error, ValidationError):  # type: ignore[arg-type]
            stamp, _, packed = (self._folder / digest(owner)).read_bytes().partition(b"\n")
            if stamp == _stamp(job):
                return Run.model_validate_json(isal_zlib.decompress(packed))
        return None

    def save(self, owner: str, job: Job, run: Run) -> None:
        packed = isal_zlib.compress(run.model_dump_json(context=PACKED).encode(), 1)
        write_atomically(self._folder / digest(owner), _stamp(job) + b"\n" + packed)

    def forget(self, owner: str) -> None:
        (self._folder / digest(owner)).unlink(missing_ok=True)


def _stamp(job: Job) -> bytes:
    return digest(environment(), job.notebooks, job.files, job.limits).encode()
