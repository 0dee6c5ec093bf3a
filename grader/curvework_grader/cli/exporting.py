"""export and return."""

import math
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..errors import CourseError
from .advice import tally
from .common import OptionalWeek, WeekArgument, app, count, open_course, say, section, shown

if TYPE_CHECKING:
    from ..lms.intake import Intake

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a file that curvework did not write.")]
Worksheet = Annotated[Path | None, typer.Option(metavar="FILE", help="The grading worksheet from Moodle.")]
Format = Literal["csv", "canvas", "moodle", "blackboard", "brightspace"]


@app.command()
def export(
    output: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    week: OptionalWeek = None,
    file_format: Annotated[Format, typer.Option("--format")] = "csv",
    worksheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Moodle's or Blackboard's file to fill in.")
    ] = None,
    column: Annotated[str | None, typer.Option(metavar="TITLE", help="The assignment's title in the LMS.")] = None,
    out_of: Annotated[float | None, typer.Option(metavar="POINTS", help="Scale to its points in the LMS.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a week's marks or, with no WEEK, the term's."""
    from ..lms.export import export_marks
    from ..lms.output import remove_output, write_output

    _check_options(file_format, week, {"--worksheet": worksheet, "--column": column, "--out-of": out_of})
    if out_of is not None and not 0 < out_of < math.inf:
        raise CourseError("--out-of is the assignment's points in the LMS. Give a number above zero.")
    course = open_course()
    name = course.resolve(week) if week else None
    made, term = export_marks(course, name, file_format, worksheet=worksheet, column=column, out_of=out_of)
    paths = {output.with_stem(output.stem + ending): content for ending, content in made.files.items()}
    for path, content in paths.items():
        if content:
            write_output(course, path, content, overwrite)
        else:
            remove_output(course, path)
    say(f"Wrote {count(made.students, 'student')} to {', '.join(str(path) for path in paths if paths[path])}.")
    if term and term.waiting:
        say(f"Not counted, since nothing has been handed in: {', '.join(term.waiting)}.")
    if term and file_format == "csv":
        every = (standing for own in term.weeks.values() for standing in own.values() if not standing.excused)
        unsettled = {each.student for each in every if each.status in ("held", "needs-marking") or each.awaits_grading}
        section("No total yet, because work is held or half-marked", sorted(unsettled))
    section("Left out", by_reason(made.left_out))
    for note in made.notes:
        say(note)
    if name and file_format != "csv" and made.students:
        say(f"Next: curvework return {shlex.quote(name)}")


def _check_options(file_format: str, week: str | None, options: dict[str, object]) -> None:
    from ..lms.systems import SYSTEMS

    for option, value in options.items():
        takers = [system.name for system in SYSTEMS.values() if option in system.export_takes]
        if value is not None and not (week and file_format in takers):
            raise CourseError(f"{option} is for one assignment. Give WEEK and --format {' or '.join(sorted(takers))}.")
        if value is None and option == "--worksheet" and file_format in takers:
            raise CourseError(
                f"{file_format.title()} takes one week in its own file. Download that, and give WEEK and --worksheet."
            )


@app.command("return")
def return_(
    week: WeekArgument,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="The zip to write.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Pack up-to-date feedback for the LMS, or send it to the exchange."""
    from ..lms.returning import return_feedback
    from ..lms.systems import SYSTEMS

    course = open_course()
    name = course.resolve(week)
    returned = return_feedback(course, name, output, overwrite)
    for route, number in returned.sent.items():
        if route == "exchange":
            say(f"Sent feedback for {count(number, 'student')} to the exchange, for `nbgrader fetch_feedback`.")
        else:
            path, advice = shown(returned.zips[route]), SYSTEMS[route].upload_advice
            say(f"Packed feedback for {count(number, 'student')} in {path}. {advice}")
    if not returned.sent:
        regrade = not returned.left_out or any("`curvework grade" in why for _, why in returned.left_out)
        step = "grade" if regrade else "mark"
        say(f"Nothing was returned: no work in {name} is ready. Next: curvework {step} {shlex.quote(name)}")
    section("Left out", by_reason(returned.left_out))


def by_reason(left_out: Iterable[tuple[str, str]]) -> list[str]:
    """A reason that many share is given once, so that it does not bury the others."""
    students: dict[str, list[str]] = {}
    for who, why in left_out:
        students.setdefault(why, []).append(who)
    return [f"{', '.join(who)}: {why}" for why, who in sorted(students.items(), key=lambda group: len(group[1]))]


def tell_intake(intake: "Intake") -> None:
    parts = tally(intake.outcomes.values())
    say(f"{intake.system.download_title}: {count(len(intake.outcomes), 'student')}{f' ({parts})' if parts else ''}.")
    for outcome, heading in (
        ("replaced", "Replaced, with the earlier attempt kept"),
        ("older", "Not taken, because another attempt has come since"),
    ):
        section(heading, (student for student, own in intake.outcomes.items() if own == outcome))
    section("Not placed", (f"{name}: {why}." for name, why in sorted(intake.unplaced.items())))
    section("Notes", intake.notes)
