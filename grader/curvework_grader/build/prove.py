"""Prove a week before anything is written, by grading its own solution and attempts with the real engine."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..assignment import Assignment
from ..errors import CourseError, Hold
from ..grade.examine import Examined, examine, job_for, read
from ..keys.declare import Question, Written
from ..mark.executed import trouble
from ..mark.verdict import Verdict
from ..run.executors import Workers
from ..run.supervise import run_job
from ..source.cells import SourceCell
from ..source.compose import to_bytes
from ..source.week import Week
from .attempts import model_answers, worked_notebook
from .luck import Luck, try_ids
from .prove_lesson import lesson_problems

TRIAL_IDS = 100
LEAST_SHARE = 0.88  # of TRIAL_IDS: low enough that a mistake which is clear for 95% of students passes
SOLUTION_IDS = ("trial-0", "trial-1", "trial-2")


@dataclass(frozen=True)
class Trial:
    student_id: str
    answers: dict[str, str]
    attempt: SourceCell | None = None


def prove(assignment: Assignment, files: dict[str, bytes], workers: Workers, confined: bool) -> int:
    """Returns how many notebooks were graded. Raises CourseError with every problem found, one a line."""
    week = assignment.week
    assert week
    luck = try_ids(week, TRIAL_IDS)
    _refuse(week, [*luck.faults.values(), *_bad_sections(week), *_leaks(week, files)])
    problems = [*luck.problems(week, LEAST_SHARE), *_unproven_mistakes(week, luck)]
    trials = list(_trials(assignment, luck))
    notebook = f"{assignment.templates[0].name}.ipynb"
    handed_in = [{notebook: to_bytes(worked_notebook(assignment, t.student_id, t.answers))} for t in trials]
    submissions = [read(assignment, each, {}) for each in handed_in]
    jobs = [job_for(assignment, each, confined, draw=index == 0) for index, each in enumerate(submissions)]
    runs = [workers.executor.submit(run_job, job) for job in jobs]
    problems += lesson_problems(assignment, files, workers, confined)
    for trial, submission, run in zip(trials, submissions, runs, strict=True):
        try:
            problems += _judge(assignment, trial, examine(assignment, submission, run.result()))
        except Hold as hold:
            problems.append(f"{trial.attempt.where if trial.attempt else week.assignment_path}: {hold}")
    _refuse(week, problems)
    return len(trials)


def _refuse(week: Week, problems: list[str]) -> None:
    if problems:
        raise CourseError("\n".join([*dict.fromkeys(problems), f"{week.name} was not built."]))


def _trials(assignment: Assignment, luck: Luck) -> Iterator[Trial]:
    assert assignment.week
    solution = model_answers(assignment)
    yield from (Trial(student_id, solution) for student_id in SOLUTION_IDS)
    yield Trial(SOLUTION_IDS[0], {})
    marked = {question.name for question in assignment.week.key.questions}
    for attempt in (each for each in assignment.week.attempts if each.question in marked):
        question, mistake = attempt.question or "", attempt.metadata.get("mistake")
        ids = luck.named.get((question, mistake), []) if mistake else SOLUTION_IDS
        if ids:
            yield Trial(ids[0], solution | {question: attempt.source}, attempt)


def _judge(assignment: Assignment, trial: Trial, examined: Examined) -> Iterator[str]:
    assert assignment.week
    cells = {cell.question: cell for cell in assignment.week.assignment}
    attempt = trial.attempt
    mistake = attempt.metadata.get("mistake") if attempt else None
    also_loses = attempt.metadata.get("also_loses", []) if attempt else []
    for verdict in examined.verdicts:
        where = (attempt or cells[verdict.question]).where
        got = f'for the id "{trial.student_id}", {verdict.question} is {_described(verdict)}'
        if not trial.answers:
            if verdict.outcome != "unanswered":
                yield f"{where}: in a blank notebook {verdict.question} is {_described(verdict)}"
        elif attempt and mistake and verdict.question == attempt.question:
            if verdict.mistake != mistake:
                yield f"{where}: this should be named {mistake}, but {got}"
        elif attempt and mistake:
            # Code that reads a term by name may crash on another model. A second wrong mark is a second charge.
            if verdict.outcome == "wrong" and verdict.question not in also_loses:
                yield f"{where}: this slip is charged twice: {got} Make the key follow it, or list it in also_loses."
        elif verdict.outcome not in ("right", "written") and verdict.question not in also_loses:
            yield f"{where}: this should score in full, but {got}"
    for cell in examined.notebooks[0].cells if trial.answers and not attempt else ():
        warned = next((each.data["text/plain"] for each in cell.shown.outputs if each.stream == "stderr"), None)
        if cause := trouble(cell.shown, assignment.limits) or (warned and f"warns: {warned.strip()[:200]!r}"):
            yield f"{assignment.week.assignment_path}: in the solution, code cell {cell.number} {cause}."


def _described(verdict: Verdict) -> str:
    return f"{verdict.outcome}{f' ({verdict.mistake})' if verdict.mistake else ''}. {verdict.message}".strip()


def _unproven_mistakes(week: Week, luck: Luck) -> Iterator[str]:
    marked = {question.name for question in week.key.questions}
    tried = {
        (a.question, a.metadata["mistake"]): a
        for a in week.attempts
        if a.question in marked and "mistake" in a.metadata
    }
    for question, mistake in luck.named.keys() - tried.keys():
        yield f"{week.key.where(week.key.steps[question])}: the mistake {mistake} has no attempt in attempts.md."
    for slip in tried.keys() - luck.named.keys():
        yield f"{tried[slip].where}: the key gives {slip[0]} no mistake called {slip[1]}."


def _bad_sections(week: Week) -> Iterator[str]:
    prose = "\n".join(cell.source for cell in week.lesson if cell.cell_type == "markdown")
    headings = {heading.strip() for heading in re.findall(r"(?m)^#{1,6} +(.+)$", prose)}
    truths = week.truth(SOLUTION_IDS[0]), week.lesson_truth()
    for step in week.key.steps.values():
        sections = [step.section] if isinstance(step, Question | Written) else []
        if isinstance(step, Question) and (expected := truths[step.is_practice][step.name].expected):
            sections += [mistake.section for mistake in expected.mistakes if mistake.section]
        for section in set(sections) - headings:
            yield f'{week.key.where(step)}: the lesson has no heading "{section}".'


def _leaks(week: Week, files: dict[str, bytes]) -> Iterator[str]:
    notebooks = [json.loads(content) for name, content in files.items() if name.endswith(".ipynb")]
    text = " ".join(" ".join("".join(cell["source"]) for nb in notebooks for cell in nb["cells"]).split())
    secrets = [(c.where, c.source) for c in week.assignment if c.question or c.tagged("explanation")]
    truth = week.truth(SOLUTION_IDS[0])
    for question in week.key.questions:
        expected = truth[question.name].expected
        secrets += [(week.key.where(question), mistake.message) for mistake in (expected.mistakes if expected else ())]
    secrets += [(str(week.assignment_path), marker) for marker in ("mark_here(", "BEGIN SOLUTION", "HIDDEN TESTS")]
    for where, secret in secrets:
        if (words := " ".join(secret.split())) in text:
            yield f'{where}: students would see this in their notebooks: "{words[:60]}".'
