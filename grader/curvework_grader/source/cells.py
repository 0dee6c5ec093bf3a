"""Read an author's MyST notebook, remembering where each cell stands in its file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jupytext

from ..errors import CourseError
from .slips import slips

# Text up to the next heading that is not inside a fence: each section gets a cell of its own.
_SECTION = re.compile(r"(?ms)(?:^```.*?^```|.)(?:^```.*?^```|(?!^#{2,6} ).)*")


@dataclass(frozen=True)
class SourceCell:
    cell_type: str
    source: str
    metadata: dict[str, Any]
    path: Path
    line: int

    @property
    def question(self) -> str | None:
        return self.metadata.get("question")

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.line}"

    def tagged(self, tag: str) -> bool:
        return tag in self.metadata.get("tags", [])


def read_source(path: Path) -> list[SourceCell]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        for line, slip in slips(text):
            raise CourseError(f"{path}, line {line}: {slip}")
        notebook = jupytext.myst.myst_to_notebook(text, add_source_map=True)
    except CourseError:
        raise
    except FileNotFoundError as error:
        raise CourseError(f"{path} is missing. docs/authors.md lists the files of a week.") from error
    except Exception as error:
        raise CourseError(f"{path} cannot be read: {' '.join(str(error).split())}. Mend it.") from error
    cells = []
    lines = text.split("\n")
    for cell, start in zip(notebook.cells, notebook.metadata["source_map"], strict=True):
        whole = cell.cell_type == "code" or cell.metadata
        for source in filter(None, map(str.strip, [cell.source] if whole else _SECTION.findall(cell.source))):
            opening = source.partition("\n")[0].strip()
            found = (number for number in range(max(start - 1, 0), len(lines)) if lines[number].strip() == opening)
            cells.append(SourceCell(cell.cell_type, source, dict(cell.metadata), path, next(found, start) + 1))
    return cells


def the_one_tagged(cells: list[SourceCell], tag: str, path: Path) -> SourceCell:
    found = [cell for cell in cells if cell.tagged(tag) and cell.cell_type == "code"]
    if len(found) != 1:
        raise CourseError(f"{path} has {len(found)} code cells tagged {tag}. It needs exactly one.")
    return found[0]
