"""Before handing in: run the saved notebook afresh, and say what is unanswered, crashes or has the wrong form."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from ..answers.kind import NO_VALUE
from ..answers.reply import NotReady, Reply
from .rerun import RERUNNING, SavedCell, read_cells, run_cells

CELL_SECONDS = 60
WRITTEN_STUB = "YOUR ANSWER HERE"
UNKNOWN_NAME = "Check its spelling, and that a cell above this one sets it. If it is meant as text, put it in quotes."
SHOW_ID = "print(__import__('curvework.data.draws').data.draws.canonical_id(globals().get('student_id')))"


@dataclass(frozen=True)
class Problem:
    kind: Literal["No id", "Unanswered", "Crashes", "Wrong form"]
    message: str


@dataclass(frozen=True, repr=False)
class Checked(Reply):
    name: str
    saved: datetime
    student_id: str
    problems: list[Problem]

    @property
    def ready(self) -> bool:
        return not self.problems

    def _repr_markdown_(self) -> str:
        whose = f", with the student id `{self.student_id}`" if self.student_id else ""
        ran = f"Checked `{self.name}` as it was saved at {self.saved:%H:%M on %d %B}{whose}."
        if self.ready:
            return f"**Ready to hand in.** {ran}\n\nEvery answer has the right form. Marking decides if it is right."
        listed = "\n".join(f"- **{problem.kind}:** {problem.message}" for problem in self.problems)
        unsaved = "**Did you save?** Changes that you have not saved were not checked."
        return f"**Not ready yet.** {ran}\n\n{unsaved}\n\n{listed}\n\nMend these from the top, save, and check again."


def check_notebook(path: str | Path = "", cell_seconds: int = CELL_SECONDS) -> Checked | None:
    """Run the saved assignment from the top in a new kernel, and list what needs mending. The file is not changed.

    It does nothing, and returns None, while the notebook is being graded or checked.
    """
    if os.environ.get("NBGRADER_EXECUTION") or os.environ.get(RERUNNING):
        return None
    path = Path(path).expanduser()
    cells = read_cells(path)
    saved = datetime.fromtimestamp(path.stat().st_mtime)
    data = next((cell for cell in cells if cell.marks("curvework").get("data")), None)
    asks_id = SavedCell("code", SHOW_ID, {}, "The data cell")
    after_data = cells.index(data) + 1 if data else len(cells)
    stopped = run_cells([*cells[:after_data], asks_id, *cells[after_data:]], path.absolute().parent, cell_seconds)
    problems = [*_problems(cells), *([Problem("Crashes", stopped)] if stopped else [])]
    if asks_id.ran and not asks_id.error and not asks_id.printed:
        # With no data every answer fails, and listing them all would hide the cause.
        blank = Problem("No id", 'Type your student id near the top, in quotes, as in `student_id = "ab123"`.')
        problems = [blank, *_problems([cell for cell in cells if cell.kind != "code"])]
    return Checked(path.name, saved, asks_id.printed, problems).show()


def _problems(cells: list[SavedCell]) -> Iterator[Problem]:
    crashed = set()
    for cell in cells:
        question = cell.marks("curvework").get("question")
        if cell.kind != "code":
            if cell.marks("nbgrader").get("solution") and cell.source.strip() in ("", WRITTEN_STUB):
                name = question or cell.marks("nbgrader").get("grade_id")
                yield Problem("Unanswered", f"`{name}` is a written answer. Double-click its cell to write it.")
        elif cell.error and cell.checks and cell.error[0] == NotReady.__name__:
            if NO_VALUE not in cell.error[1]:
                yield Problem("Wrong form", cell.error[1])
            elif cell.checks not in crashed:
                yield Problem("Unanswered", cell.error[1])
        elif cell.error:
            crashed.add(question)
            place = f"The cell for `{question}`" if question and not cell.checks else cell.place
            detail = " ".join(": ".join(filter(None, cell.error)).replace("`", "").split())[:300]
            remedy = f" {UNKNOWN_NAME}" if cell.error[0] == NameError.__name__ else ""
            yield Problem("Crashes", f"{place} stopped with `{detail.removesuffix('.')}`.{remedy}")
