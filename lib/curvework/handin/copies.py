"""Which file to check, when a folder holds a corrected, renamed or blank copy of an assignment."""

import contextlib
from pathlib import Path

from IPython import get_ipython

from ..answers.reply import NotReady
from .cells import Cell, read_cells

OWN_PATH = ("__vsc_ipynb_file__", "__session__")  # what VS Code and JupyterLab tell a notebook's kernel


def meant(path: Path) -> Path:
    """A copy's instructions still give the original's name. From within the copy, that name means the copy."""
    shell = get_ipython()
    own = next((Path(shell.user_ns[name]) for name in OWN_PATH if shell and shell.user_ns.get(name)), None)
    if own is None:
        return path
    own = own if own.is_file() else Path(own.name)
    instructions = "".join(cell.source for cell in _cells_of(own) if cell.role == "text")
    return own if instructions and (not path.name or f'check_notebook("{path}")' in instructions) else path


def other_copies(path: Path, cells: list[Cell]) -> list[str]:
    questions = {cell.question for cell in cells if cell.role == "test"}
    others = (each for each in sorted(path.parent.glob("*.ipynb")) if each.name != path.name)
    return [each.name for each in others if questions & {cell.question for cell in _cells_of(each)}]


def _cells_of(path: Path) -> list[Cell]:
    with contextlib.suppress(NotReady, OSError):
        return read_cells(path)
    return []
