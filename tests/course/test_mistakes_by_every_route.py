"""Each mistake, followed by each other right route through the later questions. `build` tries only the model's."""

import itertools

import pytest

from curvework_grader.assignments import WeekAssignment
from curvework_grader.authoring.attempts import model_answers, worked_notebook
from curvework_grader.authoring.prove_many_ids import trial_id, try_ids
from curvework_grader.course.folder import Course
from curvework_grader.pipeline.examine import examine, job_for, read, second_job, with_second_run
from curvework_grader.running.executors import local
from curvework_grader.running.supervise import run_job
from curvework_grader.weeks.compose import to_bytes
from support import ROOT, make_course

WEEKS = sorted(folder.name for folder in (ROOT / "solutions").iterdir() if (folder / "key.py").is_file())


def other_routes(week, question, lost_by):
    """Sets of right attempts that between them hold every one for a later question that rests on this one."""
    later = [each.name for each in week.key.questions if question in week.key.needed_by(each.name)]
    right = ([each for each in week.attempts if each.question == name and not each.mistake] for name in later)
    for together in itertools.zip_longest(*right):
        route = {each.question: each.source for each in together if each}
        # One attempt may read by position the terms of a model that another has put in a new order.
        yield from [{name: source} for name, source in route.items()] if lost_by(trial_id(0), route) else [route]


def graded(assignment, workers, student, answers):
    notebook = to_bytes(worked_notebook(assignment, student, answers))
    submission = read(assignment, {f"{assignment.templates[0].name}.ipynb": notebook}, {})
    job = job_for(assignment, submission, confined=False, draw=False)
    run = workers.executor.submit(run_job, job).result()
    while wanted := (examined := examine(assignment, submission, run)).second_run:
        run = with_second_run(run, wanted, workers.executor.submit(run_job, second_job(job, wanted)).result())
    return examined.verdicts


@pytest.mark.slow
@pytest.mark.parametrize("name", WEEKS)
def test_no_slip_is_charged_twice(name, tmp_path):
    assignment = WeekAssignment.load(Course.open(make_course(tmp_path / "course", [name])), name)
    week, named, faults = assignment.week, try_ids(assignment.week, 10).named, []
    mistakes = [each for each in week.attempts if (each.question, each.mistake) in named]
    with local(1, confined=False) as workers:

        def lost_by(student, attempts):
            verdicts = graded(assignment, workers, student, model_answers(assignment) | attempts)
            return {each.question for each in verdicts if each.outcome in ("wrong", "partial", "wrong-form")}

        for question, made in itertools.groupby(mistakes, lambda each: each.question):
            for mistake, route in itertools.product(made, other_routes(week, question, lost_by)):
                lost = lost_by(named[question, mistake.mistake][0], route | {question: mistake.source})
                if lost - set(mistake.metadata.get("also_loses", [])) != {question}:
                    faults.append(f"{question} ({mistake.mistake}), with other {', '.join(route)}, lost {sorted(lost)}")
    assert not faults, "\n".join(faults)
