"""update."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from .common import OptionalWeek, app, count, open_course, say, shown

if TYPE_CHECKING:
    from ..updating.plan import PlannedUpdate

SHOWN_LINES = 16  # of each passage in dispute


class Prefer(StrEnum):
    mine = "mine"
    new = "new"


@app.command()
def update(
    week: OptionalWeek = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead even where marks may move.")] = False,
    prefer: Annotated[Prefer | None, typer.Option(help="Settle each conflict with your lines or the new ones.")] = None,
) -> None:
    """Merge this curvework's corrections and new weeks into the course, keeping your edits."""
    from ..updating.plan import carry_out, plan

    course = open_course()
    planned = plan(course, week, prefer.value if prefer else None)
    for step in planned.steps:
        _describe(step)
    if planned.removed:
        say(
            f"Left out, since you removed them: {', '.join(planned.removed)}. To have one back, name it after `update`."
        )
    if dry_run:
        say("Nothing was changed.")
        return
    moving = ", ".join(step.name for step in planned.steps if step.may_move_marks)
    agreed = (
        yes or not moving or (sys.stdin.isatty() and typer.confirm(f"Marks may move in {moving}. Update them too?"))
    )
    steps = [step for step in planned.steps if agreed or not step.may_move_marks]
    backup = carry_out(planned, steps)
    changed = [step for step in steps if step.changed]
    say(f"Updated: {', '.join(step.name for step in changed)}." if changed else "Nothing was changed.")
    if backup:
        say(f"The files that were replaced are in {shown(backup)}.")
    if not agreed:
        say(f"Not updated, since marks may move: {moving}. To go ahead, run `curvework update --yes`.")
    if disputed := ", ".join(step.name for step in steps if step.choice.conflicts):
        say(
            f"Not updated, because of conflicts: {disputed}. In each copy named above, keep the lines that you want and"
        )
        say("delete the marks, then run `curvework update` again. Or run it with --prefer mine or --prefer new.")
    if added := [
        step.name for step in changed if not step.mine and not course.week(step.name) and step.name != "syllabus"
    ]:
        say(f"To teach a new week, add a table such as [weeks.{added[-1]}] to course/course.toml, with its dates.")
    if any(course.week(step.name) for step in changed):
        say("Next: run `curvework build`. Students get the changes with the next `curvework release`.")
    for step in (step for step in changed if step.marks):
        say(f"The marks of {step.name} are held until you run `curvework grade {step.name}`.")


def _describe(step: "PlannedUpdate") -> None:
    choice = step.choice
    if step.changed:
        files = ", ".join(name + " (deleted)" * (name not in choice.files) for name in step.changed)
        say(f"{step.name}: changes to {files}." if step.mine else f"{step.name}: a new week.")
    for reason in dict.fromkeys(choice.held.values()):
        held = (name for name, why in choice.held.items() if why == reason)
        files = ", ".join(name + " (in part)" * (name in step.changed) for name in held)
        say(f"{step.name}: held back {files}, because {reason.rstrip('.')}.")
    for conflict in choice.conflicts:
        say(f"{step.name}: your edits conflict with the new {conflict.copy.name}. Copy: {shown(conflict.copy)}")
        if not conflict.places:
            say("  It is not UTF-8 text, so no lines are marked. If it is text, save yours as UTF-8.")
        for line, passage in conflict.places:
            lines = passage.splitlines()
            rest = [f"... and {count(len(lines) - SHOWN_LINES, 'line')} more"] * (len(lines) > SHOWN_LINES)
            say("\n    ".join([f"  Line {line}:", *lines[:SHOWN_LINES], *rest]))
    if marks := step.marks:
        for student, moves in marks.moves.items():
            say(f"  {student}: {'; '.join(moves)}")
        if marks.need_a_run:
            say(f"  Only a new run can tell whether these marks move: {', '.join(marks.need_a_run)}")
        say(f"  No mark moves in {count(marks.unmoved, 'submission')}.")
