"""Prove the notebooks that are not graded: the lesson, with its practice questions, and the worked solution."""

from collections.abc import Callable, Iterator

from curvework.answers.diagnosis import diagnose
from curvework.answers.plain import Absent
from curvework.answers.practice import PracticeFile

from ..assignments import WeekAssignment
from ..errors import Hold
from ..running.executors import Workers
from ..running.job import Job, Outcome, Step
from ..running.supervise import run_job
from ..weeks.cells import SourceCell
from ..weeks.compose import lesson_source
from ..weeks.week import Week
from .prove_assignment import crash, warning
from .slides import Shown

Script = list[tuple[Step, SourceCell]]
Ran = list[tuple[Step, SourceCell, Outcome]]

# The slides take their figures from the proof's run, and a projector needs more pixels than a notebook.
SHARP_FIGURES = '__import__("matplotlib").rcParams["figure.dpi"] = 160'


def begin_teaching_proof(
    assignment: WeekAssignment, files: dict[str, bytes], workers: Workers, confined: bool
) -> Callable[[], tuple[list[str], Shown]]:
    """Starts the runs. What it returns waits for them, and gives the problems and what the lesson's cells displayed."""
    week = assignment.week

    def start(script: Script, draw: bool) -> Callable[[], Ran]:
        steps = (Step("cell", SHARP_FIGURES), *(step for step, _ in script))
        job = Job((steps,), files, assignment.limits, confined, draw, assignment.course.private_paths())
        run = workers.executor.submit(run_job, job)
        return lambda: [(*each, outcome) for each, outcome in zip(script, run.result().shown[0][1:], strict=True)]

    lessons = [start(_lesson_script(week, solved), draw=not solved) for solved in (False, True) if week.lesson_path]
    code = [cell for cell in week.assignment if cell.cell_type == "code"]
    is_explained = any(cell.tagged("explanation") for cell in code)
    worked = start([(Step("cell", cell.source), cell) for cell in code], draw=True) if is_explained else None

    def finish() -> tuple[list[str], Shown]:
        problems: list[str] = []
        lesson: Ran = []
        try:
            if path := week.lesson_path:
                unsolved, solved = lessons
                lesson = unsolved()
                problems = list(_in_lesson(assignment, files, lesson, solved=False))
                problems = problems or list(_in_lesson(assignment, files, solved(), solved=True))
            if worked:
                path = week.assignment_path
                problems += _in_explanations(assignment, worked())
        except Hold as hold:
            return [f"{path}: {hold}"], {}
        return problems, {cell.line: outcome.outputs for _, cell, outcome in lesson}

    return finish


def _in_explanations(assignment: WeekAssignment, ran: Ran) -> Iterator[str]:
    for _, cell, outcome in ran:
        if problem := crash(cell, outcome, assignment.limits):
            if cell.tagged("explanation"):  # the trials report any other
                yield problem
            return


def _in_lesson(assignment: WeekAssignment, files: dict[str, bytes], ran: Ran, solved: bool) -> Iterator[str]:
    week = assignment.week
    shipped = PracticeFile.model_validate_json(files[week.practice_file]).questions
    faulty = set()
    for step, cell, outcome in ran:
        if step.kind == "capture":
            question = shipped[step.code]
            found = diagnose(step.code, outcome.answer or Absent(), question.form, [question.expectation])
            got = found.slip.name if found.slip else found.outcome
            if got != (wanted := (cell.mistake or "right") if solved else "unanswered") and step.code not in faulty:
                key = week.key.where(week.key.steps[step.code])
                yield (
                    f"{cell.where}: {step.code} should be {wanted} here, but is {got}. "
                    f'A student would read: "{found.message}" Compare it with {key}.'
                )
                faulty.add(step.code)
        elif problem := crash(cell, outcome, assignment.limits):
            if not cell.tagged("raises-exception"):
                yield problem
                return  # later cells may need this one
        elif not cell.mistake and (problem := warning(cell, outcome)):
            yield problem


def _lesson_script(week: Week, solved: bool) -> Script:
    """Each attempt runs in its question's place, just before the solution."""
    script: Script = []
    captures = {each.name: Step("capture", each.name, form=each.form.for_capture()) for each in week.key.practice}
    for cell in (cell for cell in week.lesson if cell.cell_type == "code"):
        if not cell.question:
            if solved or not cell.tagged("explanation"):
                script.append((Step("cell", lesson_source(week, cell)), cell))
        elif not solved:
            script.append((captures[cell.question], cell))
        else:
            for each in (*(attempt for attempt in week.attempts if attempt.question == cell.question), cell):
                script += [
                    (Step("cell", f"{cell.question} = None\n{each.source}"), each),
                    (captures[cell.question], each),
                ]
    return script
