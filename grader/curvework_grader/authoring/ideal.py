"""A key's value as the answer that a student would hand in."""

from typing import Any

import numpy as np

from curvework.answers.form import Form
from curvework.answers.plain import Answer, Contour, ModelAnswer, NumbersAnswer, Panel, PlotAnswer, TextAnswer
from curvework.answers.targets import Between, rounding_allowance

from ..keys.expected import Drawing
from ..keys.numerics import Fit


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
