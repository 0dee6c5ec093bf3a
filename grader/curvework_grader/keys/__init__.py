"""All that a week's key.py needs. docs/authors.md describes each name."""

from .declare import Criterion, assume, practice, question, shared, written
from .expected import Choice, Drawing, Mistake, Model, Number, Plot, between
from .numerics import Estimate, Fit, FTest, f_test, hinge, ols, orthogonal, powers

__all__ = [
    "Choice", "Criterion", "Drawing", "Estimate", "FTest", "Fit", "Mistake", "Model", "Number", "Plot",
    "assume", "between", "f_test", "hinge", "ols", "orthogonal", "powers", "practice", "question", "shared", "written",
]  # fmt: skip
