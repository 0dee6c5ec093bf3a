"""Save one submission's result, its executed notebook and its feedback, together or not at all."""

import shutil
from collections.abc import Mapping

from ..assignments import Assignment
from ..files import write_folder
from ..marking.executed import Executed
from ..marking.verdict import Result
from ..records.book import Book
from ..records.save import save_result
from ..records.standing import Grounds, Standing
from ..reports.autograded import autograded_notebook
from ..reports.feedback import feedback_page
from ..reports.markup import rationed
from ..submissions.files import SECRET, TIMESTAMP
from .entry import Entry

MOST_COPIED_BYTES = 1_000_000  # formgrader shows a notebook's pictures from autograded/; large data stay out


def deliver(
    assignment: Assignment, book: Book, entry: Entry, result: Result, grounds: Grounds, notebooks: list[Executed]
) -> None:
    """The gradebook is committed last, so a run that is killed before then does this student again."""
    result = result.model_copy(update={"submission_digest": entry.digest})
    with book.transaction() as connection:
        standing = save_result(connection, book, entry.student, result, grounds)
        _write_files(assignment, standing, result, notebooks, entry.files)


@rationed()
def _write_files(
    assignment: Assignment, standing: Standing, result: Result, notebooks: list[Executed], files: Mapping[str, bytes]
) -> None:
    feedback, autograded = (
        assignment.course.path(s, assignment.name, standing.student) for s in ("feedback", "autograded")
    )
    if not notebooks:
        shutil.rmtree(autograded, ignore_errors=True)
    # nbgrader reads the time back, and would misread the student's own spelling of it.
    stamp = {TIMESTAMP: f"{standing.handed_in:%Y-%m-%d %H:%M:%S.%f} UTC".encode()} if standing.handed_in else {}
    stamp |= {SECRET: files[SECRET]} if SECRET in files else {}
    ran = {each.notebook.template: each for each in notebooks}
    if standing.status == "held":
        shutil.rmtree(feedback, ignore_errors=True)
    else:
        pages = {f"{t.name}.html": feedback_page(assignment, t, ran.get(t), standing) for t in assignment.templates}
        sealed = {name: (page + standing.seal).encode(errors="replace") for name, page in pages.items()}
        write_folder(feedback, sealed | stamp)
    if notebooks:
        executed = {
            f"{t.name}.ipynb": autograded_notebook(each, result.verdicts, assignment.limits) for t, each in ran.items()
        }
        beside = {n: data for n, data in assignment.files_with(dict(files)).items() if len(data) <= MOST_COPIED_BYTES}
        beside = {name: data for name, data in beside.items() if ".ipynb" not in name and name != TIMESTAMP}
        write_folder(autograded, beside | executed | stamp)
