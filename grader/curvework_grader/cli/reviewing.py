"""mark, report and status."""

import contextlib
import signal
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .advice import export_command, say_next_step, tally
from .common import NoSandbox, WeekArgument, app, open_course, progress_bar, say, shown
from .exporting import Overwrite

if TYPE_CHECKING:
    from ..course.folder import Course
    from ..reports.status import WeekStatus

COLUMNS = ("Week", "Built", "Release", "Released", "Due", "Handed in", "Graded", "Held", "To mark", "Feedback")


@app.command()
def mark(
    week: WeekArgument,
    port: Annotated[int, typer.Option(min=0, max=65535, show_default=False, help="Default: any free one.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    no_sandbox: NoSandbox = False,
) -> None:
    """Mark written answers in the browser, question by question, and settle held work."""
    import webbrowser

    from ..web.refresh import refresh_feedback
    from ..web.server import marking_server

    course = open_course()
    name = course.resolve(week)
    with contextlib.suppress(KeyboardInterrupt), marking_server(course, name, port, not no_sandbox) as (address, serve):
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        say(f"Marking {name} at {address}")
        say("Keep that address to yourself. Marks are saved as you give them. Press Ctrl+C here when you are done.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        serve()
    say("\nYour marks are saved.")
    with progress_bar("Updating feedback") as progress:
        standings = refresh_feedback(open_course(), name, not no_sandbox, progress)  # course.toml may have changed
    say(f"{name}: {tally(standing.status for standing in standings.values())}.")
    if any(
        (standing.result is None or standing.awaits_grading) and standing.status != "missing"
        for standing in standings.values()
    ):
        say(f"Work that curvework has not graded got no new feedback. Next: curvework grade {name}")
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
    from ..reports.class_report import class_report

    course = open_course()
    name = course.resolve(week)
    path = output or course.records / "reports" / f"{name}.html"
    write_output(course, path, class_report(course, name, path).encode(errors="replace"), overwrite or not output)
    say(f"Wrote the report to {shown(path)}. Open it in a browser.")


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
    command, why = next_command(weeks, datetime.now(UTC), lambda name: export_command(course, name))
    say(f"\nNext: {command}\n      ({why})" if command else why)


def _row(course: "Course", week: "WeekStatus") -> tuple[str, ...]:
    def when(moment: datetime | None) -> str:
        return f"{moment.astimezone(course.zone):%Y-%m-%d %H:%M}" if moment else "-"

    words, counts = {True: "yes", False: "no", None: "-"}, week.counts
    numbers = (counts.total(), counts["graded"], counts["held"], counts["needs-marking"])
    feedback = f"{week.feedback_behind:,} behind" if week.feedback_behind else "current" if week.marked else "-"
    dates = (when(week.release), words[week.released], when(week.due))
    return week.name, words[week.built], *dates, *(f"{number:,}" if counts else "-" for number in numbers), feedback
