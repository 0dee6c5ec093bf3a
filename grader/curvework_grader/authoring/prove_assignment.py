"""Prove an assignment by grading its own solution and attempts with the real engine."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from numbers import Real

from ..assignments import WeekAssignment
from ..errors import Hold
from ..marking.executed import pair, trouble
from ..marking.verdict import Verdict
from ..pipeline.examine import examine, job_for, read
from ..running.executors import Workers
from ..running.job import Limits, Outcome, Run
from ..running.supervise import run_job
from ..submissions.submission import Submission
from ..weeks.cells import SourceCell
from ..weeks.compose import to_bytes
from ..weeks.week import Week
from .attempts import model_answers, worked_notebook
from .prove_many_ids import Survey, trial_id

SOLUTION_IDS = tuple(map(trial_id, range(3)))
MOST_IDS_FOR_A_MISTAKE = 4
UNNAMED = "this should be named"

Problem = tuple[str, str]  # the cell at fault, and what to say


@dataclass(frozen=True)
class TrialNotebook:
    student_id: str
    answers: dict[str, str]
    attempt: SourceCell | None = None
    spare_ids: tuple[str, ...] = ()  # on one student's data, a mistaken attempt may be right by chance


def trials_for(assignment: WeekAssignment, survey: Survey) -> Iterator[TrialNotebook]:
    """The solution, a blank notebook, and then the solution with each attempt in its place."""
    solution = model_answers(assignment)
    yield from (TrialNotebook(student_id, solution) for student_id in SOLUTION_IDS)
    yield TrialNotebook(SOLUTION_IDS[0], {})
    marked = {question.name for question in assignment.week.key.questions}
    for attempt in (each for each in assignment.week.attempts if each.question in marked):
        question = attempt.question or ""
        if ids := survey.named[question, attempt.mistake] if attempt.mistake else SOLUTION_IDS:
            spare = tuple(ids[1:MOST_IDS_FOR_A_MISTAKE]) if attempt.mistake else ()
            yield TrialNotebook(ids[0], solution | {question: attempt.source}, attempt, spare)


def assignment_problems(
    assignment: WeekAssignment, trials: list[TrialNotebook], workers: Workers, confined: bool
) -> list[str]:
    """One for each cell at fault. Every attempt would repeat a fault of the solution, so they wait until it holds."""
    name = f"{assignment.templates[0].name}.ipynb"
    notebooks = (worked_notebook(assignment, trial.student_id, trial.answers) for trial in trials)
    submissions, runs = list[Submission](), list[Future[Run]]()
    for notebook in notebooks:  # each runs while the next is made
        submissions.append(read(assignment, {name: to_bytes(notebook)}, {}))
        runs.append(workers.executor.submit(run_job, job_for(assignment, submissions[-1], confined, draw=not runs)))
    found: dict[str, str] = {}
    for number, (trial, submission, run) in enumerate(zip(trials, submissions, runs, strict=True)):
        if found and number == len(SOLUTION_IDS):
            for waiting in runs:
                waiting.cancel()
            break
        try:
            problems = list(_in_trial(assignment, trial, submission, run.result()))
            if problems and _is_right_by_chance(assignment, trial, problems, workers, confined):
                continue
            for cell, problem in problems:
                found.setdefault(cell, problem)
        except Hold as hold:
            where = trial.attempt.where if trial.attempt else str(assignment.week.assignment_path)
            found.setdefault(where, f"{where}: {hold}")
    return list(found.values())


def _is_right_by_chance(
    assignment: WeekAssignment, trial: TrialNotebook, problems: list[Problem], workers: Workers, confined: bool
) -> bool:
    """The mistake went unnamed for this id, and all is well for another. The survey has shown how often it is named."""
    if not (trial.spare_ids and UNNAMED in problems[0][1]):
        return False
    again = replace(trial, student_id=trial.spare_ids[0], spare_ids=trial.spare_ids[1:])
    return not assignment_problems(assignment, [again], workers, confined)


def _in_trial(assignment: WeekAssignment, trial: TrialNotebook, submission: Submission, run: Run) -> Iterator[Problem]:
    week = assignment.week
    if trial.answers and not trial.attempt:
        written = [cell for cell in week.assignment if cell.cell_type == "code" and not cell.tagged("explanation")]
        ran = pair(submission.notebooks[0], run.shown[0], run.shown[0]).cells
        code = [cell for cell in ran if cell.piece.cell_type == "code"]
        outcomes = [cell.shown for cell in code if cell.piece.slot and cell.piece.slot.role != "test"]
        for cell, outcome in zip(written, outcomes, strict=True):
            crashed = crash(cell, outcome, assignment.limits)
            if problem := crashed or warning(cell, outcome):
                yield cell.where, f'{problem} (The id was "{trial.student_id}".)'
            if crashed:
                return  # later cells may need this one
    cells = {cell.question: cell for cell in week.assignment}
    spoilt: set[str] = set()
    for verdict in examine(assignment, submission, run).verdicts:
        question = verdict.question or ""
        if not spoilt & week.key.needed_by(question) and (problem := _in_verdict(week, trial, verdict)):
            spoilt.add(question)
            where = (trial.attempt or cells[question]).where
            yield where, f"{where}: {problem}"


def _in_verdict(week: Week, trial: TrialNotebook, verdict: Verdict) -> str | None:
    attempt, question = trial.attempt, verdict.question or ""
    outcome = verdict.outcome + (f" ({verdict.mistake})" if verdict.mistake else "")
    got = f'for the id "{trial.student_id}", {question} is {outcome}. A student would read: "{verdict.message}"'
    if not trial.answers:
        return None if verdict.outcome == "unanswered" else f"a blank notebook should be unanswered, but {got}"
    if attempt and attempt.mistake and question == attempt.question:
        return None if verdict.mistake == attempt.mistake else f"{UNNAMED} {attempt.mistake}, but {got}"
    if verdict.outcome in ("right", "written") or (attempt and question in attempt.metadata.get("also_loses", [])):
        return None
    if attempt and attempt.mistake:
        # Code that reads a term by name may crash on another model. A second wrong mark is a second charge.
        twice = f"this slip is charged twice: {got} Make the key follow it, or list {question} in also_loses."
        return twice if verdict.outcome in ("wrong", "partial") else None
    true = week.truth(trial.student_id)[question].value
    gives = f", which gives {true}" if isinstance(true, Real | str) else ""
    return f"this should score in full, but {got} Compare it with {week.key.where(week.key.steps[question])}{gives}."


def crash(cell: SourceCell, outcome: Outcome, limits: Limits) -> str | None:
    cause = trouble(outcome, limits)
    return cause and f"{cell.where_is(outcome.failure.line if outcome.failure else '')}: this cell {cause}."


def warning(cell: SourceCell, outcome: Outcome) -> str | None:
    said = next((output.data["text/plain"] for output in outcome.outputs if output.stream == "stderr"), None)
    return said and f"{cell.where}: this cell warns: {said.strip()[:200]!r}"
