"""A fair mark does not depend on which data a student drew. `build` tries each attempt on only one id, or three."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import curvework as cw
from curvework.answers.capture import capture
from curvework_grader.authoring.attempts import model_answers
from curvework_grader.authoring.prove_assignment import TrialNotebook, assignment_problems
from curvework_grader.authoring.prove_many_ids import trial_id, try_ids
from curvework_grader.marking.follow import Marker
from curvework_grader.running import executors
from curvework_grader.weeks.week import Week
from support import ROOT, WITH_ASSIGNMENT, load, make_course


def week_named(name):
    return Week(name, ROOT / "solutions" / name, "test-term")


def diagnoses(week, student, **cells):
    """Of these questions alone. A cell of None is the model answer."""
    truth = week.truth(student)
    names, marker, found = dict(truth.data, cw=cw, np=np, pd=pd, plt=plt), Marker(truth), {}
    for cell in (cell for cell in week.assignment if cell.question in cells):
        exec(cells[cell.question] or cell.source, names)
        found[cell.question] = marker.judge(week.key.steps[cell.question], capture(names[cell.question])).diagnosis
    plt.close("all")
    return found


@pytest.mark.parametrize("degree", [7, 9])
@pytest.mark.parametrize("rounding", ["{}", "{:.3g}"])
def test_a_wrong_degree_is_charged_once_though_another_degree_has_nearly_its_error(degree, rounding):
    week = week_named("06-splines")
    errors = (
        f"polynomial = cw.fit('accel ~ poly(times, {degree})', crash)\n"
        f"loo_errors = [float('{rounding}'.format(cw.loo_error(each))) for each in (spline, polynomial)]"
    )
    for student in map(trial_id, range(30)):
        found = diagnoses(week, student, spline=None, loo_errors=errors, contest_plot=None)
        assert "right" in (found["loo_errors"].outcome, found["contest_plot"].outcome), student


def product_centred_at(plasticizer, ash, cement=0):
    terms = f"I(superplasticizer - {plasticizer}) * I(fly_ash - {ash}) + I(cement - {cement})"
    return f"product = cw.fit('strength ~ {terms}', mixes)"


def test_each_mean_may_be_typed_to_its_own_number_of_places():
    week = week_named("07-interactions")
    for student in map(trial_id, range(3)):
        means = week.truth(student).data["mixes"][["superplasticizer", "fly_ash", "cement"]].mean()
        for places in itertools.product((1, 2, 3, 6), (1, 2, 3, 4), (1, 2)):
            typed = product_centred_at(*map(round, means, places))
            assert diagnoses(week, student, product=typed)["product"].outcome == "right", typed
        off = product_centred_at(means.iloc[0] + 0.3, means.iloc[1])
        assert diagnoses(week, student, product=off)["product"].outcome == "wrong"


def test_a_mean_that_ends_in_five_may_be_rounded_either_way():
    week = week_named("07-interactions")
    means = ((each, week.truth(each).data["mixes"].mean(numeric_only=True)) for each in map(trial_id, range(300)))
    student, mean = next(pair for pair in means if round(pair[1]["fly_ash"] * 100 % 1, 6) == 0.5)
    for step in (-0.005, 0.005):
        typed = product_centred_at(round(mean["superplasticizer"], 2), round(mean["fly_ash"] + step, 2))
        assert diagnoses(week, student, product=typed)["product"].outcome == "right", typed


@pytest.mark.parametrize("lags", [3, 6, 8, 18])
def test_a_newey_west_error_keeps_its_credit_at_any_lag(lags):
    week = week_named("10-jumps")
    error = (
        "months = roads.assign(t=np.arange(192) - 169)\n"
        f"hac = cw.fit('log(front) ~ t * law + C(month)', months, cov_type='HAC', cov_kwds={{'maxlags': {lags}}})\n"
        "level_se = hac.bse['law']"
    )
    for student in map(trial_id, range(40)):
        found = diagnoses(week, student, level_se=error)["level_se"]
        assert found.outcome == "right" or found.slip, student


@pytest.mark.parametrize("shift", [-0.1, 0.1])
def test_a_verdict_is_judged_by_the_students_own_sound_interval(shift):
    """The key's interval ends so near zero that a sound one may end on either side of it."""
    week = week_named("11-capstone")
    intervals = ((each, week.truth(each)["interval"].value) for each in map(trial_id, range(300)))
    student, (low, high) = next(pair for pair in intervals if abs(pair[1][1]) < 0.08)
    own = f"interval = [{low + shift}, {high + shift}]"
    for option in ("lower", "unclear"):
        found = diagnoses(week, student, interval=own, verdict=f"verdict = '{option}'")
        assert found["interval"].outcome == "right"
        assert (found["verdict"].outcome == "right") == (option == ("lower" if shift < 0 else "unclear"))


@pytest.mark.slow
@pytest.mark.parametrize("week", WITH_ASSIGNMENT)
def test_every_attempt_is_marked_fairly_for_more_ids(week, tmp_path):
    assignment = load(make_course(tmp_path / "course", [week]), week)
    solution, survey = model_answers(assignment), try_ids(assignment.week, 30)
    marked = {question.name for question in assignment.week.key.questions}
    trials = []
    for attempt in (each for each in assignment.week.attempts if each.question in marked):
        ids = survey.named[attempt.question, attempt.mistake] if attempt.mistake else list(map(trial_id, range(30)))
        spare = tuple(ids[-3:]) if attempt.mistake else ()
        trials += [
            TrialNotebook(each, solution | {attempt.question: attempt.source}, attempt, spare) for each in ids[1:6]
        ]
    with executors.local(1, False) as workers:
        assert assignment_problems(assignment, trials, workers, confined=False) == []
