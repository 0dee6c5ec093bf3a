"""Where each week stands, and the one command to run next."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from nbgrader.api import Gradebook

from ..course.folder import Course
from ..course.released import released_weeks
from ..records.book import Book
from ..records.conflicts import marks_in_conflict
from ..records.gate import final_standings
from ..records.markers import out_with
from ..records.opening import open_gradebook
from ..records.standing import Standing


@dataclass(frozen=True)
class WeekStatus:
    name: str
    is_plain: bool
    built: bool
    release: datetime | None
    due: datetime | None
    released: bool | None  # None in a plain course with no exchange, where nothing records it
    counts: Counter[str]  # each submission is one of: ungraded, held, needs-marking, graded
    feedback_behind: int
    has_assignment: bool = True
    why_ungraded: str = ""  # the commonest cause, with how many it is true of
    awaited: Sequence[str] = ()  # the markers, if all that is left to mark is in their shares

    @property
    def marked(self) -> int:
        return self.counts["graded"] + self.counts["needs-marking"]


def week_statuses(course: Course) -> list[WeekStatus]:
    with open_gradebook(course) as gradebook:
        return [_status(course, gradebook, name) for name in course.schedule()]


def awaited_markers(gradebook: Gradebook, name: str, standings: Iterable[Standing]) -> list[str]:
    """Those who have shares, unless something can still be marked or settled here."""
    with gradebook.engine.connect() as connection:
        if not (out := out_with(connection, name)):
            return []
        disputed = marks_in_conflict(connection, name)
    unfinished = (each for each in standings if each.status == "needs-marking" and not each.make_up)
    marks = [mark for each in unfinished for mark in each.marks.values() if mark.worth != "void"]
    waiting = {mark.id for mark in marks if mark.points is None or mark.needs_a_look}
    if waiting - out.keys() or any(mark.id in disputed for mark in marks):
        return []
    return sorted({out[mark] for mark in waiting})


def merge_command(name: str) -> str:
    return f"curvework merge {shlex.quote(name)} FILE.marks ..."


def merge_step(name: str, markers: Sequence[str]) -> tuple[str, str]:
    return merge_command(name), f"what is left to mark is with {', '.join(markers)}; give the files that they send back"


def next_command(weeks: Sequence[WeekStatus], now: datetime, export: Callable[[str], str]) -> tuple[str | None, str]:
    """A command and its reason. Shared and held work come after the rest, since they wait on other people."""
    unreleased = (week for week in weeks if not week.released and week.release and week.release <= now)
    to_release = next((week.name for week in unreleased if not week.counts), None)
    for command, why in filter(None, map(_work_left, weeks)):
        return command, why + f"; `curvework release` is due too, for {to_release}" * bool(to_release)
    if to_release:
        return "curvework release", f"the date of {to_release} has come"
    latest = next((week for week in reversed(weeks) if week.counts), None)
    for week in weeks[weeks.index(latest) + 1 if latest else 0 :]:
        if week.built and week.due and week.due < now and week.released is not False:
            return f"curvework grade {shlex.quote(week.name)}", "it is due; add the LMS download, if you use one"
    for week in (each for each in weeks if each.awaited):
        command, why = merge_step(week.name, week.awaited)
        held = f"; meanwhile, `curvework mark {shlex.quote(week.name)}` settles the held work"
        return command, why + held * bool(week.counts["held"])
    for week in weeks:
        name = shlex.quote(week.name)
        if week.counts["held"]:
            others = f"; the rest is ready for `{export(week.name)}`" if week.marked else ""
            return f"curvework mark {name}", f"there is held work to settle{others}"
        if not week.built and not week.counts:
            return f"{'nbgrader generate_assignment' if week.is_plain else 'curvework build'} {name}", "it is not built"
    if latest:
        return export(latest.name), f"then `curvework return {shlex.quote(latest.name)}`"
    for week in weeks:
        if week.released is False and week.release is None:
            command = "nbgrader release_assignment" if week.is_plain else "curvework release"
            return f"{command} {shlex.quote(week.name)}", "when students should have it"
        if week.released is False:
            if not any(each.released and each.has_assignment for each in weeks):
                return "curvework release", f"on or after the release date of {week.name}"
        elif week.has_assignment:
            return f"curvework grade {shlex.quote(week.name)}", "once work is handed in; add the LMS download, if any"
    return None, "This course has no assignment yet."


def _work_left(week: WeekStatus) -> tuple[str, str] | None:
    name = shlex.quote(week.name)
    if week.counts["ungraded"]:
        return f"curvework grade {name}", f"there is work to grade, {week.why_ungraded}"
    if week.counts["needs-marking"] and not week.awaited:
        return f"curvework mark {name}", "there is work to mark"
    if week.feedback_behind:
        return f"curvework grade {name}", "some feedback is older than its marks"
    return None


def _status(course: Course, gradebook: Gradebook, name: str) -> WeekStatus:
    week, book = course.week(name), Book(course, gradebook, name)
    released = None
    if week:
        released = name in released_weeks(course.folder)
    elif outbound := course.outbound(name):
        released = outbound.is_dir()
    counts, causes, behind = Counter[str](), Counter[str](), 0
    standings = final_standings(book).values()
    for standing in standings:
        if standing.status == "missing" or standing.make_up:
            continue
        if standing.awaits_grading:
            counts["ungraded"] += 1
            causes[standing.reason.partition(". ")[0]] += 1
            continue
        counts[standing.status] += 1
        behind += standing.status != "held" and not book.feedback_is_current(standing)
    built = any((course.folder / "notebooks" / name if week else course.path("release", name)).glob("*.ipynb"))
    return WeekStatus(
        name, week is None, built, week.release if week else None, book.deadlines.due, released, counts, behind,
        has_assignment=not course.is_lesson_alone(name),
        why_ungraded="".join(f'{number:,} with the reason "{cause}"' for cause, number in causes.most_common(1)),
        awaited=awaited_markers(gradebook, name, standings) if counts["needs-marking"] else (),
    )  # fmt: skip
