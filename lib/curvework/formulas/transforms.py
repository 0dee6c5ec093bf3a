"""Bases that learn from the fitted rows, so that a prediction uses the same columns."""

import traceback
from types import FrameType
from typing import Any

from patsy.eval import EvalFactor, VarLookupDict


class Learner:
    """One call of a stateful transform, such as `center`. It learns from the first rows that it is given."""

    def __init__(self, transform: Any) -> None:
        self.transform, self.has_learnt = transform, False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not self.has_learnt:
            self.transform.memorize_chunk(*args, **kwargs)
            self.transform.memorize_finish()
            self.has_learnt = True
        return self.transform.transform(*args, **kwargs)


def learner_for(transform: type, caller: FrameType) -> Learner:
    """A new one, unless the caller is a formula that has made this call before.

    patsy remembers `poly(x, 2)` by itself, but takes `cw.poly(x, 2)` for an ordinary function.
    """
    learner = Learner(transform())
    if isinstance(caller.f_locals, VarLookupDict):
        for frame, _ in traceback.walk_stack(caller):
            if frame.f_code is EvalFactor._eval.__code__:
                return frame.f_locals["memorize_state"].setdefault((caller.f_code, caller.f_lasti), learner)
    return learner
