"""Prove a lesson: it runs cleanly as released, and its practice questions diagnose their sample attempts."""

from collections.abc import Iterator

from curvework.answers.diagnosis import diagnose
from curvework.answers.plain import Absent
from curvework.answers.practice import PracticeFile

from ..assignment import Assignment
from ..errors import Hold
from ..mark.executed import trouble
from ..run.executors import Workers
from ..run.job import Job, Step
from ..run.supervise import run_job
from ..source.cells import SourceCell
from ..source.week import Week

Script = list[tuple[Step, SourceCell]]


def lesson_problems(assignment: Assignment, files: dict[str, bytes], workers: Workers, confined: bool) -> Iterator[str]:
    week = assignment.week
    assert week
    shipped = PracticeFile.model_validate_json(files[week.practice_file]).questions
    tried = {(attempt.question, attempt.metadata.get("mistake")) for attempt in week.attempts}
    for name, question in shipped.items():
        for slip in question.expectation.slips:
            if (name, slip.name) not in tried:
                yield f"{week.key.where(week.key.steps[name])}: the mistake {slip.name} has no attempt in attempts.md."
    for solved in (False, True):
        script = _script(week, solved)
        steps = tuple(step for step, _ in script)
        job = Job((steps,), files, assignment.limits, confined, not solved, assignment.course.private_paths())
        try:
            (outcomes,) = workers.executor.submit(run_job, job).result().shown
        except Hold as hold:
            yield f"{week.lesson_path}: {hold}"
            continue
        for (step, cell), outcome in zip(script, outcomes, strict=True):
            mistake = cell.metadata.get("mistake")
            if step.kind == "capture":
                question = shipped[step.code]
                found = diagnose(step.code, outcome.answer or Absent(), question.form, [question.expectation])
                got = found.slip.name if found.slip else found.outcome
                if got != (wanted := (mistake or "right") if solved else "unanswered"):
                    yield f"{cell.where}: {step.code} should be {wanted} here, but is {got}. {found.message}"
            elif (cause := trouble(outcome, assignment.limits)) and not cell.tagged("raises-exception"):
                yield f"{cell.where}: this cell {cause}."
            elif not mistake and (warnings := [o.data["text/plain"] for o in outcome.outputs if o.stream == "stderr"]):
                yield f"{cell.where}: this cell warns: {warnings[0].strip()[:200]!r}"


def _script(week: Week, solved: bool) -> Script:
    """Each attempt runs in its question's place, just before the solution."""
    script: Script = []
    for cell in (cell for cell in week.lesson if cell.cell_type == "code"):
        if not cell.question:
            script += [] if cell.tagged("explanation") and not solved else [(Step("cell", cell.source), cell)]
        elif not solved:
            script.append((Step("capture", cell.question), cell))
        else:
            for each in (*(attempt for attempt in week.attempts if attempt.question == cell.question), cell):
                script += [
                    (Step("cell", f"{cell.question} = None\n{each.source}"), each),
                    (Step("capture", cell.question), each),
                ]
    return script
