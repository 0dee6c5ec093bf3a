"""Before handing in: run the saved notebook afresh, and say what is unanswered, crashes or has the wrong form."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from .answers.form import NotReady

CELL_SECONDS = 60
CHECKING = "CURVEWORK_CHECKING"  # set in the fresh kernel, where the notebook will reach its own check
WRITTEN_STUB = "YOUR ANSWER HERE"
UNKNOWN_NAME = "Check its spelling, and that a cell above this one sets it. If it is meant as text, put it in quotes."
FORM_CHECK = re.compile(r"""cw\.check_form\(["'](\w+)""")
SHOW_ID = "print(__import__('curvework.drawing').drawing.canonical_id(globals().get('student_id')))"


@dataclass(frozen=True)
class Problem:
    kind: Literal["No id", "Unanswered", "Crashes", "Wrong form"]
    message: str


@dataclass(frozen=True, repr=False)
class Checked:
    name: str
    saved: datetime
    student_id: str
    problems: list[Problem]

    @property
    def ready(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        return re.sub(r"(?m)^(- )?\*\*(.+?)\*\*", r"\1\2", self._repr_markdown_())

    def _repr_markdown_(self) -> str:
        whose = f", with the student id `{self.student_id}`" if self.student_id else ""
        ran = f"Checked `{self.name}` as it was saved at {self.saved:%H:%M on %d %B}{whose}."
        if self.ready:
            return f"**Ready to hand in.** {ran}\n\nEvery answer has the right form. Marking decides if it is right."
        listed = "\n".join(f"- **{problem.kind}:** {problem.message}" for problem in self.problems)
        unsaved = "Changes that you have not saved were not checked."
        return f"**Not ready yet.** {ran}\n\n{listed}\n\n{unsaved} Mend these from the top, save, and check again."


def check_notebook(path: str | Path, cell_seconds: int = CELL_SECONDS) -> Checked | None:
    """Run the saved assignment from the top in a new kernel, and list what needs mending. The file is not changed.

    It does nothing, and returns None, while the notebook is being graded or checked.
    """
    if os.environ.get("NBGRADER_EXECUTION") or os.environ.get(CHECKING):
        return None
    path = Path(path).expanduser()
    cells = _read(path)
    saved = datetime.fromtimestamp(path.stat().st_mtime)
    data = next((cell for cell in cells if cell.marks("curvework").get("data")), None)
    asks_id = _Cell("code", SHOW_ID, {}, "The data cell")
    after_data = cells.index(data) + 1 if data else len(cells)
    stopped = _run([*cells[:after_data], asks_id, *cells[after_data:]], path.absolute().parent, cell_seconds)
    problems = [*_problems(cells), *stopped]
    if asks_id.ran and not asks_id.error and not asks_id.printed:
        # With no data every answer fails, and listing them all would hide the cause.
        blank = Problem("No id", 'Type your student id near the top, in quotes, as in `student_id = "ab123"`.')
        problems = [blank, *_problems([cell for cell in cells if cell.kind != "code"])]
    return Checked(path.name, saved, asks_id.printed, problems)


@dataclass(eq=False)
class _Cell:
    kind: str
    source: str
    metadata: dict[str, Any]
    place: str
    ran: bool = False
    printed: str = ""
    error: tuple[str, str] | None = None  # the exception's name and message

    def marks(self, owner: str) -> dict[str, Any]:
        return self.metadata.get(owner) or {}

    @property
    def checks(self) -> str | None:
        found = FORM_CHECK.match(self.source) if self.kind == "code" else None
        return found[1] if found else None


def _read(path: Path) -> list[_Cell]:
    if not path.is_file():
        here = ", ".join(f'"{each.name}"' for each in sorted(path.parent.glob("*.ipynb"))) or "none"
        raise NotReady(f'There is no notebook called "{path}". The notebooks in that folder: {here}.')
    cells, section, number = [], "", 0
    try:
        for cell in json.loads(path.read_bytes())["cells"]:
            kind, source = cell["cell_type"], "".join(cell["source"])
            if kind == "markdown" and (headings := re.findall(r"(?m)^#+ +(.+)$", source)):
                section = f', under "{headings[-1]}",'
            number += kind == "code"
            cells.append(_Cell(kind, source, dict(cell.get("metadata", {})), f"Code cell {number}{section}"))
    except (ValueError, KeyError, TypeError) as error:
        raise NotReady(f"{path.name} cannot be read as a notebook. Open it in JupyterLab and save it.") from error
    if not any(cell.checks or cell.marks("nbgrader") for cell in cells):
        raise NotReady(f"{path.name} has no marked questions. Give the name of the assignment's notebook.")
    return cells


def _run(cells: list[_Cell], folder: Path, cell_seconds: int) -> list[Problem]:
    """Fills in what each code cell did. Returns the problem that cut the run short, if one did."""
    # Imported here, since the grader loads every name in the library and never needs these.
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellTimeoutError, DeadKernelError
    from nbformat.v4 import new_code_cell, new_notebook

    code = [cell for cell in cells if cell.kind == "code" and cell.source.strip()]
    notebook = new_notebook(cells=[new_code_cell(cell.source) for cell in code])

    def record(cell: Any, cell_index: int, execute_reply: Any) -> None:
        reply, own = execute_reply["content"], code[cell_index]
        own.ran, own.printed = True, "".join(output.get("text", "") for output in cell.outputs).strip()
        own.error = (reply.get("ename", "Error"), reply.get("evalue", "")) if reply["status"] != "ok" else None

    # With no folders to search, the only kernel is this Python's own, which has the library.
    kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, kernel, allow_errors=True, timeout=cell_seconds, on_cell_executed=record, shutdown_kernel="immediate"
    )
    client.log.disabled, was_disabled = True, client.log.disabled
    try:
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        client.execute(cwd=str(folder), env=os.environ | {CHECKING: "1"}, cleanup_kc=True, **silent)
    except (CellTimeoutError, DeadKernelError) as error:
        slow = f"was still running after {cell_seconds} seconds. Look for a loop that never ends"
        cause = slow if isinstance(error, CellTimeoutError) else "ended Python, or the cell before it did"
        place = next((cell for cell in code if not cell.ran), code[-1]).place
        return [Problem("Crashes", f"{place} {cause}. The code after it was not checked.")]
    finally:
        client.log.disabled = was_disabled
    return []


def _problems(cells: list[_Cell]) -> Iterator[Problem]:
    crashed = set()
    for cell in cells:
        question = cell.marks("curvework").get("question")
        if cell.kind != "code":
            if cell.marks("nbgrader").get("solution") and cell.source.strip() in ("", WRITTEN_STUB):
                name = question or cell.marks("nbgrader").get("grade_id")
                yield Problem("Unanswered", f"`{name}` is a written answer. Double-click its cell to write it.")
        elif cell.error and cell.checks and cell.error[0] == NotReady.__name__:
            if "has no value yet" not in cell.error[1]:
                yield Problem("Wrong form", cell.error[1])
            elif cell.checks not in crashed:
                yield Problem("Unanswered", cell.error[1])
        elif cell.error:
            crashed.add(question)
            place = f"The cell for `{question}`" if question and not cell.checks else cell.place
            detail = " ".join(": ".join(filter(None, cell.error)).replace("`", "").split())[:300]
            remedy = f" {UNKNOWN_NAME}" if cell.error[0] == NameError.__name__ else ""
            yield Problem("Crashes", f"{place} stopped with `{detail.removesuffix('.')}`.{remedy}")
