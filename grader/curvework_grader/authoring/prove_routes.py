"""Prove that a slip is charged once, by whichever right route the student goes on through the later questions."""

import itertools
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from ..assignments import WeekAssignment
from ..errors import Hold
from ..marking.mend_plan import SecondRun
from ..pipeline.examine import examine, job_for, read, second_job, with_second_run
from ..running.executors import Workers
from ..running.job import Job, Run
from ..running.supervise import run_job
from ..submissions.submission import Submission
from ..weeks.cells import SourceCell
from ..weeks.compose import to_bytes
from ..weeks.week import Week
from .attempts import model_answers, worked_notebook
from .prove_many_ids import Survey, trial_id

CHARGED = ("wrong", "partial", "wrong-form")
Attempts = tuple[SourceCell, ...]


@dataclass(frozen=True)
class _Running:
    number: int
    submission: Submission
    job: Job
    first: tuple[Run, SecondRun] | None = None


def route_problems(assignment: WeekAssignment, survey: Survey, workers: Workers, confined: bool) -> list[str]:
    week = assignment.week
    mistakes = [each for each in week.attempts if survey.named.get((each.question or "", each.mistake or ""))]
    asked = dict.fromkeys(each.question or "" for each in mistakes)
    together = [(question, route) for question in asked for route in _other_routes(week, question)]
    routes: dict[str, list[Attempts]] = {question: [] for question in asked}
    losses = _losses(assignment, [(trial_id(0), route) for _, route in together], workers, confined)
    for (question, route), lost in zip(together, losses, strict=True):
        # One attempt may read by position the terms of a model that another has put in a new order.
        routes[question] += [(each,) for each in route] if lost else [route]
    trials = [
        (survey.named[each.question or "", each.mistake or ""][0], (each, *route))
        for each in mistakes
        for route in routes[each.question or ""]
    ]
    problems = []
    for (_, (mistake, *after)), lost in zip(trials, _losses(assignment, trials, workers, confined), strict=True):
        if again := ", ".join(sorted(lost - {mistake.question, *mistake.metadata.get("also_loses", [])})):
            lines = ", ".join(str(each.line) for each in after)
            problems.append(
                f"{mistake.where}: this slip is charged again in {again} if the student goes on as at line {lines}. "
                "Make the key follow it, or list that question in also_loses."
            )
    return problems


def _other_routes(week: Week, question: str) -> Iterator[Attempts]:
    """Sets of right attempts that between them hold every one for a later question that rests on this one."""
    later = [each.name for each in week.key.questions if question in week.key.needed_by(each.name)]
    right = ([each for each in week.attempts if each.question == name and not each.mistake] for name in later)
    return (tuple(filter(None, together)) for together in itertools.zip_longest(*right))


def _losses(
    assignment: WeekAssignment, trials: list[tuple[str, Attempts]], workers: Workers, confined: bool
) -> list[set[str]]:
    """The questions that each notebook is charged for, second runs and all."""
    lost: list[set[str]] = [set() for _ in trials]
    running: dict[Future[Run], _Running] = {}
    for number, (student, attempts) in enumerate(trials):
        answers = model_answers(assignment) | {each.question or "": each.source for each in attempts}
        notebook = to_bytes(worked_notebook(assignment, student, answers))
        submission = read(assignment, {f"{assignment.templates[0].name}.ipynb": notebook}, {})
        job = job_for(assignment, submission, confined, draw=False)
        running[workers.executor.submit(run_job, job)] = _Running(number, submission, job)
    while running:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            trial = running.pop(future)
            try:
                run = with_second_run(*trial.first, future.result()) if trial.first else future.result()
                examined = examine(assignment, trial.submission, run)
            except Hold:
                continue  # a person would decide, and nothing be charged
            if wanted := examined.second_run:
                again = workers.executor.submit(run_job, second_job(trial.job, wanted))
                running[again] = _Running(trial.number, trial.submission, trial.job, (run, wanted))
            else:
                lost[trial.number] = {v.question or "" for v in examined.verdicts if v.outcome in CHARGED}
    return lost
