"""An attempt's files as they will be stored, with only those times that a student could not have written."""

import contextlib
import io
import re
import zipfile
from datetime import UTC
from pathlib import PurePosixPath

from curvework.drawing import canonical_id

from ..errors import CourseError, Hold
from ..read.notebook import read_cells
from ..read.submission import LATE_MARKER, MOST_BYTES, MOST_FILES, SECRET, TIMESTAMP
from .archive import size_of, zip_members
from .download import Attempt, is_notebook

STAMPS = (TIMESTAMP, LATE_MARKER, SECRET)
LATE_TEXT = b"The LMS says that this is late, but not by how much.\n"


def contents(attempt: Attempt, notes: list[str] | None = None) -> dict[str, bytes]:
    notes = [] if notes is None else notes
    if size_of(attempt.files) > MOST_BYTES:
        raise CourseError(f"The files of {attempt.account} are too large (over {MOST_BYTES // 10**6} MB). Remove some.")
    files = {}
    for name, content in _unzipped({name: member.read() for name, member in attempt.files.items()}, notes).items():
        top = name.partition("/")[0]
        if top.casefold() in STAMPS and not (attempt.stamped_by_nbgrader and name in STAMPS and name in attempt.files):
            notes.append(f"{top} was uploaded by the student, so it is not believed, and is kept as uploaded-{top}.")
            name = f"uploaded-{name}"
        files[name] = content
    if attempt.when:
        files[TIMESTAMP] = f"{attempt.when.astimezone(UTC).replace(tzinfo=None).isoformat(' ')} UTC".encode()
    elif attempt.late:
        files[LATE_MARKER] = LATE_TEXT
    return files


def without_stamps(files: dict[str, bytes]) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if name not in STAMPS}


def _unzipped(files: dict[str, bytes], notes: list[str]) -> dict[str, bytes]:
    """A student who hands in a zip in place of a notebook has handed in what it holds."""
    zips = [name for name in files if name.casefold().endswith(".zip")]
    if len(zips) != 1 or any(map(is_notebook, files)):
        return files
    rest = {name: content for name, content in files.items() if name != zips[0]}
    try:
        with zipfile.ZipFile(io.BytesIO(files[zips[0]])) as packed:
            members = zip_members(packed, zips[0])
            if size_of(members) > MOST_BYTES or len(members) > MOST_FILES:
                raise CourseError("It is too large.")
            tops = {PurePosixPath(name).parts[0] for name in members}
            folder = f"{zips[0]}/" if tops & {PurePosixPath(name).parts[0] for name in rest} else ""
            return rest | {folder + name: member.read() for name, member in members.items()}
    except (CourseError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        notes.append(f"{zips[0]} was not unpacked: {error}")
        return files


def typed_id(files: dict[str, bytes]) -> str:
    """The id as written in the notebook. It only helps to tell who is who: grading takes the id from the run."""
    found = set()
    for name in filter(is_notebook, files):
        with contextlib.suppress(Hold):
            code = "\n".join(cell.source for cell in read_cells(name, files[name]))
            written = re.findall(r"""(?m)^student_id *= *(?:(["'])([^"'\n]{0,120})\1|(\d{1,30})\b)""", code)
            found |= {canonical_id(text or number) for _, text, number in written[-1:]} - {""}
    return found.pop().encode(errors="replace").decode() if len(found) == 1 else ""
