"""grade and demo."""

import time
from contextlib import nullcontext
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import CourseError
from .advice import say_next_step, tally
from .common import (
    Jobs,
    NoSandbox,
    WeekArgument,
    app,
    count,
    finish_loading,
    open_course,
    progress_bar,
    say,
    shown,
    start_warming,
)
from .exporting import Worksheet, tell_intake

if TYPE_CHECKING:
    from ..course.folder import Course
    from ..pipeline.grading import Summary

MOST_LISTED = 30
DEMO_MARKER = ".curvework-demo"


@app.command()
def grade(
    week: WeekArgument,
    archive: Annotated[
        Path | None, typer.Argument(metavar="[ARCHIVE]", help="An LMS download, or a folder or zip of notebooks.")
    ] = None,
    worksheet: Worksheet = None,
    on_time: Annotated[bool, typer.Option("--on-time", help="Work whose download gave no time was not late.")] = False,
    latest: Annotated[bool, typer.Option("--latest", help="This download counts, whatever came before.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Run every notebook again, changed or not.")] = False,
    saved: Annotated[bool, typer.Option("--saved", help="Run no code: mark the answers saved in each one.")] = False,
    jobs: Jobs = None,
    no_sandbox: NoSandbox = False,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster you trust.")] = None,
) -> None:
    """Take in a week's submissions, run and mark them, and write feedback."""
    started = time.monotonic()
    if saved and (cluster or no_sandbox):
        raise CourseError("--saved runs no code, so it cannot go with --cluster or --no-sandbox.")
    if not (saved or cluster):
        start_warming(containers=not no_sandbox)
    from ..assignments import Assignment
    from ..lms.intake import call_on_time, take_in
    from ..pipeline.attempts import grade_attempts
    from ..running import executors, sandboxes

    course = open_course()
    name = course.resolve(week)
    assignment = Assignment.load(course, name)
    for notice in assignment.notices():
        say(f"Note: {notice}")
    if not (saved or cluster or no_sandbox) and (obstacle := sandboxes.obstacle()):
        say(f"No code will be run, since this machine cannot confine it: {obstacle}.")
        saved = True
    running = executors.cluster(cluster, not no_sandbox) if cluster else executors.local(jobs, not no_sandbox)
    with nullcontext() if saved else running as workers:
        if intake := take_in(assignment, archive, worksheet, latest):
            tell_intake(intake)
        if on_time:
            say(f"Taken as on time: {count(len(call_on_time(assignment)), 'submission')} that had no time.")
        if not course.submitters(name):
            where = shown(course.path("submitted", name, "STUDENT"))
            raise CourseError(f"{name} has no submissions. Give the LMS download after WEEK, or put them in {where}.")
        with progress_bar(f"Grading {name}") as progress:
            summary = grade_attempts(
                assignment, workers, force=force, confined=not no_sandbox, saved=saved, jobs=jobs, progress=progress
            )
    _summarise(course, name, summary, time.monotonic() - started, workers.sandbox if workers else "")


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new folder, or an earlier demo.")] = Path("demo"),
    students: Annotated[int, typer.Option(min=1, max=10_000, help="The size of the simulated class.")] = 30,
    week: Annotated[str | None, typer.Option(help="Default: the first week.")] = None,
    jobs: Jobs = None,
) -> None:
    """Make a new course with a simulated class, and grade it."""
    start_warming()
    from ..assignments import WeekAssignment
    from ..authoring.create import create_course
    from ..course.folder import Course
    from ..demo.simulate import simulate_class
    from ..pipeline import grading
    from ..running import executors, sandboxes

    if not (folder / DEMO_MARKER).is_file():
        create_course(folder, date.today() - timedelta(weeks=14), term_seed="demo")
        (folder / DEMO_MARKER).touch()
    course = Course.open(folder)
    finish_loading()
    name = course.resolve(week) if week else course.assignments()[0]
    assignment = WeekAssignment.load(course, name)
    simulated = simulate_class(assignment, students, jobs=jobs)
    started = time.monotonic()
    confined = sandboxes.can_confine_natively()  # only the simulated notebooks run, and they are our own
    with executors.local(jobs, confined) as workers, progress_bar(f"Grading {name}") as progress:
        summary = grading.grade(
            assignment, workers, confined=confined, only=set(simulated), jobs=jobs, progress=progress
        )
    say(f"A simulated class of {students} has handed in {name}.")
    _summarise(course, name, summary, time.monotonic() - started)
    results = {student: summary.standings[student].result for student in simulated}
    slips = {s: {v.outcome for v in result.verdicts} for s, result in results.items() if result and not result.held}
    if not slips:
        raise CourseError("Every submission was held, for the reasons above, so there is no feedback to show.")
    example = max(slips, key=lambda student: len(slips[student] & {"followed", "wrong"}))
    say("\nOpen these:")
    say(f"  Feedback   {shown(next(course.path('feedback', name, example).glob('*.html')))}")
    say(f"  Notebooks  {shown(course.folder / 'notebooks' / name)}")
    say(f"Then, in {folder}, try `curvework mark {name}` and `curvework report {name}`.")


def _summarise(course: "Course", name: str, summary: "Summary", seconds: float, sandbox: str = "") -> None:
    handed_in = [standing for standing in summary.standings.values() if standing.status != "missing"]
    sources = summary.sources
    work = {"marked from saved answers": sources["saved answers"], "run": sources["run"]}
    work |= {"marked from stored runs": sources["stored run"], "unchanged": summary.unchanged}
    done = ", ".join(f"{number:,} {what}" for what, number in work.items() if number)
    say(f"{name}: {count(len(handed_in), 'submission')} in {seconds:.1f} s{f' ({done})' if done else ''}.")
    statuses = [standing.tallied_as for standing in summary.standings.values()]
    say(f"  {tally(statuses)}")
    if scores := sorted(standing.score for standing in handed_in if standing.score is not None):
        spread = f"from {scores[0]:g} to {scores[-1]:g}, median {median(scores):g}, out of {handed_in[0].max_score:g}"
        say(f"  Scores {'so far ' * ('needs-marking' in statuses)}{spread}")
    if sandbox and sources["run"]:
        say(f"  Sandbox: {sandbox}")
    for warning in summary.warnings:
        say(f"Warning: {warning}")
    earlier = (each for each in handed_in if each.attempt[0] < each.attempt[1])
    _list("An earlier attempt counts", [(each.student, "attempt {} of {}".format(*each.attempt)) for each in earlier])
    _list("Held", [(each.student, each.reason) for each in handed_in if each.status == "held"])
    _list(
        "Repaired or flagged",
        [(each.student, " ".join(each.notes)) for each in handed_in if each.notes and each.status != "held"],
    )
    say(f"Feedback is in {shown(course.path('feedback', name, 'STUDENT'))}.")
    say_next_step(course, name, summary.standings.values())


def _list(heading: str, rows: list[tuple[str, str]]) -> None:
    if rows:
        say(f"{heading}:")
    for student, text in rows[:MOST_LISTED]:
        say(f"  {student}: {text[:400]}")
    if len(rows) > MOST_LISTED:
        say(f"  and {len(rows) - MOST_LISTED:,} more, listed by `curvework export`.")
