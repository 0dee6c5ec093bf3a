"""What stock nbgrader calls in one of our courses. It marks with the same code, but in place and unconfined."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .course.database import url_of
from .course.settings import RECORDS_FOLDER, SETTINGS_FILE, load_settings

if TYPE_CHECKING:
    from .marking.follow import Marker


def configure_nbgrader(config: Any, folder: Path) -> None:
    """Point nbgrader at the course in `folder`. nbgrader_config.py calls this."""
    folder = folder.resolve()
    settings = load_settings(folder)
    records = folder / RECORDS_FOLDER
    records.mkdir(parents=True, exist_ok=True)
    config.CourseDirectory.root = str(records)
    config.CourseDirectory.db_url = url_of(records / "gradebook.db")
    config.CourseDirectory.course_id = settings.course_id
    config.ClearSolutions.code_stub = {"python": ""}
    config.ExecutePreprocessor.timeout = settings.limits.cell_seconds
    config.AssignLatePenalties.plugin_class = "curvework_grader.records.late_plugin.CoursePolicy"
    config.CoursePolicy.course_folder = str(folder)
    # Never nbgrader's default, which is a folder that every user of the machine can write to.
    config.Exchange.root = str(settings.exchange_from(folder) or records / "exchange")


def mark_here(week: str, question: str) -> float | None:
    """The hidden line of a test cell. It raises for no credit, and nbgrader reads a number as partial credit."""
    from IPython import get_ipython

    from curvework.answers.capture import capture
    from curvework.answers.reply import NotReady

    from .keys.declare import CodeQuestion

    shell: Any = get_ipython()
    marker = _marker(week, Path(shell.starting_dir), shell.user_ns.get("student_id"))
    asked = marker.truth.key.steps[question]
    assert isinstance(asked, CodeQuestion)
    found = marker.judge(asked, capture(shell.user_ns.get(question), asked.form)).diagnosis
    if found.outcome == "right":
        return None
    if points := asked.points_for(found.credit):
        print(found.message)
        return points
    raise NotReady(found.message)


@functools.cache
def _marker(week: str, start: Path, student_id: str) -> "Marker":
    from .keys.load import DataCell, Truth, load_key
    from .marking.follow import Marker
    from .submissions.notebook import saved_cells

    course = next(folder for folder in (start, *start.parents) if (folder / SETTINGS_FILE).is_file())
    source = next((course / RECORDS_FOLDER / "source" / week).glob("*.ipynb"))
    cells = saved_cells(source.name, source.read_bytes())
    code = next(cell.source for cell in cells if cell.metadata.get("curvework", {}).get("data"))
    return Marker(Truth(load_key(course / "solutions" / week / "key.py"), DataCell(code, source, 1).run(student_id)))
