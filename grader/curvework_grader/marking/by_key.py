"""Mark a question of one of our weeks against its key."""

from curvework.answers.plain import Absent

from ..keys.declare import CodeQuestion
from ..running.job import Limits
from ..submissions.template import Slot
from .executed import Executed, RunCell, trouble
from .follow import Marker
from .unfinished import UNANSWERED, Fields, first_crash, untouched


def by_the_key(slot: Slot, work: list[RunCell], ran: Executed, marker: Marker, limits: Limits) -> Fields:
    question = marker.truth.key.steps[slot.question or ""]
    assert isinstance(question, CodeQuestion)
    captured = ran.cell_of(slot).shown
    judgement = marker.judge(question, captured.answer or Absent())
    found = judgement.diagnosis
    fields: Fields = {"section": (found.slip and found.slip.section) or question.section}
    earlier = " and ".join(f"`{name}`" for name in sorted(judgement.follows))
    if found.outcome == "right":
        message = f"This follows correctly from your {earlier}, so that slip costs you nothing more." if earlier else ""
        if judgement.repeats:
            again = f"This is the same slip as in your `{judgement.repeats}`, so it costs you nothing more."
            message = f"{found.message} {again}".lstrip()
        return fields | {"outcome": "followed" if earlier else "right", "points": slot.points, "message": message}
    mistake = found.slip and found.slip.name
    if points := question.points_for(found.credit):
        return fields | {"outcome": "partial", "points": points, "message": found.message, "mistake": mistake}
    if found.slip is None and (crash := first_crash(work, limits)):
        return fields | crash
    if cause := trouble(captured, limits):
        return fields | {"outcome": "crashed", "points": 0, "message": f"Reading `{question.name}` {cause}."}
    if found.outcome == "unanswered":
        missing = f"Your code ran, but stored nothing in `{question.name}`. Check how that name is spelt."
        return fields | UNANSWERED | ({} if untouched(work) else {"message": missing})
    return fields | {"outcome": found.outcome, "points": 0, "message": found.message, "mistake": mistake}
