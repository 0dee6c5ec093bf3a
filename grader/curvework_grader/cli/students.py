"""roster, groups, times and withdraw."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..errors import CourseError
from .common import WeekArgument, app, count, open_course, say, section, shown
from .exporting import Overwrite

Identifier = Literal["id", "canvas", "login", "email", "name"]


@app.command()
def roster(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="From an LMS or a spreadsheet.")] = None,
    id_column: Annotated[str | None, typer.Option(metavar="TITLE", help="The column of student ids.")] = None,
    add: Annotated[bool, typer.Option("--add", help="It is part of the class: nobody has left.")] = False,
    match_by: Annotated[Identifier | None, typer.Option(help="What to believe where identifiers disagree.")] = None,
    remove: Annotated[str | None, typer.Option(metavar="ID", help="Take out somebody who is no student.")] = None,
    merge: Annotated[
        tuple[str, str] | None, typer.Option(metavar="OLD NEW", help="These are one student, to be called NEW.")
    ] = None,
) -> None:
    """Import or correct the class list."""
    from ..lms.classlist import read_class_list
    from ..lms.corrections import merge_students, remove_student
    from ..lms.roster import import_roster

    if sum(map(bool, (file, remove, merge))) != 1 or (not file and (id_column or add or match_by)):
        raise CourseError("Give a class list, or --remove ID, or --merge OLD NEW, one at a time.")
    course = open_course()
    if remove:
        say(f"Removed {remove_student(course, remove)}. Their files are in {shown(course.records / 'earlier')}.")
    if merge:
        say("{} is now {}.".format(*merge_students(course, *merge)))
    if file:
        listed = read_class_list(file, id_column)
        changes = import_roster(course, listed, ids_chosen=bool(id_column), add_only=add, match_by=match_by)
        first, renamed = listed.people[0].id, changes.renamed.items()
        say(f"{count(len(listed.people), 'student')} on the list, {len(changes.added):,} of them new.")
        say(f'Ids are from the column "{listed.id_column}", such as {first}. --id-column chooses another.')
        section("Already here under another id, and renamed", (f"{old} is {new}" for old, new in renamed))
        section("No longer on the list, with their marks kept", changes.left)
        section("Notes", [*listed.notes, *changes.notes])
    if any(map(course.submitters, course.assignments())):
        say("Next: curvework status, which says whether any week must be graded again.")


@app.command()
def groups(
    week: WeekArgument,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Canvas's CSV of a group set, or a spreadsheet.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget the groups that came in a file.")] = False,
) -> None:
    """Import or list a week's pairs and groups. Each hands in one notebook, and all its members get that mark."""
    from ..lms.groups import set_groups

    if file and clear:
        raise CourseError("Give a file of groups, or --clear, one at a time.")
    course = open_course()
    name = course.resolve(week)
    found, alone = set_groups(course, name, file, clear)
    say(f"{name} has {count(len(found), 'group')}.")
    section("Groups", map(str, found))
    section("Working alone", [", ".join(alone)] * bool(found and alone))
    if (file or clear) and course.submitters(name):
        say(f"Next: curvework grade {shlex.quote(name)}")


@app.command()
def times(
    week: WeekArgument,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help='A sheet with "Student ID" and "Handed in".')
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a sheet of those with no time.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Give the times of hand-in that a download left out, such as those of Canvas's late uploads."""
    from ..lms.output import write_output
    from ..lms.times import take_times

    course = open_course()
    name = course.resolve(week)
    given, left, sheet, notes = take_times(course, name, file)
    if file:
        say(f"{name}: saved {count(given, 'time')}.")
    section("Notes", notes)
    say(f"No time is known for {', '.join(left)}." if left else "Every graded submission has its time.")
    if output:
        write_output(course, output, sheet, overwrite)
        say(f"Fill in {output}. Next: {shlex.join(['curvework', 'times', name, str(output)])}")
    elif file:
        say(f"Next: curvework grade {shlex.quote(name)}")


@app.command()
def withdraw(
    week: WeekArgument,
    student: Annotated[str | None, typer.Argument(metavar="[STUDENT]", help="Default: the whole class.")] = None,
) -> None:
    """Set work aside as if it had not been handed in. Its files and a copy of the gradebook are kept."""
    from ..lms.corrections import withdraw_work

    course = open_course(with_every_week=False)
    name, students = withdraw_work(course, week, student)
    whose = ", ".join(students) if len(students) < 10 else count(len(students), "student")
    say(f"{name}: withdrew the work of {whose}.")
    say(f"Its files are in {shown(course.records / 'earlier')}, and its marks in {shown(course.records / 'backups')}.")
