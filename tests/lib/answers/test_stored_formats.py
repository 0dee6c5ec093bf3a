"""The two JSON files here were written by the first release: a lesson's questions, and a run that answers them."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import curvework as cw
from curvework.answers.capture import capture
from curvework.answers.diagnosis import diagnose
from curvework.answers.kinds.plot import PlotForm
from curvework.answers.plain import PlotAnswer
from curvework.answers.plot_target import PlotTarget
from curvework.answers.practice import PracticeFile
from curvework_grader.keys import Drawing, Plot
from curvework_grader.keys.load import Answers
from curvework_grader.running.job import Run

PRACTICE = Path(__file__).with_name("first-practice.json")


def test_a_stored_run_is_judged_by_a_stored_practice_file():
    (outcomes,) = Run.model_validate_json(PRACTICE.with_name("first-run.json").read_bytes()).shown
    questions = PracticeFile.model_validate_json(PRACTICE.read_bytes()).questions.values()
    found = [diagnose("x", o.answer, q.form, [q.expectation]) for o, q in zip(outcomes, questions, strict=True)]
    assert [each.outcome for each in found] == [*["right"] * 5, "unanswered", "wrong-form"]


def test_a_stored_practice_file_names_a_mistake():
    swapped = cw.fit("x ~ y", pd.DataFrame({"x": [1, 2, 3, 5], "y": [2, 1, 4, 6]}))
    assert "Swapped." in repr(eval("practice.check('line')", {"practice": cw.Practice(PRACTICE), "line": swapped}))


def test_a_key_may_refine_how_a_plot_is_judged():
    class OnePanel(PlotTarget):
        def shortfall(self, answer: PlotAnswer):
            return super().shortfall(answer) or (None if len(answer.panels) == 1 else "Use one panel.")

    class Refined(Plot):
        def target(self, value):
            return OnePanel.model_construct(**dict(super().target(value)))

    answers = Answers(Refined(Drawing(([1, 2], [3, 4]))), PlotForm(), Path(__file__), 1, from_student=False)
    figure = Figure()
    for expected in ("right", "wrong"):
        figure.add_subplot(1, 2, len(figure.axes) + 1, xlabel="x", ylabel="y").scatter([1, 2], [3, 4])
        assert diagnose("x", capture(figure), PlotForm(), [answers]).outcome == expected
