"""The one gate for all that goes out. A mark passes only if it still follows from the facts; otherwise it is held."""

import contextlib
import json
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..assignments.basis import basis_of
from ..course.dates import naive_utc, parse_moment
from ..errors import Hold
from ..files import digest
from ..marking.identity import Identities
from ..submissions.files import disk_state, read_files, work_digest
from .arrival import attempt_that_counts, inbound, read_stamp, stamp_in
from .book import Book
from .packages import forget_installed
from .receipts import in_use
from .standing import Standing

GONE = "Its folder is no longer in submitted/. Put it back, or take its mark out with `curvework withdraw`."
REVISED = "The key, notebook, data or settings have changed since it was graded"


def final_standings(book: Book) -> dict[str, Standing]:
    """Everyone's, in order of id."""
    standings = book.standings()
    book.deadlines.check()
    if all(each.status == "missing" for each in standings.values()) and not book.course.inbound:
        return standings
    return Gate(book).apply(standings)


class Gate:
    def __init__(self, book: Book, basis: str | None = None) -> None:
        forget_installed()
        self._book, self._course, self._week = book, book.course, book.assignment
        self._basis = basis or basis_of(book.course, book.assignment)

    def apply(self, standings: dict[str, Standing]) -> dict[str, Standing]:
        identities = Identities(self._book.deadlines.people.aliases())
        for each in standings.values():
            if each.result and each.result.typed_id:
                identities.saw(each.student, each.result.typed_id)
        waiting = self._uncollected()
        passed = {s: self._passed(each, identities, s in waiting) for s, each in standings.items()}
        # Until the week is graded again, its maximum may be out of date too.
        if any(each.reason.startswith(REVISED) for each in passed.values()):
            passed |= {s: replace(each, awaits_grading=True) for s, each in passed.items() if each.status == "missing"}
        return passed

    def _passed(self, standing: Standing, identities: Identities, uncollected: bool) -> Standing:
        def held(reason: str, awaits_grading: bool = False) -> Standing:
            return replace(
                standing, status="held", reason=reason, penalties={}, acceptable=False, awaits_grading=awaits_grading
            )

        if uncollected:
            return held("The attempt that counts is still in the exchange. Run `curvework grade`.", True)
        if standing.status == "missing" or standing.awaits_grading:
            return standing
        if standing.result and not self._folder(standing).is_dir():
            return held(GONE)
        if cause := self.outdated(standing) if standing.result else self._outdated_by_nbgrader(standing):
            return held(f"{cause}. Run `curvework grade`.", True)
        if owner := self._other_owner(standing.student):
            return held(f"It came from the account of {owner}. Use `curvework withdraw`, and grade the download again.")
        result = standing.result
        if result and result.typed_id and "use-id" not in standing.grounds.choices:
            check = identities.check(standing.student, result.typed_id)
            if check.holds != bool(result.held):
                return held("Whose id it uses has changed since it was graded. Run `curvework grade`.", True)
        return standing

    def outdated(self, standing: Standing) -> str | None:
        """Why our own result is no longer what grading would give."""
        result, grounds = standing.result, standing.grounds
        assert result
        if not grounds.basis:
            return "The mark that an earlier version of curvework gave it could not be confirmed"
        if self._files_differ(standing, result.submission_digest):
            return "Its files have changed since it was graded"
        if grounds.basis != self._basis:
            return REVISED
        if grounds.choices != self._book.choices(standing.student, result.submission_digest):
            return "It has been settled since it was graded"
        if changed := grounds.packages.changed():
            return f"What it ran on has changed since it was graded: {', '.join(changed)}"
        ours = {verdict.place: verdict for verdict in result.verdicts}
        for place, mark in standing.marks.items():
            verdict = ours.get(place)
            if (verdict.max_points if verdict else result.maxima.get("/".join(place))) not in (mark.max_points, None):
                return REVISED
            if mark.auto != (verdict and verdict.points):
                return "Another program has written over its marks"
        return None

    def _folder(self, standing: Standing) -> Path:
        return self._course.path("submitted", self._week, standing.student)

    def _files_differ(self, standing: Standing, graded: str) -> bool:
        folder = self._folder(standing)
        if (state := disk_state(folder)) and state == standing.grounds.disk_state:
            return False
        try:
            return work_digest(read_files(folder)) != graded
        except Hold:
            return bool(graded)

    def _outdated_by_nbgrader(self, standing: Standing) -> str | None:
        """Of marks that stock nbgrader gave, the evidence is its executed copy of each notebook."""
        folder, graded = self._folder(standing), self._course.path("autograded", self._week, standing.student)
        with contextlib.suppress(Hold):
            stamps = [read_stamp(stamp_in(each), self._course.zone) for each in (folder, graded)]
            if stamps[0] and stamps[1] and naive_utc(stamps[0]) != naive_utc(stamps[1]):
                return "It has been handed in again since nbgrader graded it"
        for copy in graded.glob("*.ipynb"):
            then, source = _graded_cells(copy), _graded_cells(self._course.path("source", self._week) / copy.name)
            answers = _graded_cells(folder / copy.name)
            for cell, (text, points, is_answer) in then.items():
                if is_answer and cell in answers and answers[cell][0] != text:
                    return "Its files have changed since nbgrader graded it"
                if cell in source and source[cell][1] != points:
                    return REVISED
        return None

    def _other_owner(self, student: str) -> str | None:
        """A corrected roster may show that work was placed with the wrong student."""
        people, receipt = self._book.deadlines.people, in_use(self._book.deadlines.histories.get(student, ()))
        if not receipt or receipt.source not in ("canvas", "blackboard"):
            return None
        owners = [each.id for each in people.find("canvas" if receipt.source == "canvas" else "id", receipt.account)]
        return owners[0] if owners and student not in owners else None

    def _uncollected(self) -> set[str]:
        deadlines, attempts = self._book.deadlines, defaultdict[str, dict[datetime, str]](dict)
        for path, name, written in inbound(self._course, self._week):
            with contextlib.suppress(ValueError):  # `grade` lists it
                known = deadlines.people.called(name)
                moment = parse_moment(written, abbreviations_of=self._course.zone)
                attempts[known[0].id if len(known) == 1 else name][moment] = digest(path.name)
        waiting = set()
        for student, own in attempts.items():
            counts = attempt_that_counts(self._course, own, deadlines.of(student))
            history, present = (
                deadlines.histories.get(student, []),
                deadlines.arrival(student).moment(self._course.zone),
            )
            if any(each.signature == own[counts] for each in history):
                used = in_use(history)
                behind = bool(used and used.signature != own[counts] and used.signature in own.values())
            else:
                behind = present is None or present < counts or (present != counts and present in own)
            waiting |= {student} if behind else set()
        return waiting


def _graded_cells(path: Path) -> dict[str, tuple[str, float, bool]]:
    """Each nbgrader cell's text and points, and whether it is an answer. Empty if the file cannot say."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        marked = [(cell, cell["metadata"].get("nbgrader")) for cell in json.loads(path.read_bytes())["cells"]]
        return {
            own["grade_id"]: ("".join(cell["source"]), float(own.get("points") or 0), bool(own.get("solution")))
            for cell, own in marked
            if own and "grade_id" in own
        }
    return {}
