"""A slip is charged once by whichever right route a student goes on. `build` tries only the model answer's."""

import numpy as np
import pytest

import curvework as cw
from curvework.answers.capture import capture
from curvework_grader.marking.follow import Marker
from curvework_grader.weeks.week import Week
from support import ROOT

QUADRATIC = "quadratic = cw.fit('log(wage + 1) ~ poly(educ, 2)', workers)"
CUBIC = "cw.fit('log(wage + 1) ~ poly(educ, 3)', workers)"
# The week, the answers before with their one slip, a right route onward, and a wrong one.
CASES = [
    (
        "03-wages",
        ["linear = cw.fit('log(wage) ~ educ', workers)", QUADRATIC],
        "r2_change = (linear.ssr - quadratic.ssr) / linear.centered_tss",
        "r2_change = (linear.ssr - quadratic.ssr) / linear.ssr",
    ),
    (
        "03-wages",
        ["linear = cw.fit('wage ~ educ', workers)", QUADRATIC],
        "f_change = quadratic.compare_f_test(linear)[0]",
        "f_change = quadratic.compare_f_test(linear)[0] / 2",
    ),
    (
        "03-wages",
        ["linear = cw.fit('log(wage + 1) ~ 0 + educ', workers)", QUADRATIC],
        f"f_change = cw.compare(linear, quadratic, {CUBIC})['f'].iloc[1]",
        "f_change = quadratic.fvalue",
    ),
    (
        "04-orthogonal",
        ["raw_cubic = cw.fit('log(wage + 1) ~ poly(exper, 3)', workers)"],
        "mean_slope_t = raw_cubic.t_test([0, 1, 2 * (m := workers.exper.mean()), 3 * m**2]).tvalue",
        "mean_slope_t = raw_cubic.tvalues.iloc[1]",
    ),
    (
        "06-splines",
        ["spline = cw.fit('accel ~ bspline(times, crash_knots, degree=1)', crash)"],
        "loo_errors = [cw.loo_error(spline), cw.loo_error(cw.fit('accel ~ poly(times, 8)', crash))]",
        "loo_errors = [cw.loo_error(spline), cw.loo_error(cw.fit('accel ~ poly(times, 7)', crash))]",
    ),
    (
        "07-interactions",
        ["own_curves = cw.fit('strength ~ (cement + I(cement**2)):has_slag', mixes)"],
        "shape_f = cw.block_test(own_curves, 'has_slag')['f']",
        "shape_f = own_curves.fvalue",
    ),
]


def outcomes(week, student, lines):
    truth = week.truth(student)
    marker, names = Marker(truth), dict(truth.data, cw=cw, np=np)
    for line in lines:
        exec(line, names)
        question = line.partition(" = ")[0]
        yield marker.judge(week.key.steps[question], capture(names[question])).diagnosis.outcome


@pytest.mark.parametrize(("name", "before", "right", "wrong"), CASES, ids=[case[2].split()[0] for case in CASES])
def test_another_right_route_follows_a_slip_and_a_wrong_one_does_not(name, before, right, wrong):
    week = Week(name, ROOT / "solutions" / name, "test-term")
    for student in "ab":
        first, *_, last = outcomes(week, student, [*before, right])
        assert (first, last) == ("wrong", "right")
        assert list(outcomes(week, student, [*before, wrong]))[-1] == "wrong"
