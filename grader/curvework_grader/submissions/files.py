"""A student's folder: their work, and the small files beside it that say when it came."""

from collections.abc import Mapping
from pathlib import Path

from ..errors import Hold
from ..files import digest, files_under

MOST_BYTES = 200_000_000
MOST_FILES = 5_000

TIMESTAMP = "timestamp.txt"
LATE_MARKER = "late_by_unknown_time.txt"  # left by an LMS download that says late, but not by how much
SECRET = "submission_secret.txt"  # nbgrader's exchange returns feedback under it


def read_files(folder: Path) -> dict[str, bytes]:
    try:
        paths = files_under(folder)
        if len(paths) > MOST_FILES or sum(path.stat().st_size for path in paths.values()) > MOST_BYTES:
            raise Hold(f"It has more than {MOST_FILES:,} files or {MOST_BYTES // 10**6} MB. Remove what is not needed.")
        return {name: path.read_bytes() for name, path in paths.items()}
    except OSError as error:
        raise Hold(f"Its files cannot be opened ({error}). Check their permissions.", passing=True) from error


def work_digest(files: Mapping[str, bytes]) -> str:
    """The same whenever it was handed in."""
    return digest({name: content for name, content in files.items() if name not in (TIMESTAMP, LATE_MARKER)})


def disk_state(folder: Path) -> str:
    """While this stays the same, the files need not be read again. Empty if it cannot be told."""
    try:
        found = ((name, path.stat()) for name, path in files_under(folder).items())
        return digest([(name, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for name, each in found])
    except OSError:
        return ""
