"""In a second run: put a model answer in place of the student's, and finish the cell that their slip cut short."""

import ast
import copy
import re
import traceback
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from .complaints import CELL_FILE
from .job import missing_name

STATEMENT_START = re.compile(r"(?m)^(?=[A-Za-z_])(?!(?:else|elif|except|finally)\b)")
CHANGEABLE = (list, dict, np.ndarray, pd.Series, pd.DataFrame)


class Mender:
    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._left_over: list[str] = []

    def cut_short(self, code: str, error: BaseException) -> None:
        """Keep a cell's statements from the one that failed."""
        frames = traceback.walk_tb(error.__traceback__)
        failed_at = next((line for frame, line in frames if frame.f_code.co_filename.startswith(CELL_FILE)), 0)
        self._left_over += _statements(code, failed_at)

    def mend(self, name: str, model_code: str, prefer_own: bool) -> None:
        """The model's code has variables and data of its own, so the student's code sees its answer alone."""
        left_over, self._left_over = self._left_over, []
        respell = name not in self._names  # only a slip that left its own question with no answer has been paid for
        if prefer_own:
            left_over = [statement for statement in left_over if not self._runs(statement, respell)]
            if name in self._names:
                return
        apart: dict[str, Any] = {"__name__": "__main__"}
        exec(model_code, apart)
        answer = apart[name]
        for statement in left_over:
            self._names[name] = copy.deepcopy(answer) if isinstance(answer, CHANGEABLE) else answer
            self._runs(statement, respell)
        self._names[name] = answer

    def _runs(self, statement: str, respell: bool) -> bool:
        """A misspelling in a helper, such as a new column, would otherwise stop every cell that uses the helper."""
        try:
            exec(statement, self._names)
        except (Exception, SystemExit) as error:
            typed = missing_name(type(error).__name__, str(error)) if respell else None
            near = typed and get_close_matches(typed, sorted(set(self._known(error)) - {typed}), n=1, cutoff=0.65)
            if not (typed and near):
                return False
            if isinstance(error, NameError) and near[0] in self._names:  # it may be inside a function
                self._names[typed] = self._names[near[0]]
            return self._runs(re.sub(rf"\b{typed}\b", near[0], statement), respell=False)
        return True

    def _known(self, error: BaseException) -> Iterator[str]:
        if isinstance(error, AttributeError):
            yield from dir(error.obj)
            return
        for name, value in self._names.items():
            yield name
            if isinstance(value, pd.DataFrame):
                yield from (column for column in value.columns if str(column).isidentifier())


def _statements(code: str, from_line: int) -> list[str]:
    try:
        return [ast.unparse(each) for each in ast.parse(code).body if (each.end_lineno or 0) >= from_line]
    except SyntaxError:  # none of it ran, and most of it may be sound
        return STATEMENT_START.split(code)
