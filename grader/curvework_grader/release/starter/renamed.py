"""Find a notebook that the student has renamed or moved, by the ids of its cells."""

import json
import os
from pathlib import Path

LEAST_SHARED = 0.6  # of the released cells. A lesson and its assignment share only a few ids


def renamed_copy(original: Path, work: Path) -> Path | None:
    week, ids = _identity(original)
    if not ids:
        return None
    for folder, below, files in os.walk(work):
        below[:] = sorted(name for name in below if not name.startswith(".") and name != "originals")
        for path in (Path(folder, name) for name in sorted(files) if name.endswith(".ipynb")):
            its_week, its_ids = _identity(path)
            if its_week == week and len(ids & its_ids) >= LEAST_SHARED * len(ids):
                return path
    return None


def _identity(path: Path) -> tuple[object, set[str]]:
    try:
        notebook = json.loads(path.read_bytes())
        return notebook["metadata"]["curvework"]["week"], {cell["id"] for cell in notebook["cells"] if "id" in cell}
    except (OSError, ValueError, KeyError, TypeError):
        return None, set()  # it is not one of the course's notebooks
