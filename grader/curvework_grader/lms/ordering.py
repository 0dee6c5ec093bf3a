"""Is an attempt in a download later than the one in the course? Where nothing says, nothing is guessed."""

from datetime import datetime
from typing import Literal

from ..course.folder import Course
from ..files import read_folder
from ..records.arrival import arrival_of, in_zone
from ..records.folders import earlier_folder
from ..records.receipts import History, Timing, in_use
from .contents import contents, without_stamps
from .download import Attempt

Outcome = Literal["new", "replaced", "unchanged", "older"]
CLEARLY_APART = 60  # seconds between the dates of two downloads' files


def judge(course: Course, week: str, student: str, source: str, attempt: Attempt, history: History) -> Outcome | None:
    """None if it differs from the work in use, and either could be the later."""
    folder, used = course.path("submitted", week, student), in_use(history)
    if not folder.is_dir():
        return "new"
    same_source = next((each for each in reversed(history) if each.taken and each.source == source), None)
    seen = next((each for each in history if each.signature == attempt.signature), None)
    if seen and seen is used:
        return "unchanged"
    if attempt.serial and same_source and same_source.serial:
        return "replaced" if attempt.serial > same_source.serial else "older"
    offered = attempt.timing.written and in_zone(attempt.timing.written, course.zone)
    present = arrival_of(folder, used.timing if used else Timing(), course.zone).moment(course.zone)
    if offered and present and offered != present and source != "moodle":
        return "replaced" if offered > present else "older"
    if source == "moodle" and same_source:
        # A worksheet gives the time of the last attempt, whichever download it is used with.
        return _by_dates(attempt.timing, same_source.timing, offered, present, bool(seen))
    if seen:
        return "older"
    work = without_stamps(contents(attempt))
    if work == without_stamps(read_folder(folder)) or (source == "exchange" and offered == present):
        return "unchanged"  # as when `nbgrader collect` was here first
    if offered or attempt.serial:
        return "replaced"
    if any(work == without_stamps(read_folder(each)) for each in earlier_folder(course, week, student).glob("*")):
        return "older"
    return "older" if same_source and _apart(attempt.timing, same_source.timing) < -CLEARLY_APART else "replaced"


def _by_dates(
    new: Timing, old: Timing, offered: datetime | None, present: datetime | None, seen: bool
) -> Outcome | None:
    by_files = _apart(new, old) if abs(_apart(new, old)) > CLEARLY_APART else 0
    by_times = (offered - present).total_seconds() if offered and present else 0
    if by_files * by_times < 0:
        return None
    if by_files or by_times:
        return "replaced" if by_files + by_times > 0 else "older"
    return "older" if seen else None


def _apart(new: Timing, old: Timing) -> float:
    return new.packed - old.packed if new.packed and old.packed else 0
