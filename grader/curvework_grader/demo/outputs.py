"""Give a simulated notebook the outputs and saved answers that it would have after Run All."""

from collections.abc import Callable
from typing import Any

from nbformat import NotebookNode, from_dict

from curvework.answers.form import check_output
from curvework.answers.plain import Absent

from ..assignments import WeekAssignment
from ..keys.declare import CodeQuestion
from ..marking.executed import Executed, pair
from ..pipeline.examine import job_for, read
from ..reports.autograded import outputs_of
from ..running.executors import Workers
from ..running.supervise import run_job
from ..weeks.compose import to_bytes

Finished = Callable[[], NotebookNode]  # waits for the run


def run_all(
    assignment: WeekAssignment, student: str, notebook: NotebookNode, workers: Workers, confined: bool
) -> Finished:
    """The code runs as it does in grading, since a kernel for each student would take many times as long."""
    submission = read(assignment, {f"{assignment.templates[0].name}.ipynb": to_bytes(notebook)}, {})
    running = workers.executor.submit(run_job, job_for(assignment, submission, confined))

    def finished() -> NotebookNode:
        (shown,) = running.result().shown
        return _with_outputs(assignment, student, notebook, pair(submission.notebooks[0], shown, shown))

    return finished


def _with_outputs(assignment: WeekAssignment, student: str, notebook: NotebookNode, run: Executed) -> NotebookNode:
    history: list[str] = []
    for cell, ran in zip(notebook.cells, run.cells, strict=True):
        if cell.cell_type != "code":
            continue
        history.append(cell.source)
        outputs: list[dict[str, Any]] = list(outputs_of(ran, assignment.limits))
        slot = ran.piece.slot
        question = assignment.week.key.steps[slot.question] if slot and slot.role == "test" and slot.question else None
        if isinstance(question, CodeQuestion):
            answer = ran.shown.answer or Absent()
            data = check_output(question.name, answer, question.form, student, history)
            outputs.append({"output_type": "display_data", "metadata": {}, "data": data})
            if problem := question.form.problem(question.name, answer):
                outputs.append({"output_type": "error", "ename": "NotReady", "evalue": problem, "traceback": [problem]})
        cell.update(from_dict({"execution_count": len(history), "outputs": outputs}))
    return notebook
