"""Send each graded student's feedback back the way that their work came."""

import shlex
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..assignments import Assignment
from ..course.folder import Course
from ..errors import CourseError
from ..pipeline import grading
from ..portable import portable_name
from ..records.book import Book
from ..records.opening import open_gradebook
from ..submissions.files import SECRET
from .output import new_output
from .systems import SYSTEMS
from .systems.base import why_not_final
from .systems.exchange import send_feedback


@dataclass
class Returned:
    sent: dict[str, int] = field(default_factory=lambda: defaultdict(int))  # students, by route
    zips: dict[str, Path] = field(default_factory=dict)  # by route
    left_out: list[tuple[str, str]] = field(default_factory=list)


def return_feedback(course: Course, week: str, output: Path | None, overwrite: bool) -> Returned:
    if not course.submitters(week):
        raise CourseError(f"{week} has no submissions. Run `curvework grade {shlex.quote(week)}` first.")
    returned, packs = Returned(), defaultdict[str, dict[str, Path]](dict)
    with course.locked():
        summary = grading.grade(Assignment.load(course, week), None)
        with open_gradebook(course) as gradebook:
            book = Book(course, gradebook, week)
            histories = book.deadlines.histories
            behind = {student for student, each in summary.standings.items() if not book.feedback_is_current(each)}
        for student, standing in summary.standings.items():
            folder = course.path("feedback", week, student)
            pages = {page.stem: page for page in sorted(folder.glob("*.html"))}
            why = why_not_final(standing)
            if standing.make_up:
                why = f"their mark is from a make-up. Run `curvework return {shlex.quote(standing.make_up.week)}`."
            if student in behind and not why:
                why = f"its feedback is out of date. Run `curvework grade {shlex.quote(week)}`."
            if why:
                returned.left_out += [(student, why)] * (standing.status != "missing")
                continue
            # A corrected notebook that came by email does not change where the student looks for feedback.
            came = next((r for r in reversed(histories.get(student, ())) if r.taken and r.source != "plain"), None)
            prefix = SYSTEMS[came.source].feedback_prefix(came) if came else None
            route, secret = came.source if came and prefix else "plain", folder / SECRET
            if route == "plain" and course.exchange and secret.is_file() and secret.stat().st_size:
                route = "exchange"
                send_feedback(course, secret.read_bytes(), _by_own_names(course, week, student, pages))
            else:
                prefix = prefix or f"{portable_name(student)}/"
                packs[route] |= {f"{prefix}{name}-feedback.html": page for name, page in pages.items()}
            returned.sent[route] += 1
        for number, (route, files) in enumerate(sorted(packs.items())):
            path = course.records / "returns" / f"{week}-{route}.zip"
            if output:
                path = output.with_stem(f"{output.stem}-{route}") if number else output
            with new_output(course, path, overwrite or not output) as partial:
                _zip(files, partial)
            returned.zips[route] = path
        for route in SYSTEMS.keys() - packs.keys():  # an old zip may hold work that is now held
            (course.records / "returns" / f"{week}-{route}.zip").unlink(missing_ok=True)
    return returned


def _by_own_names(course: Course, week: str, student: str, pages: dict[str, Path]) -> dict[str, Path]:
    own = [path.stem for path in course.path("submitted", week, student).glob("*.ipynb")]
    own = [name for name in own if not name.endswith("-lesson")]
    renamed = len(pages) == 1 and not pages.keys() & own
    return pages | dict.fromkeys(own if renamed else (), next(iter(pages.values())))


def _zip(files: dict[str, Path], packed: Path) -> None:
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name)
