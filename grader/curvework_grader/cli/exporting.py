"""export."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from .common import WeekArgument, app, count, open_course, say


@app.command()
def export(
    week: WeekArgument,
    output: Annotated[Path, typer.Option(help="The file to write.")],
    file_format: Annotated[Literal["csv"], typer.Option("--format")] = "csv",
) -> None:
    """Write a week's marks."""
    from ..files import write_atomically
    from ..record.book import Book, open_gradebook
    from ..report.export import week_csv

    course = open_course()
    with open_gradebook(course) as gradebook:
        standings = Book(course, gradebook, course.resolve(week)).standings()
    write_atomically(output, week_csv(standings.values()))
    say(f"Wrote {count(len(standings), 'student')} to {output}.")
