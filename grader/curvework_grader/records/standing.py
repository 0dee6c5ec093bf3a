"""Where a student stands in one assignment. Exports, reports and feedback all read this, so they agree."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from ..files import digest
from ..marking.verdict import Result
from .packages import Packages

Status = Literal["graded", "needs-marking", "held", "missing"]
Place = tuple[str, str]  # a notebook's name, and a cell's
Worth = Literal["ordinary", "void", "bonus"]  # a bonus question counts in the score, but not in the maximum

NOT_GRADED = "It has not been graded yet. Run `curvework grade`."


class Grounds(BaseModel, frozen=True):
    """What a result rests on, apart from the files that were handed in. The gate compares each with today's."""

    basis: str = ""  # the key, the notebook, the data, the seed and the limits
    choices: dict[str, str] = {}  # a TA's, of an id or a copy
    packages: Packages = Packages()
    disk_state: str = ""
    grader: str = ""  # another version's marks stand, but `grade` makes them again. Empty after a passing fault


@dataclass(frozen=True, slots=True)
class Mark:
    """A row of nbgrader's grade table."""

    id: str
    max_points: float
    auto: float | None
    manual: float | None
    extra: float | None
    needs_a_look: bool
    worth: Worth = "ordinary"

    @property
    def by_hand(self) -> bool:
        """A person has marked the answer as it now is."""
        return self.manual is not None and not self.needs_a_look

    @property
    def counted(self) -> float:
        return 0.0 if self.worth == "void" else self.points or 0.0

    @property
    def points(self) -> float | None:
        """None until somebody, or the grader, has marked it."""
        base = self.auto if self.manual is None else self.manual
        return None if base is None else base + (self.extra or 0)


@dataclass(frozen=True)
class MakeUp:
    week: str
    score: float  # scaled to the points of the week that it replaces
    due: datetime | None


@dataclass(frozen=True, slots=True)
class Standing:
    student: str
    status: Status
    max_score: float
    reason: str = ""
    excused: bool = False
    handed_in: datetime | None = None  # in UTC, with no zone, as nbgrader keeps it
    seconds_late: float | None = 0.0  # None when nobody knows
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    marks: dict[Place, Mark] = field(default_factory=dict)
    comments: dict[Place, str] = field(default_factory=dict)  # those that a person wrote
    result: Result | None = None  # None if curvework has not graded it
    grounds: Grounds = field(default_factory=Grounds)
    acceptable: bool = False  # it is held only until a TA accepts it
    awaits_grading: bool = False
    pays_for_lateness: bool = False  # the course has a late policy
    bonus: float = 0.0  # everyone's
    own_bonus: float = 0.0
    remarks: tuple[str, ...] = ()  # the exceptions that bear on the work, in words
    own_remarks: tuple[str, ...] = ()  # those that the rest of a group is not told
    group: tuple[str, ...] = ()  # its members
    work_of: str = ""  # the member under whose id the group's work is marked, if that is another
    is_spare: bool = False  # another member handed in the same work, and that copy is marked
    make_up: MakeUp | None = None
    attempt: tuple[int, int] = (1, 1)  # which one this is, and how many there are

    def held(self, reason: str, awaits_grading: bool = False) -> "Standing":
        return replace(
            self, status="held", reason=reason, penalties={}, acceptable=False, awaits_grading=awaits_grading
        )

    @property
    def tallied_as(self) -> str:
        """Nobody should be chased for work that they need not do."""
        return "excused" if self.excused and self.status == "missing" else self.status

    @property
    def penalty(self) -> float:
        return sum(self.penalties.values())

    @property
    def score(self) -> float | None:
        """After any penalty. A failure to grade is never a zero."""
        if self.status in ("held", "missing"):
            return None
        if self.make_up:
            return self.make_up.score
        return round(sum(mark.counted for mark in self.marks.values()) - self.penalty + self.bonus + self.own_bonus, 9)

    @property
    def score_on_page(self) -> float | None:
        """A group has one feedback page."""
        return round(self.score - self.own_bonus, 9) if self.group and self.score is not None else self.score

    @property
    def remarks_on_page(self) -> tuple[str, ...]:
        return self.remarks if self.group else self.exceptions

    @property
    def exceptions(self) -> tuple[str, ...]:
        return (*self.own_remarks, *self.remarks)

    @property
    def seal(self) -> str:
        """The last line of a feedback page, by which anyone can tell that it shows the mark as it is now."""
        marks = [(place, mark.points, mark.manual, mark.needs_a_look) for place, mark in self.marks.items()]
        work = self.result and (self.result.submission_digest, self.result.id_flag)
        lateness = (self.handed_in, self.seconds_late, self.penalty)
        rests_on = (self.grounds.basis, self.grounds.choices)
        shown = (self.status, marks, self.comments, lateness, *self.remarks_on_page)
        return f"<!--{digest(self.work_of or self.student, work, *rests_on, *shown)}-->\n"

    @property
    def is_flagged(self) -> bool:
        """Its notes are worth a person's look."""
        return bool(self.result and (self.result.is_flagged or self.seconds_late is None))

    @property
    def notes(self) -> list[str]:
        if self.result is None:
            return []
        unknown = ["Nothing says when it was handed in, and it may be late."] * (self.seconds_late is None)
        return [*filter(None, [self.result.id_flag]), *unknown, *self.result.notes]


def status_of(marks: dict[Place, Mark], result: Result | None, in_conflict: Container[str] = ()) -> tuple[Status, str]:
    marks = {place: mark for place, mark in marks.items() if mark.worth != "void"}
    unmarked = [cell for (_, cell), mark in marks.items() if mark.points is None]
    changed = [cell for (_, cell), mark in marks.items() if mark.points is not None and mark.needs_a_look]
    # Held work is settled once a person has entered every mark.
    if result and result.held and (unmarked or changed or not marks):
        return "held", result.held
    if result is None and marks and len(unmarked) == len(marks):
        return "held", NOT_GRADED
    reasons = [f"To mark: {', '.join(unmarked)}."] * bool(unmarked)
    reasons += [f"Changed since it was marked: {', '.join(changed)}."] * bool(changed)
    disputed = [cell for (_, cell), mark in marks.items() if mark.id in in_conflict]
    reasons += [f"Markers differ on: {', '.join(disputed)}."] * bool(disputed)
    return ("needs-marking" if reasons else "graded"), " ".join(reasons)
