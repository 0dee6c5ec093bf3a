"""What students already have. Once a week is out, its data and its question ids must not change."""

import json
from pathlib import Path
from typing import Any

from ..errors import CourseError
from ..files import digest, write_atomically
from .week import Week

RELEASED_FILE = Path("course", "released.json")
PROBES = ("probe-1", "probe-2", "probe-3")


def released_weeks(folder: Path) -> dict[str, Any]:
    path = folder / RELEASED_FILE
    try:
        return dict(json.loads(path.read_bytes())["weeks"]) if path.is_file() else {}
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged. Restore it from version control or a backup.") from error


def remember_release(folder: Path, week: Week) -> None:
    weeks = {week.name: _promises(week)} | released_weeks(folder)
    write_atomically(folder / RELEASED_FILE, json.dumps({"format": 1, "weeks": weeks}, indent=1, sort_keys=True) + "\n")


def check_unchanged(folder: Path, week: Week) -> None:
    if (promised := released_weeks(folder).get(week.name)) is None:
        return
    now = _promises(week)
    undo = f"Undo the change or, if no student has the week yet, remove it from {RELEASED_FILE}."
    if changed := sorted(set(promised["questions"]) ^ set(now["questions"])):
        raise CourseError(f"{week.name} is released, and its questions have changed: {', '.join(changed)}. {undo}")
    if changed := sorted(name for name, was in promised["data"].items() if now["data"].get(name) != was):
        raise CourseError(
            f"{week.name} is released, and students' data would change: {', '.join(changed)}. They come from "
            f"term_seed, data/ and {week.data_cell.path}, line {week.data_cell.line}. {undo}"
        )
    if promised["notebook"] != now["notebook"]:
        raise CourseError(f"{week.name} is released as {promised['notebook']}.ipynb, and has been renamed. {undo}")


def _promises(week: Week) -> dict[str, Any]:
    files = {name: digest(content.replace(b"\r\n", b"\n")) for name, content in week.files.items()}
    questions = sorted(cell.question for cell in week.assignment if cell.question)
    return {"notebook": week.assignment_path.stem, "questions": questions, "data": week.table_digests(PROBES) | files}
