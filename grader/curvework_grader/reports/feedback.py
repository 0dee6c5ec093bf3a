"""A student's feedback page. It is made only from output that no hidden test or key could have touched."""

from dataclasses import dataclass, field

from ..assignments import Assignment
from ..marking.executed import Executed, RunCell, trouble
from ..marking.unfinished import last_try
from ..marking.verdict import Verdict
from ..records.standing import Mark, Standing
from ..submissions.template import Slot, Template
from .markup import page_environment

PAGES = page_environment(__package__)
LABELS = {
    "right": ("good", "✓ Right"),
    "followed": ("good", "✓ Right, given your earlier answer"),
    "partial": ("part", "◐ Partly right"),
    "wrong": ("bad", "✗ Not right"),
    "wrong-form": ("bad", "✗ Not in the form asked for"),
    "crashed": ("bad", "⚠ Your code stopped"),
    "unanswered": ("none", "○ Not answered"),
    "not-asked": ("none", "○ Not in your notebook"),
    "written": ("none", "… Waiting for your marker"),
}
BLAMELESS = {
    "followed": ("good", "✓ Right, once an earlier answer is mended"),
    "crashed": ("bad", "⚠ Stopped by an earlier cell"),
}


@dataclass
class Part:
    """A question with its cells, or the cells that come before the first or after the last."""

    cells: list[RunCell] = field(default_factory=list)
    slot: Slot | None = None
    verdict: Verdict | None = None
    mark: Mark | None = None
    comment: str = ""
    title: str = ""

    @property
    def by_hand(self) -> bool:
        return self.mark is not None and self.mark.by_hand

    @property
    def lost(self) -> bool:
        return self.mark is not None and self.mark.points is not None and self.mark.points < self.mark.max_points

    @property
    def overruled(self) -> bool:
        """Whether a marker has given other points than the automatic message accounts for."""
        return self.by_hand and bool(self.mark and self.verdict and self.mark.manual != self.verdict.points)

    @property
    def to_read(self) -> str | None:
        """The lesson's section, unless what is needed is to mend a crash or a form."""
        if not (self.verdict and self.lost):
            return None
        return self.verdict.section if self.overruled or self.verdict.outcome not in ("crashed", "wrong-form") else None

    def excuses(self, cell: RunCell) -> bool:
        """Whether the cell stopped through an earlier cell's fault, or is a first try that was then put right."""
        if self.verdict and self.verdict.blames:
            return True
        if not (self.verdict and self.verdict.question and self.verdict.outcome in ("right", "followed")):
            return False
        return cell.number < last_try(self.cells)[0].number

    @property
    def label(self) -> tuple[str, str]:
        """A style, and the words for it."""
        assert self.mark
        if self.mark.worth == "void" and (self.mark.points is None or self.mark.needs_a_look):
            return "none", "Not marked"
        if self.by_hand:
            earned = self.mark.points or 0
            return "good" if earned >= self.mark.max_points else "part" if earned else "bad", "Marked by your marker"
        if self.verdict and self.verdict.blames and not self.mark.needs_a_look and self.verdict.outcome in BLAMELESS:
            return BLAMELESS[self.verdict.outcome]
        return LABELS[self.verdict.outcome if self.verdict and not self.mark.needs_a_look else "written"]


def feedback_page(assignment: Assignment, template: Template, ran: Executed | None, standing: Standing) -> str:
    """`ran` is None for work that could not be run, and that a person marked in full."""
    parts = _split(ran) if ran else [Part(slot=slot) for slot in template.graded]
    verdicts = {verdict.place: verdict for verdict in standing.result.verdicts} if standing.result else {}
    for part in parts:
        if part.slot:
            place = (template.name, part.slot.grade_id or "")
            part.title = template.title_of(part.slot)
            part.verdict, part.mark = verdicts.get(place), standing.marks[place]
            commented = [(template.name, answer.grade_id or "") for answer in template.answers_for(part.slot)]
            part.comment = "\n\n".join(standing.comments[each] for each in commented if each in standing.comments)
    pointed_to = {part.to_read: assignment.lesson_section(part.to_read) for part in parts if part.to_read}
    return PAGES.get_template("feedback.html").render(
        assignment=assignment.course.numbering.label(assignment.name),
        standing=standing,
        parts=parts,
        questions=[part for part in parts if part.slot],
        lesson=assignment.lesson_file_with,
        sections={title: passages for title, passages in pointed_to.items() if passages},
        repairs=ran.notebook.repairs if ran else (),
        pictures_of=ran and ran.notebook.pictures_of,
        trouble=lambda outcome: trouble(outcome, assignment.limits),
        stopped=[cell for cell in ran.cells if cell.shown.stopped] if ran else [],
        lateness=_duration(standing.seconds_late or 0),
    )


def _split(ran: Executed) -> list[Part]:
    parts = [Part()]
    for cell in ran.cells:
        slot = cell.piece.slot
        if slot and parts[-1].slot:
            parts.append(Part())
        parts[-1].cells.append(cell)
        if slot and slot.points is not None:
            parts[-1].slot = slot
    # What comes before the first question's own heading is the set-up.
    first = parts[0]
    titles = [cell.piece.slot.title if cell.piece.slot else None for cell in first.cells]
    if first.slot and first.slot.title and (start := titles.index(first.slot.title)):
        parts[:1] = [Part(first.cells[:start]), Part(first.cells[start:], first.slot)]
    return parts


def _duration(seconds: float) -> str:
    minutes = -int(-seconds // 60)
    amounts = {"day": minutes // 1440, "hour": minutes % 1440 // 60, "minute": minutes % 60}
    return " ".join(f"{amount} {unit}{'s' * (amount != 1)}" for unit, amount in amounts.items() if amount)
