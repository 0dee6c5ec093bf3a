"""course/released.json: what students have been given."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from ..errors import CourseError
from ..files import write_atomically

RELEASED_FILE = Path("course", "released.json")


def released_weeks(folder: Path) -> dict[str, Any]:
    path = folder / RELEASED_FILE
    try:
        return dict(json.loads(path.read_bytes())["weeks"]) if path.is_file() else {}
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged. Restore it from version control or a backup.") from error


def remember(folder: Path, week: str, facts: dict[str, Any]) -> None:
    """What went out first stands."""
    weeks = released_weeks(folder)
    if facts.keys() - weeks.get(week, {}).keys():
        weeks[week] = facts | weeks.get(week, {})
        text = json.dumps({"format": 1, "weeks": weeks}, indent=1, sort_keys=True)
        write_atomically(folder / RELEASED_FILE, text + "\n")


def remember_solution(folder: Path, week: str, when: datetime) -> None:
    remember(folder, week, {"solution": when.isoformat()})


def solution_out_since(folder: Path, week: str) -> datetime | None:
    written = released_weeks(folder).get(week, {}).get("solution")
    return datetime.fromisoformat(written) if written else None
