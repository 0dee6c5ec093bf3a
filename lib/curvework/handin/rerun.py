"""Read a saved notebook, and run it from the top in a new kernel."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..answers.reply import NotReady

RERUNNING = "CURVEWORK_CHECKING"  # set in the new kernel, where the notebook will reach its own check
FORM_CHECK = re.compile(r"""cw\.check_form\(["'](\w+)""")


@dataclass(eq=False)
class SavedCell:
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


def read_cells(path: Path) -> list[SavedCell]:
    if not path.is_file():
        here = ", ".join(f'"{each.name}"' for each in sorted(path.parent.glob("*.ipynb"))) or "none"
        missing = f'There is no notebook called "{path}". ' if path.name else ""
        raise NotReady(f"{missing}Give your assignment's whole name, in quotes. The notebooks in that folder: {here}.")
    cells, section, number = [], "", 0
    try:
        for cell in json.loads(path.read_bytes())["cells"]:
            kind, source = cell["cell_type"], "".join(cell["source"])
            if kind == "markdown" and (headings := re.findall(r"(?m)^#+ +(.+)$", source)):
                section = f', under "{headings[-1]}",'
            number += kind == "code"
            cells.append(SavedCell(kind, source, dict(cell.get("metadata", {})), f"Code cell {number}{section}"))
    except (ValueError, KeyError, TypeError) as error:
        raise NotReady(f"{path.name} cannot be read as a notebook. Open it in JupyterLab and save it.") from error
    if not any(cell.checks or cell.marks("nbgrader") for cell in cells):
        raise NotReady(f"{path.name} has no marked questions. Give the name of the assignment's notebook.")
    return cells


def run_cells(cells: list[SavedCell], folder: Path, cell_seconds: int) -> str | None:
    """Fills in what each code cell did. Says what cut the run short, if anything did."""
    # Imported here, since the grader loads every name in the library and never needs these.
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient.exceptions import CellTimeoutError, DeadKernelError
    from nbformat.v4 import new_code_cell, new_notebook

    from .kernel_client import KernelClient

    code = [cell for cell in cells if cell.kind == "code" and cell.source.strip()]
    notebook = new_notebook(cells=[new_code_cell(cell.source) for cell in code])

    def record(cell: Any, cell_index: int, execute_reply: Any) -> None:
        reply, own = execute_reply["content"], code[cell_index]
        own.ran, own.printed = True, "".join(output.get("text", "") for output in cell.outputs).strip()
        own.error = (reply.get("ename", "Error"), reply.get("evalue", "")) if reply["status"] != "ok" else None

    # With no folders to search, the only kernel is this Python's own, which has the library.
    kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = KernelClient(
        notebook, kernel, allow_errors=True, timeout=cell_seconds, on_cell_executed=record, shutdown_kernel="immediate"
    )
    client.log.disabled, was_disabled = True, client.log.disabled
    try:
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        client.execute(cwd=str(folder), env=os.environ | {RERUNNING: "1"}, cleanup_kc=True, **silent)
    except (CellTimeoutError, DeadKernelError) as error:
        slow = f"was still running after {cell_seconds} seconds. Look for a loop that never ends"
        cause = slow if isinstance(error, CellTimeoutError) else "ended Python, or the cell before it did"
        place = next((cell for cell in code if not cell.ran), code[-1]).place
        return f"{place} {cause}. The code after it was not checked."
    finally:
        client.log.disabled = was_disabled
    return None
