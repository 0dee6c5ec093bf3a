"""share and merge, for markers who have no machine in common."""

import contextlib
import enum
import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import CourseError
from .common import NoSandbox, WeekArgument, app, count, open_course, progress_bar, say, section, shown
from .reviewing import finish_marking

if TYPE_CHECKING:
    from ..records.merging import MergeSummary
    from ..records.rubric import Item, Rubric
    from ..web.session import Session


class By(enum.StrEnum):
    students = "students"
    question = "question"


@app.command()
def share(
    week: WeekArgument,
    markers: Annotated[list[str] | None, typer.Argument(metavar="NAME...", help="Each marker's name.")] = None,
    by: Annotated[
        By, typer.Option(help="Give each marker a random part of the class, or whole questions.")
    ] = By.students,
    question: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Share only this question.")] = None,
    take_back: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Free what this marker has.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Default: shares/ in the records.")] = None,
) -> None:
    """Share a week's written answers among markers, to mark on their own computers."""
    from ..reports.status import merge_command
    from ..web.shares.sharing import share_out, take_shares_back

    if not (markers or take_back):
        raise CourseError(f"Name the markers, as in `curvework share {shlex.quote(week)} Ana Ben`.")
    with _session(week) as session, session.book.course.locked():
        if take_back:
            say(f"Took back {count(take_shares_back(session, take_back), 'answer')}.")
        if not markers:
            return
        folder = output or session.book.course.records / "shares"
        with progress_bar("Writing shares") as progress:
            shares = share_out(session, markers, by == By.question, question or [], folder, progress)
    for each in shares:
        say(f"{each.marker}: {shown(each.path)}")
        say("\n".join(f"  {count(number, 'answer')} to {title}" for title, number in each.answers.items()))
    if len(shares) < len(markers):
        say("There were too few answers for every marker to get one.")
    say("Send each marker their file, privately: it holds students' work and the model answers.")
    say("They run `curvework mark FILE`, and send back the .marks file that appears beside it.")
    say(f"Next: {merge_command(session.week)}")


@app.command()
def merge(
    week: WeekArgument,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The .marks files that markers sent back.")],
    no_sandbox: NoSandbox = False,
) -> None:
    """Take in the marks, comments and rubric changes that markers sent back."""
    from ..records.markers import marker_names
    from ..records.marks_file import read_marks_file
    from ..records.merging import merge_files

    sent = [read_marks_file(path) for path in files]
    with _session(week, read=False) as session, session.book.course.locked():
        for path, file in zip(files, sent, strict=True):
            if file.week != session.week:
                raise CourseError(f"{path} has marks for {file.week}, not for {session.week}. Nothing was merged.")
            with session.book.engine.connect() as connection:
                (file.marker,) = marker_names(connection, [file.marker])
        written = {each.place: each.marks for each in session.questions if not each.automatic}
        outcomes = merge_files(session.book, written, sent)
        session.read_class()
        session.book.save_penalties(session.standings.values())
        for file, outcome in zip(sent, outcomes, strict=True):
            _say_merged(session, file.marker, outcome)
        out = Counter(marker for each in session.questions for marker in session.out_with(each).values())
        section("Still out", (f"{count(number, 'answer')} with {marker}" for marker, number in sorted(out.items())))
        if session.has_conflicts():
            say('Markers differ, and the marks in question wait. Follow "Settle the conflicts" in `curvework mark`.')
        session.standings.clear()  # the feedback is made from a new reading
    finish_marking(session.week, not no_sandbox)
    if unplaced := sum(len(outcome.unplaced) for outcome in outcomes):
        raise CourseError(
            f"{count(unplaced, 'answer')} listed above could not be found: the work was withdrawn, or is another "
            "course's. The rest is merged. Keep the file, and merge it again if the work comes back."
        )


@contextlib.contextmanager
def _session(week: str, read: bool = True) -> Iterator["Session"]:
    from ..assignments import Assignment
    from ..records.book import Book
    from ..records.opening import open_gradebook
    from ..web.session import Session

    course = open_course()
    name = course.resolve(week)
    with open_gradebook(course) as gradebook:
        session = Session(Assignment.load(course, name), Book(course, gradebook, name))
        if read:
            session.read_class()
        yield session


def _say_merged(session: "Session", marker: str, outcome: "MergeSummary") -> None:
    known = f" Already merged: {outcome.known:,}." * bool(outcome.known)
    say(f"{marker}: {count(outcome.marks, 'mark')} and {count(outcome.comments, 'comment')} taken in.{known}")
    if outcome.changed:
        say(f"  Changed since they were shared, and so to be looked at again: {count(outcome.changed, 'answer')}.")
    if outcome.shelved:
        say(f"  Kept with another attempt, in case that one comes to count: {count(outcome.shelved, 'answer')}.")
    titles = {each.place: each.title for each in session.questions}
    for place, before, after in outcome.rubrics:
        section(f"{marker} changed the rubric of {titles[place]}, for every marker", _changes(before, after))
    section(f"Not found, of {marker}'s", (f"{each.student}, {cell}" for (_, cell), each in outcome.unplaced))


def _changes(before: "Rubric", after: "Rubric") -> Iterator[str]:
    def described(item: "Item") -> str:
        return f'"{item.text}" ({item.points:+g})'

    yield from (f"Removed {described(item)}" for item in before.items if not after.item(item.id))
    for item in after.items:
        if item != (old := before.item(item.id)):
            yield f"{described(old)} is now {described(item)}" if old else f"Added {described(item)}"
