"""roster, export and return."""

import math
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..errors import CourseError
from .advice import tally
from .common import OptionalWeek, WeekArgument, app, count, open_course, say, shown

if TYPE_CHECKING:
    from ..lms.intake import Intake

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a file that curvework did not write.")]
Worksheet = Annotated[Path | None, typer.Option(metavar="FILE", help="The grading worksheet from Moodle.")]

SOURCES = {"plain": "Plain download", "exchange": "Exchange"}
UPLOAD = {
    "canvas": 'On the assignment\'s page in Canvas, choose "Re-Upload Submissions". Canvas gives each page the name '
    "of the student's own upload, so tell the class to change its ending to .html.",
    "moodle": 'In Moodle, choose "Upload multiple feedback files in a zip", after you have uploaded the marks.',
    "plain": "It has a folder for each student.",
}


@app.command()
def roster(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From Canvas, Moodle, Blackboard or a spreadsheet.")],
    id_column: Annotated[str | None, typer.Option(metavar="TITLE", help="The column of student ids.")] = None,
    add: Annotated[bool, typer.Option("--add", help="It is part of the class: nobody has left.")] = False,
) -> None:
    """Import or update the class list."""
    from ..lms.classlist import read_class_list
    from ..lms.roster import import_roster

    course = open_course()
    listed = read_class_list(file, id_column)
    changes = import_roster(course, listed.people, ids_chosen=bool(id_column), add_only=add)
    say(f"{count(len(listed.people), 'student')} on the list, {len(changes.added):,} of them new.")
    say(f'Ids are from the column "{listed.id_column}", such as {listed.people[0].id}. --id-column chooses another.')
    _section("Already here under another id, and renamed", (f"{old} is {new}" for old, new in changes.renamed.items()))
    _section("No longer on the list, with their marks kept", changes.left)
    _section("Notes", [*listed.notes, *changes.notes])
    if any(map(course.submitters, course.assignments())):
        say("Run `curvework grade` again for each graded week, to check its ids against this list.")


@app.command()
def export(
    output: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    week: OptionalWeek = None,
    file_format: Annotated[Literal["csv", "canvas", "moodle"], typer.Option("--format")] = "csv",
    worksheet: Worksheet = None,
    column: Annotated[str | None, typer.Option(metavar="TITLE", help="The assignment's title in Canvas.")] = None,
    out_of: Annotated[float | None, typer.Option(metavar="POINTS", help="Scale to its points in Canvas.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a week's marks or, with no WEEK, the term's."""
    from ..lms.export import export_marks
    from ..lms.output import write_output

    if file_format == "moodle" and not (week and worksheet):
        raise CourseError("Moodle takes one week in its own worksheet. Download that, and give WEEK and --worksheet.")
    if worksheet and file_format != "moodle":
        raise CourseError("--worksheet is Moodle's. Add --format moodle, or leave it out.")
    if (column or out_of is not None) and not (week and file_format == "canvas"):
        raise CourseError("--column and --out-of are for one Canvas assignment. Give WEEK and --format canvas.")
    if out_of is not None and not 0 < out_of < math.inf:
        raise CourseError("--out-of is the assignment's points in Canvas. Give a number above zero.")
    course = open_course()
    name = course.resolve(week) if week else None
    made, term = export_marks(course, name, file_format, worksheet=worksheet, column=column, out_of=out_of)
    write_output(course, output, made.content, overwrite)
    say(f"Wrote {count(made.students, 'student')} to {output}.")
    if term and term.waiting:
        say(f"Not counted, since nothing has been handed in: {', '.join(term.waiting)}.")
    if term and file_format == "csv":
        every = (standing for own in term.weeks.values() for standing in own.values() if not standing.excused)
        unsettled = {standing.student for standing in every if standing.status in ("held", "needs-marking")}
        _section("No total yet, because work is held or half-marked", sorted(unsettled))
    _section("Left out", by_reason(made.left_out))
    for note in made.notes:
        say(note)
    if name and file_format != "csv" and made.students:
        say(f"Next: curvework return {shlex.quote(name)}")


@app.command("return")
def return_(
    week: WeekArgument,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="The zip to write.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Pack up-to-date feedback for the LMS, or send it to the exchange."""
    from ..lms.returning import return_feedback

    course = open_course()
    name = course.resolve(week)
    returned = return_feedback(course, name, output, overwrite)
    for route, number in returned.sent.items():
        if route == "exchange":
            say(f"Sent feedback for {count(number, 'student')} to the exchange, for `nbgrader fetch_feedback`.")
        else:
            say(f"Packed feedback for {count(number, 'student')} in {shown(returned.zips[route])}. {UPLOAD[route]}")
    if not returned.sent:
        regrade = not returned.left_out or any("`curvework grade" in why for _, why in returned.left_out)
        step = "grade" if regrade else "mark"
        say(f"Nothing was returned: no work in {name} is ready. Next: curvework {step} {name}")
    _section("Left out", by_reason(returned.left_out))


def by_reason(left_out: Iterable[tuple[str, str]]) -> list[str]:
    """A reason that many share is given once, so that it does not bury the others."""
    students: dict[str, list[str]] = {}
    for who, why in left_out:
        students.setdefault(why, []).append(who)
    return [f"{', '.join(who)}: {why}" for why, who in sorted(students.items(), key=lambda group: len(group[1]))]


def tell_intake(intake: "Intake") -> None:
    parts = tally(intake.outcomes.values())
    source = SOURCES.get(intake.source, f"{intake.source.title()} download")
    say(f"{source}: {count(len(intake.outcomes), 'student')}{f' ({parts})' if parts else ''}.")
    for outcome, heading in (
        ("replaced", "Replaced, with the earlier attempt kept"),
        ("older", "Not taken, because another attempt has come since"),
    ):
        _section(heading, (student for student, own in intake.outcomes.items() if own == outcome))
    _section("Not placed", (f"{name}: {why}." for name, why in sorted(intake.unplaced.items())))
    _section("Notes", intake.notes)


def _section(heading: str, lines: Iterable[str]) -> None:
    if listed := [f"  {' '.join(line.split())}" for line in lines]:
        say("\n".join([f"{heading}:", *listed]))
