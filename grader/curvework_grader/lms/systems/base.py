"""What curvework asks of an LMS."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta, timezone, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from ...errors import CourseError
from ...records.people import People
from ...records.receipts import AccountKind, History, Receipt
from ...records.standing import Standing
from ..archive import Members
from ..download import Attempt, Download, is_notebook

if TYPE_CHECKING:
    from ...assignments import Assignment

Matches = dict[str, re.Match[str]]
NO_ZONE = timezone(timedelta(), "none")  # a clock did show this time, so an hour that is repeated is no error


@dataclass(frozen=True)
class Marks:
    """What has passed the gate, and how it is wanted."""

    weeks: Mapping[str, Mapping[str, Standing]]  # by the assignment's title in the LMS, and by student
    people: People
    zone: tzinfo
    histories: Mapping[str, History]  # of the one week, if there is only one
    column_points: Mapping[str, float]  # by heading, in the gradebook that was last imported as a roster
    worksheet: Path | None = None
    named: bool = False  # the title is of an assignment that the LMS already has
    out_of: float | None = None


@dataclass
class Export:
    files: dict[str, bytes] = field(default_factory=dict)  # by what is added to the name that was asked for
    students: int = 0
    left_out: list[tuple[str, str]] = field(default_factory=list)  # who, and why
    notes: list[str] = field(default_factory=list)


class Blank(NamedTuple):
    """An option of a suggested export, whose value only the user knows."""

    option: str
    word: str  # what stands in its place
    meaning: str


class Lms:
    name: ClassVar[str]
    download_title: ClassVar[str]
    account_kind: ClassVar[AccountKind]
    by_hand: ClassVar[bool] = False  # a person put the files together, so one may be a copy of work that came before
    is_live: ClassVar[bool] = False  # it is read where students hand in, so it has every attempt, and is never stale
    times_come_apart: ClassVar[bool] = False  # in a worksheet, so the same attempt may come with its time or without
    export_options: ClassVar[str] = "--format csv"
    export_takes: ClassVar[tuple[str, ...]] = ()  # of --column, --out-of and --worksheet. The last is then needed
    upload_advice: ClassVar[str] = "It has a folder for each student."

    @property
    def has_accounts(self) -> bool:
        """It names students in its own terms, which a roster may replace."""
        return self.account_kind != "label"

    def new_id(self, attempt: Attempt) -> str:
        """For a student whom the course does not know."""
        return attempt.account

    def read(self, members: Members, assignment: "Assignment", known: People) -> Download | None:
        """None if this system did not make the download."""
        return None

    def check_against(self, download: Download, histories: Mapping[str, History]) -> None:
        """Raises CourseError if the download cannot be squared with the week's earlier ones."""

    def export_blanks(self, week: str, column_points: Mapping[str, float]) -> list[Blank]:
        """What `export_options` still needs. `column_points` is as in `Marks`."""
        return []

    def write_marks(self, marks: Marks) -> Export:
        raise CourseError(f"There is no export for {self.name}. Use --format csv.")

    def feedback_prefix(self, receipt: Receipt) -> str | None:
        """How a file's name must begin if the system is to take it back. None if it cannot."""
        return None


def matching(pattern: re.Pattern[str], members: Members) -> Matches:
    """Empty unless the pattern accounts for most of the notebooks."""
    found = {name: match for name in members if (match := pattern.fullmatch(name))}
    return found if len(found) >= sum(is_notebook(name) for name in members if name not in found) else {}


def id_from_name(attempt: Attempt) -> str:
    """For a system whose own numbers mean nothing to anybody else."""
    return re.sub(r"[\s,]+", "-", attempt.who.name.casefold().strip(". -")) or f"anon-{attempt.account}"


def misnamed(members: Iterable[str], found: Matches, system: str) -> dict[str, str]:
    return {name: f"it is not named as {system} names files" for name in members if name not in found}


def without_gaps(
    export: Export,
    titles: list[str],
    final: Mapping[str, Mapping[str, object]],
    table: Callable[[list[str], list[str]], bytes],
) -> None:
    """An empty cell may clear a mark, so students who lack one in some week go in a further file for each week."""
    students = sorted(final)
    export.files[""] = table(titles, [student for student in students if len(final[student]) == len(titles)])
    for title in titles if len(titles) > 1 else ():
        rest = [student for student in students if title in final[student] and len(final[student]) < len(titles)]
        export.files[f"-{title}"] = table([title], rest) if rest else b""
    export.students = len(students)
    if sum(map(bool, export.files.values())) > 1:
        export.notes.append("  Import each file. Students who lack a mark are apart, so that no mark is cleared.")


def column_blank(what: str, titles: Iterable[str] = ()) -> Blank:
    """It is never guessed, since the wrong column would write over another week's marks."""
    listed = ", ".join(f'"{title}"' for title in titles)
    return Blank("--column", '"TITLE"', f"the title of {what}." + f" The last roster had {listed}." * bool(listed))


def why_not_final(standing: Standing) -> str | None:
    return None if standing.status == "graded" else f"{standing.status}. {standing.reason}".strip()


def scaled(standing: Standing, out_of: float | None) -> float:
    """An LMS shows two decimals."""
    score = standing.score or 0.0
    return score if out_of is None else round(score * out_of / (standing.max_score or 1), 2)
