"""A handed-in file, reduced to its cells. Whatever else it says about itself is ignored."""

import codecs
import contextlib
import json
import re
from dataclasses import dataclass
from typing import Any

import nbformat
from nbgrader.utils import compute_checksum

from ..errors import Hold

MOST_CELLS = 2_000
MOST_SOURCE_CHARACTERS = 2_000_000
OTHER_FORMATS = {b"%PDF": "a PDF", b"<": "a web page", b"PK\x03\x04": "a zip or a Word file"}


@dataclass(frozen=True)
class HandedCell:
    cell_type: str
    source: str
    id: str | None = None
    grade_id: str | None = None
    ran_cleanly: bool = False  # in the student's own kernel, as its saved output shows
    attachments: Any = None
    metadata: Any = None

    @property
    def as_issued(self) -> bool:
        """Whether it still has the text that nbgrader released, in this release or an earlier one."""
        with contextlib.suppress(AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError):
            cell = nbformat.from_dict({"source": self.source, "cell_type": self.cell_type, "metadata": self.metadata})
            return bool(compute_checksum(cell) == cell.metadata.nbgrader.checksum)
        return False


def read_cells(name: str, content: bytes) -> list[HandedCell]:
    try:
        notebook = json.loads(content)
        if "worksheets" in notebook and "cells" not in notebook:
            notebook = nbformat.convert(nbformat.reader.reads(json.dumps(notebook)), 4)
        if len(notebook["cells"]) > MOST_CELLS:
            raise Hold(f"{name} has more than {MOST_CELLS:,} cells. Ask the student for a shorter notebook.")
        cells = [_cell(cell) for cell in notebook["cells"]]
    except Hold:
        raise
    except Exception as error:  # any bytes may be handed in, and nbformat raises many kinds of error
        raise Hold(f"{name} cannot be read: {_cause(content, error)}. Ask the student to hand it in again.") from error
    if sum(len(cell.source) for cell in cells) > MOST_SOURCE_CHARACTERS:
        raise Hold(f"{name} has more than {MOST_SOURCE_CHARACTERS:,} characters of code and text. Ask for less.")
    return cells


def _cause(content: bytes, error: Exception) -> str:
    start = content[:200].removeprefix(codecs.BOM_UTF8).lstrip()
    if not content.strip():
        return "it is empty"
    if re.search(rb"(?m)^<{7} ", content):
        return "it has an unresolved merge conflict"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if kind := next((kind for sign, kind in OTHER_FORMATS.items() if start.startswith(sign)), None):
        return f"it is {kind}, not a Jupyter notebook"
    if isinstance(error, json.JSONDecodeError) and error.doc.lstrip().startswith("{"):
        return f"it is cut short or damaged at line {error.lineno}"
    if isinstance(error, json.JSONDecodeError) and '"cell_type"' in error.doc:
        return "other text comes before the notebook's opening brace"
    if isinstance(error, UnicodeDecodeError) and start.startswith(b"{"):
        return "it is cut short, or was not saved as UTF-8"
    return "it is not a Jupyter notebook"


def _cell(cell: dict[str, Any]) -> HandedCell:
    text = "".join(cell.get("source") or "")
    outputs = cell.get("outputs")
    failed = isinstance(outputs, list) and any(_within(output, "output_type") == "error" for output in outputs)
    return HandedCell(
        cell_type=cell.get("cell_type") if cell.get("cell_type") in ("code", "raw") else "markdown",  # type: ignore[arg-type]
        source=re.sub(r"\r\n?", "\n", text).encode(errors="replace").decode(),
        id=_within(cell, "id"),
        grade_id=_within(cell, "metadata", "nbgrader", "grade_id"),
        ran_cleanly=bool(cell.get("execution_count")) and not failed,
        attachments=cell.get("attachments"),
        metadata=cell.get("metadata"),
    )


def _within(value: Any, *keys: str) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else None
