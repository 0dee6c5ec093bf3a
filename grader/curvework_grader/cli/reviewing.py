"""mark, report and status."""

import contextlib
import shlex
import signal
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import CourseError
from ..web import LOOPBACK
from .advice import say_blanks, say_next_step, suggested_export, tally
from .common import NoSandbox, WeekArgument, app, count, open_course, progress_bar, say, section, shown
from .exporting import Overwrite

if TYPE_CHECKING:
    from ..course.folder import Course
    from ..reports.status import WeekStatus
    from ..web.server import Server

COLUMNS = (
    "Week", "Built", "Release", "Released", "Due", "Handed in", "To grade", "Graded", "Held", "To mark", "Feedback",
)  # fmt: skip


@app.command()
def mark(
    week: Annotated[str, typer.Argument(metavar="WEEK", help="A week's folder name or number, or a .share file.")],
    marker: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Give this marker a link of their own. Repeat it for each.")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen on this address of the machine, unencrypted.")
    ] = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, show_default=False, help="Default: any free one.")] = 0,
    new_links: Annotated[bool, typer.Option("--new-links", help="Replace the markers' links.")] = False,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    no_sandbox: NoSandbox = False,
) -> None:
    """Mark written answers in the browser, question by question, and settle held work."""
    if Path(week).suffix.casefold() == ".share" or (Path(week).suffix and Path(week).is_file()):
        if marker or new_links:
            raise CourseError("A share has one marker, whose name is in it. Leave out --marker and --new-links.")
        _mark_share(Path(week), host.lower(), port, no_browser)
        return
    from ..web.server import marking_server

    course = open_course()
    name = course.resolve(week)
    with marking_server(course, name, marker or [], host.lower(), port, not no_sandbox, new_links) as server:
        _serve(server, name, host, no_browser)
    say("\nYour marks are saved.")
    finish_marking(name, not no_sandbox)


def _mark_share(path: Path, host: str, port: int, no_browser: bool) -> None:
    from ..web.desk import TO_MARK
    from ..web.links import new_token
    from ..web.server import serving
    from ..web.shares.desk import open_share

    with open_share(path) as desk, serving(desk, {desk.marker: new_token()}, host, port, confined=True) as server:
        _serve(server, desk.week, host, no_browser)
    states = [state for question in desk.questions for state in desk.states(question).values()]
    say(f"\nYou have marked {sum(state not in TO_MARK for state in states):,} of {count(len(states), 'answer')}.")
    if desk.marks_file.exists():
        say(f"Send this file back: {desk.marks_file}")


def _serve(server: "Server", name: str, host: str, no_browser: bool) -> None:
    """Until Ctrl+C."""
    import webbrowser

    with contextlib.suppress(KeyboardInterrupt):
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        first, *others = server.addresses.values()
        if others:
            section(f"Marking {name}. Send each marker their own link", map(": ".join, server.addresses.items()))
        else:
            say(f"Marking {name} at {first}")
        if host != LOOPBACK:
            say("The pages are not encrypted. Use them only on a network that you trust, such as a VPN.")
        elif others:
            tunnel = f"ssh -N -L {server.port}:{LOOPBACK}:{server.port} USER@THIS-MACHINE"
            say(f"The links open on this machine. On another, first run: {tunnel}")
        secret = "Whoever has a link can change marks." if others else "Keep that address to yourself."
        say(f"{secret} Marks are saved as you give them. Press Ctrl+C here when you are done.")
        if not (no_browser or others):
            threading.Thread(target=webbrowser.open, args=[first], daemon=True).start()
        server.serve()


def finish_marking(name: str, confined: bool) -> None:
    from ..web.refresh import refresh_feedback

    course = open_course()  # course.toml may have changed
    with progress_bar("Updating feedback") as progress:
        standings = refresh_feedback(course, name, confined, progress)
    say(f"{name}: {tally(standing.tallied_as for standing in standings.values())}.")
    if any(
        (standing.result is None or standing.awaits_grading) and standing.status != "missing"
        for standing in standings.values()
    ):
        say(f"Work that curvework has not graded got no new feedback. Next: curvework grade {shlex.quote(name)}")
    else:
        say("Feedback is up to date.")
        say_next_step(course, name, standings.values())


@app.command()
def report(
    week: WeekArgument,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: reports/ in the records.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a page on how the class did, and what to teach again."""
    from ..lms.output import write_output
    from ..reports.class_report import class_report, to_project

    course = open_course()
    name = course.resolve(week)
    path = output or course.records / "reports" / f"{name}.html"
    for file, page in class_report(course, name, path).items():
        write_output(course, file, page.encode(errors="replace"), overwrite or not output)
    say(f"Wrote the report to {shown(path)}. Open it in a browser.")
    say(f"The commonest mistakes, with no names, to project in class: {shown(to_project(path))}")


@app.command()
def status() -> None:
    """Show where each week stands, and the next command to run."""
    from ..reports.status import next_command, week_statuses

    course = open_course()
    weeks = week_statuses(course)
    rows = [COLUMNS, *(_row(course, week) for week in weeks)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows if weeks else ():
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    if any(week.release or week.due for week in weeks):
        say(f"Times are in {course.zone}.")
    exports = []

    def export(name: str) -> str:
        exports.append(suggested_export(course, name))
        return exports[-1].command

    command, why = next_command(weeks, datetime.now(UTC), export)
    say(f"\nNext: {command}\n      ({why})" if command else why)
    for each in exports:
        say_blanks(each)


def _row(course: "Course", week: "WeekStatus") -> tuple[str, ...]:
    def when(moment: datetime | None) -> str:
        return f"{moment.astimezone(course.zone):%Y-%m-%d %H:%M}" if moment else "-"

    words, counts = {True: "yes", False: "no", None: "-"}, week.counts
    numbers = (counts.total(), counts["ungraded"], counts["graded"], counts["held"], counts["needs-marking"])
    feedback = f"{week.feedback_behind:,} behind" if week.feedback_behind else "current" if week.marked else "-"
    dates = (when(week.release), words[week.released], when(week.due))
    return week.name, words[week.built], *dates, *(f"{number:,}" if counts else "-" for number in numbers), feedback
