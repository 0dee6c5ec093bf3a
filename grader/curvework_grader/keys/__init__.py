"""All that a week's key.py needs. docs/authors-reference.md describes each name."""

from curvework.answers.kind import Mistake
from curvework.answers.numerics import Estimate, Fit, FTest, f_test, hinge, ols, orthogonal, powers
from curvework.answers.registry import KINDS

from . import usual
from .declare import Criterion, assume, practice, question, shared, written

# Number, Model and the rest come from the file of their kind, so that a new kind needs no line here.
_OF_KINDS = {each.__name__: each for kind in KINDS for each in kind.for_keys}
globals().update(_OF_KINDS)

__all__ = [
    "Criterion", "Estimate", "FTest", "Fit", "Mistake", "assume", "f_test", "hinge", "ols", "orthogonal", "powers",
    "practice", "question", "shared", "usual", "written",
]  # fmt: skip
__all__ += _OF_KINDS
