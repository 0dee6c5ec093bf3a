"""Run a notebook for its page. The run is kept, so that an unchanged page keeps its bytes and costs nothing."""

from pathlib import Path

from nbformat import NotebookNode

from ..assignments import Assignment
from ..errors import CourseError, Hold
from ..files import digest, write_folder
from ..marking.executed import trouble
from ..running.job import Job, Outcome, Run, Step
from ..running.supervise import run_job

# The notebook's process cannot import the grader, so this goes to it as text.
DESCRIBE_FIGURES = Path(__file__).with_name("templates") / "describe_figures.py"


def run_for_page(
    assignment: Assignment, page: str, notebook: NotebookNode, files: dict[str, bytes], library: str, confined: bool
) -> dict[str, Outcome]:
    """Each code cell's outcome, by cell id. `library` names the version that runs it."""
    course = assignment.course
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    sources = [f"exec({DESCRIBE_FIGURES.read_text(encoding='utf-8')!r}, {{}})", *(cell.source for cell in cells)]
    kept = course.cache / "pages" / page / f"{digest(sources, files, library)}.json"
    if kept.is_file():
        run = Run.model_validate_json(kept.read_bytes())
    else:
        steps = tuple(Step("cell", source) for source in sources)
        try:
            run = run_job(Job((steps,), files, assignment.limits, confined, private_paths=course.private_paths()))
        except Hold as hold:
            raise CourseError(f"The page {page} could not be made, so nothing was released. {hold}") from hold
    outcomes = {cell.id: outcome for cell, outcome in zip(cells, run.shown[0][1:], strict=True)}
    for cell in cells:
        cause = trouble(outcomes[cell.id], assignment.limits)
        if cause and "raises-exception" not in cell.metadata.get("tags", []):
            raise CourseError(
                f"The page {page} could not be made: the cell that begins {cell.source.splitlines()[0]!r} {cause}. "
                f"Nothing was released. Mend it, and run `curvework build {assignment.name}`."
            )
    write_folder(kept.parent, {kept.name: run.model_dump_json().encode()})
    return outcomes
