"""Turn whatever a student stored in a variable into plain data."""

import warnings

import numpy as np
from pydantic import ValidationError

from .kind import Form
from .plain import Absent, Answer, Unusable, type_in_words
from .registry import KINDS


def capture(value: object, form: Form | None = None) -> Answer:
    """Describe `value` without comparing it with anything, so an object that equals everything gains nothing."""
    if value is None or value is ...:
        return Absent()
    readers = [*([form.capture] if form else []), *(kind.form.recognise for kind in KINDS), _of_no_kind]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for read in readers:
            try:
                if answer := read(value):
                    return answer
            except ValidationError:
                return Unusable(description=f"{type_in_words(value)} with missing or infinite values")
            except ModuleNotFoundError:
                raise  # this machine's lack, which is no fault in the answer
            except Exception:  # the object is the student's, and may raise anything
                continue
    return Unusable(description=type_in_words(value))


def _of_no_kind(value: object) -> Answer | None:
    if isinstance(value, set):
        return Unusable(description="a set, which has no order: use `[ ]` in place of `{ }`")
    if hasattr(value, "pvalue"):
        return Unusable(description="a whole test: take the number that you need from it, such as its `.pvalue`")
    if callable(value):
        return Unusable(description="a function that has not been called: add `()`")
    return None
