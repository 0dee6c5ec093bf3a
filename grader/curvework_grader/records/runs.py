"""Stored runs. They do not depend on the key, so a corrected key marks them again without running anything."""

import contextlib
import functools
from dataclasses import dataclass
from pathlib import Path

from isal import isal_zlib
from pydantic import BaseModel, ValidationError

import curvework
from curvework.answers.plain import PACKED

from ..files import GRADER, digest, read_folder, write_atomically
from ..running.job import Job, Run
from .packages import Packages, used_by

UNREADABLE: tuple[type[Exception], ...] = (OSError, isal_zlib.error, ValidationError)  # type: ignore[assignment]


@functools.cache
def runner_version() -> str:
    """A fingerprint of our own code in a student's process."""
    return digest(read_folder(Path(curvework.__path__[0])), read_folder(GRADER / "running"))


class Label(BaseModel, frozen=True):
    job: str
    runner: str
    packages: Packages


@dataclass(frozen=True)
class StoredRun:
    run: Run
    label: Label


class RunStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, owner: str, job: Job, any_runner: bool = False) -> StoredRun | None:
        """Where nothing may be run, a run by another version of curvework will do."""
        with contextlib.suppress(*UNREADABLE):
            head, _, packed = self._path(owner).read_bytes().partition(b"\n")
            label = Label.model_validate_json(head)
            if label.job == _of(job) and (any_runner or label.runner == runner_version()):
                return None if label.packages.changed() else StoredRun(_unpacked(packed), label)
        return None

    def packages(self, owner: str) -> Packages:
        """Those of the last run, unless they have changed since."""
        with contextlib.suppress(*UNREADABLE), self._path(owner).open("rb") as file:
            packages = Label.model_validate_json(file.readline()).packages
            return Packages() if packages.changed() else packages
        return Packages()

    def unchecked(self, owner: str) -> Run | None:
        """Whatever it was a run of."""
        with contextlib.suppress(*UNREADABLE):
            return _unpacked(self._path(owner).read_bytes().partition(b"\n")[2])
        return None

    def save(self, owner: str, job: Job, run: Run, runner: str | None = None) -> StoredRun:
        label = Label(job=_of(job), runner=runner or runner_version(), packages=used_by(job, run))
        packed = isal_zlib.compress(run.model_dump_json(context=PACKED).encode(), 1)
        write_atomically(self._path(owner), label.model_dump_json().encode() + b"\n" + packed)
        return StoredRun(run, label)

    def forget(self, owner: str) -> None:
        self._path(owner).unlink(missing_ok=True)

    def _path(self, owner: str) -> Path:
        return self._folder / digest(owner)


def _of(job: Job) -> str:
    return digest(job.notebooks, job.files, job.readable, job.limits)


def _unpacked(packed: bytes) -> Run:
    return Run.model_validate_json(isal_zlib.decompress(packed))
