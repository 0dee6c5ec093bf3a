"""Check that no student gets unlucky data: try the key on many ids."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from curvework.answers.diagnosis import diagnose
from curvework.answers.form import Form
from curvework.answers.plain import Answer, Contour, ModelAnswer, NumbersAnswer, Panel, PlotAnswer, TextAnswer
from curvework.answers.targets import Between, rounding_allowance

from ..keys.expected import Drawing
from ..keys.load import KeyFault
from ..keys.numerics import Fit
from ..source.week import Week

Slip = tuple[str, str]  # a question, and one of its mistakes


@dataclass
class Luck:
    ids: int
    told_apart: Counter[Slip] = field(default_factory=Counter)  # from the right answer
    named: dict[Slip, list[str]] = field(default_factory=dict)  # the ids for which it gets its own name
    faults: dict[str, str] = field(default_factory=dict)

    def problems(self, week: Week, least_share: float) -> list[str]:
        found = list(self.faults.values())
        for (question, mistake), ids in self.named.items():
            where = f"{week.key.where(week.key.steps[question])}: the mistake {mistake}"
            if (share := self.told_apart[question, mistake] / self.ids) < least_share:
                found.append(f"{where} can be told from the right answer for only {share:.0%} of students.")
            elif (share := len(ids) / self.ids) < least_share - 0.1:
                found.append(f"{where} is told from the other mistakes for only {share:.0%} of students.")
        return found


def try_ids(week: Week, count: int) -> Luck:
    luck = Luck(count)
    for student_id in (f"trial-{number}" for number in range(count)):
        try:
            _try_one(week, student_id, luck)
        except KeyFault as fault:
            luck.faults.setdefault(str(fault).partition(": ")[0], f'{fault} (for the id "{student_id}")')
    return luck


def _try_one(week: Week, student_id: str, luck: Luck) -> None:
    truth = week.truth(student_id)
    for broken in truth.broken_assumptions():
        luck.faults.setdefault(
            broken.name, f'{week.key.where(broken)}: {broken.name} is false for the id "{student_id}".'
        )
    for written in week.key.written:
        truth[written.name]
    for question in week.key.questions:
        computed = truth[question.name]
        assert computed.expected and computed.expectation
        possible = {slip.name for slip in computed.expectation.slips}
        right = as_answer(computed.value, question.form)
        if (found := diagnose(question.name, right, question.form, [computed.expectation])).outcome != "right":
            luck.faults.setdefault(question.name, f"{week.key.where(question)}: its own value fails: {found.message}")
        for mistake in computed.expected.mistakes:
            named = luck.named.setdefault((question.name, mistake.name), [])
            if mistake.name in possible:
                answer = as_answer(mistake.value, question.form)
                found = diagnose(question.name, answer, question.form, [computed.expectation])
                luck.told_apart[question.name, mistake.name] += found.outcome == "wrong"
                if found.slip and found.slip.name == mistake.name:
                    named.append(student_id)


def as_answer(value: Any, form: Form) -> Answer:
    """What a student who had computed `value` would hand in, rounded as far as the question allows."""
    if isinstance(value, Fit):
        return ModelAnswer(
            response=value.y, fitted=value.fitted, design=value.design, terms=[""] * len(value.coefficients),
            coefficients=value.coefficients, covariance=value.covariance if value.df else 0 * value.unscaled,
            df_resid=value.df,
        )  # fmt: skip
    if isinstance(value, Drawing):
        panel = Panel(
            x_label=" ".join(("x", *form.x_words)),
            y_label=" ".join(("y", *form.y_words)),
            points=[np.column_stack(value.points)] if value.points else [],
            lines=[np.column_stack(curve) for curve in value.curves],
            contours=_contours(value),
        )
        return PlotAnswer(panels=[panel])
    if form.kind == "choice":
        return TextAnswer(text=value)
    values = np.ravel((value.low + value.high) / 2 if isinstance(value, Between) else value).astype(float)
    step = rounding_allowance(values, form) / 0.5001
    return NumbersAnswer(values=(values / step).round() * step)


def _contours(drawing: Drawing) -> list[Contour]:
    if drawing.contours is None:
        return []
    from contourpy import contour_generator

    x, y, heights = map(np.asarray, drawing.contours)
    generator = contour_generator(x, y, heights)
    levels = np.linspace(heights.min(), heights.max(), 8)[1:-1]
    return [Contour(levels=np.array([level]), vertices=np.vstack(generator.lines(level))) for level in levels]  # type: ignore[arg-type]
