"""Where a week stands, and what to run next."""

import itertools
import shlex
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .common import say, section, shown

if TYPE_CHECKING:
    from ..course.folder import Course
    from ..records.standing import Standing


class Suggestion(NamedTuple):
    command: str
    blanks: list[str]  # what each word in capitals stands for


def tally(words: Iterable[str]) -> str:
    return ", ".join(f"{number:,} {word}" for word, number in sorted(Counter(words).items()))


def suggested_export(course: "Course", name: str) -> Suggestion:
    """The export that suits the LMS from which the week's work came."""
    from ..lms.output import is_anothers
    from ..lms.systems import commonest
    from ..records.journal import canvas_points
    from ..records.opening import open_gradebook
    from ..records.receipts import sources_used

    with open_gradebook(course) as gradebook, gradebook.engine.connect() as connection:
        system, points = commonest(sources_used(connection, name)), canvas_points(connection)
    while (week := course.week(name)) and week.replaces:  # a make-up's marks go out with the week that it replaces
        name = week.replaces
    files = (f"marks-{number}.csv" if number > 1 else "marks.csv" for number in itertools.count(1))
    output = next(file for file in files if not is_anothers(course, course.folder / file))
    blanks = system.export_blanks(name, points)
    options = " ".join([system.export_options, *(f"{each.option} {each.word}" for each in blanks)])
    return Suggestion(
        f"curvework export {shlex.quote(name)} {options} --output {output}",
        [f"{each.word}: {each.meaning}" for each in blanks],
    )


def say_blanks(suggestion: Suggestion) -> None:
    section("Fill in", suggestion.blanks)


def say_next_step(course: "Course", name: str, standings: Collection["Standing"]) -> None:
    """Held work may wait on a student for days, and need not keep the others waiting."""
    from ..records.opening import open_gradebook
    from ..reports.status import awaited_markers, merge_step

    statuses = {standing.status for standing in standings}
    next_ = "Next" if course.folder == Path.cwd().resolve() else f"Next, in {shown(course.folder)}"
    if "needs-marking" in statuses:
        with open_gradebook(course) as gradebook:
            markers = awaited_markers(gradebook, name, standings)
        if not markers:
            say(f"{next_}: curvework mark {shlex.quote(name)}")
            return
        say("{}: {}\n      ({})".format(next_, *merge_step(name, markers)))
        if "held" in statuses:
            say(f"Meanwhile, to settle the held work: curvework mark {shlex.quote(name)}")
        return
    if "held" in statuses:
        say(f"{next_}: curvework mark {shlex.quote(name)}")
        next_ = "Or, with the held work still to settle"
    if "graded" in statuses or "held" not in statuses:
        export = suggested_export(course, name)
        say(f"{next_}: {export.command}")
        say_blanks(export)
