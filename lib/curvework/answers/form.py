"""The check under each answer of an assignment. It says whether the form is right, and never whether the value is."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from IPython import get_ipython
from IPython.display import display

from ..data.draws import canonical_id
from .capture import capture
from .plain import Absent
from .registry import form_class
from .reply import NotReady
from .saved import SavedAnswer


def how_to_answer(name: str, variables: Iterable[str]) -> str:
    """The next step when `name` has no value, which may only be a slip in its spelling."""
    # A name that is much longer or shorter, such as `additive` for `additive_f`, is another question's.
    others = {other.casefold(): other for other in variables if other != name and abs(len(other) - len(name)) <= 1}
    if close := get_close_matches(name.casefold(), others, n=1, cutoff=0.75):
        return f"If you stored it as `{others[close[0]]}`, correct that name and run its cell again."
    return f"Write `{name} = ` and your answer in its cell, and run that cell."


def check_form(name: str, kind: str, **details: Any) -> None:
    """Check that the notebook's variable `name` has the form that its question asks for, and save a copy of it."""
    form = form_class(kind).model_validate(details)
    variables = sys._getframe(1).f_globals
    answer = capture(variables.get(name), form)
    problem = form.problem(name, answer)
    said = "" if problem else f"`{name}` has the right form. Whether it is right is decided when you hand in."
    if shell := get_ipython():
        history = shell.history_manager.input_hist_raw[1:]
        saved = SavedAnswer.of(answer, form, canonical_id(variables.get("student_id")), history)
        display({"text/plain": said} | saved.as_output(name), raw=True)
    elif said:
        print(said)
    if problem:
        raise NotReady(f"{problem} {how_to_answer(name, variables)}" if isinstance(answer, Absent) else problem)
