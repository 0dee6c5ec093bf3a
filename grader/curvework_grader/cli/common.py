"""What the commands share."""

import contextlib
import gc
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from ..errors import CourseError

if TYPE_CHECKING:
    from ..course.folder import Course

app = typer.Typer(
    help="Teach and grade the curvework course. Each command works on the course in the current folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
# No markup or emoji codes: students' text is printed as it is.
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
errors = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

WeekArgument = Annotated[str, typer.Argument(metavar="WEEK", help="A week's folder name or number, or an assignment.")]
OptionalWeek = Annotated[str | None, typer.Argument(metavar="[WEEK]", help="A week's folder name or number.")]
Jobs = Annotated[int | None, typer.Option(min=1, max=256, help="How many notebooks run at once. Default: one a core.")]
NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Run students' code unconfined, with your own rights.")]


def say(text: str = "") -> None:
    """A file's name could hold a terminal's control codes."""
    console.print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text))


def open_course(with_every_week: bool = True) -> "Course":
    """With its records up to date. Unless told otherwise, it must still have each week that has work."""
    from ..course.folder import Course
    from ..records.opening import open_gradebook
    from ..records.renaming import students_by_week
    from ..records.save import unchecked_results

    course = Course.open()
    finish_loading()
    if course.gradebook_file and not course.gradebook_file.exists():
        return course
    with open_gradebook(course) as gradebook, gradebook.engine.connect() as connection:
        with_work, unchecked = students_by_week(connection), unchecked_results(connection)
    for lost in sorted(with_work.keys() - course.assignments()) if with_every_week else ():
        place = "course/course.toml and solutions/" if course.settings else "source/"
        raise CourseError(
            f"{lost} has students' work, but the course no longer has it. Put it back under that name in {place}, "
            f"or take its work and marks out of the term with `curvework withdraw {lost}`."
        )
    if unchecked:
        from ..pipeline.upgrade import check_old_marks

        check_old_marks(course)
    return course


def finish_loading() -> None:
    """A large class makes the collector run, and it need not search the libraries each time."""
    gc.freeze()
    gc.set_threshold(50_000)


def start_warming(containers: bool = False) -> None:
    """The warm process loads its libraries while this one loads nbgrader."""
    from ..running.launch import launcher
    from ..running.sandboxes import begin_choosing

    launcher()
    begin_choosing(containers)


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def section(heading: str, lines: Iterable[str]) -> None:
    if listed := [f"  {' '.join(line.split())}" for line in lines]:
        say("\n".join([f"{heading}:", *listed]))


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=errors, transient=True, disable=not errors.is_terminal, refresh_per_second=4
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
