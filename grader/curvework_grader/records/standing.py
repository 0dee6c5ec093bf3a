"""Where a student stands in one assignment. Exports, reports and feedback all read this, so they agree."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ..files import digest
from ..marking.verdict import Result

Status = Literal["graded", "needs-marking", "held", "missing"]
Place = tuple[str, str]  # a notebook's name, and a cell's

NOT_GRADED = "It has not been graded yet. Run `curvework grade`."
INTERRUPTED = "Its mark is out of date, and it has not been graded again yet. Run `curvework grade`."


@dataclass(frozen=True)
class Mark:
    """A row of nbgrader's grade table."""

    id: str
    max_points: float
    auto: float | None
    manual: float | None
    extra: float | None
    needs_a_look: bool

    @property
    def points(self) -> float | None:
        """None until somebody, or the grader, has marked it."""
        base = self.auto if self.manual is None else self.manual
        return None if base is None else base + (self.extra or 0)


@dataclass(frozen=True)
class Standing:
    student: str
    status: Status
    max_score: float
    reason: str = ""
    excused: bool = False
    handed_in: datetime | None = None
    seconds_late: float | None = 0.0  # None when the LMS said late, but not by how much
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    marks: dict[Place, Mark] = field(default_factory=dict)
    comments: dict[Place, str] = field(default_factory=dict)  # those that a person wrote
    result: Result | None = None  # None if curvework has not graded it
    fingerprint: str = ""
    feedback_fingerprint: str = ""

    @property
    def penalty(self) -> float:
        return sum(self.penalties.values())

    @property
    def score(self) -> float | None:
        """After any penalty. A failure to grade is never a zero."""
        if self.status in ("held", "missing"):
            return None
        return round(sum(mark.points or 0 for mark in self.marks.values()) - self.penalty, 9)

    @property
    def shown_fingerprint(self) -> str:
        """Of all that a feedback page would show now. `feedback_fingerprint` is of the page last written."""
        marks = [(place, mark.points, mark.manual, mark.needs_a_look) for place, mark in self.marks.items()]
        flag = self.result and self.result.id_flag
        return digest(self.fingerprint, self.status, marks, self.comments, self.penalty, self.seconds_late, flag)

    @property
    def notes(self) -> list[str]:
        if self.result is None:
            return []
        late = ["The LMS says that it is late, but not by how much."] * self.result.late_by_unknown_time
        return [*filter(None, [self.result.id_flag]), *late, *self.result.notes]


def status_of(marks: dict[Place, Mark], result: Result | None, pending: bool) -> tuple[Status, str]:
    unmarked = [cell for (_, cell), mark in marks.items() if mark.points is None]
    changed = [cell for (_, cell), mark in marks.items() if mark.points is not None and mark.needs_a_look]
    if pending:
        return "held", INTERRUPTED
    # Held work is settled once a person has entered every mark.
    if result and result.held and (unmarked or changed or not marks):
        return "held", result.held
    if result is None and marks and len(unmarked) == len(marks):
        return "held", NOT_GRADED
    reasons = [f"To mark: {', '.join(unmarked)}."] * bool(unmarked)
    reasons += [f"Changed since it was marked: {', '.join(changed)}."] * bool(changed)
    return ("needs-marking" if reasons else "graded"), " ".join(reasons)
