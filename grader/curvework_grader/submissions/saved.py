"""The answers that a notebook's checks left in it, and whether each still stands for the code that is there."""

import bisect
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from curvework.answers.plain import PlotAnswer
from curvework.answers.saved import MEDIA_TYPE, SavedAnswer, fingerprint
from curvework.handin.places import section_end

from .flow import flow_of
from .identify import match_slots
from .notebook import SavedCell
from .rebuild import Rebuilt
from .template import Slot


class SavedAnswers:
    """One for each question at most, however many a notebook holds, so that more checks give no more guesses."""

    def __init__(self, notebook: Rebuilt, student_id: str) -> None:
        self._cells, self._template = notebook.handed_in, notebook.template
        self._ends: dict[Slot, int] = {}
        self.by_test: dict[Slot, SavedAnswer] = {}
        left = list(self._left_by_checks())
        for test in (slot for slot in self._template.graded if slot.role == "test" and slot.question):
            own = [(place, packed) for place, question, packed in left if question == test.question]
            if not own:
                continue
            end = self._ends[test] = self._section_end(test, own[0][0])
            saved = SavedAnswer.unpack(next((packed for place, packed in reversed(own) if place < end), None))
            form = fingerprint(test.metadata["curvework"].get("form", ""))
            if saved and (saved.student_id, saved.form) == (student_id, form):
                self.by_test[test] = saved

    def is_fresh(self, test: Slot) -> bool:
        """Whether each cell that the answer rests on had run before the check, as it is now and after its own inputs.

        A cell that is no longer there is not missed, unless it was the only one to set the answer.
        """
        saved, times = self.by_test[test], defaultdict[str, list[int]](list)
        for time, run in enumerate(saved.runs):
            times[run].append(time)
        drawn_on = {test.question or ""} if isinstance(saved.answer, PlotAnswer) else set()
        set_at: dict[str, float] = {}
        for cell in self._cells[: self._ends[test]]:
            if cell.cell_type == "code":
                flow, runs = flow_of(cell.source), times[fingerprint(cell.source)]
                first = bisect.bisect(runs, max((set_at.get(name, -1) for name in flow.reads), default=-1))
                changed = flow.changes | (flow.calls_on & drawn_on & set_at.keys())
                set_at |= dict.fromkeys(changed, runs[first] if first < len(runs) else math.inf)
        return set_at.get(test.question or "", math.inf) < math.inf

    def outputs_are_stale(self, cell: SavedCell) -> bool:
        """An editor keeps a cell's outputs when its code, or code that it rests on, changes."""
        return id(cell) in self._with_stale_outputs

    @cached_property
    def _with_stale_outputs(self) -> set[int]:
        histories = [saved.runs for saved in self.by_test.values()]
        ran, last_check = set[str]().union(*histories), max(map(len, histories), default=-1)
        stale, changed = set[int](), set[str]()
        for cell in (cell for cell in self._cells if cell.cell_type == "code"):
            flow, before_a_check = flow_of(cell.source), (cell.ran_cleanly or cell.error) and cell.count <= last_check
            if flow.reads & changed or (before_a_check and fingerprint(cell.source) not in ran):
                stale.add(id(cell))
                changed |= flow.changes
            else:
                changed -= flow.changes
        return stale

    def _left_by_checks(self) -> Iterator[tuple[int, object, object]]:
        for place, cell in enumerate(self._cells):
            for data in (output.get("data") for output in cell.outputs):
                if isinstance(data, dict) and isinstance(left := data.get(MEDIA_TYPE), dict):
                    yield place, left.get("question"), left.get("packed")

    @cached_property
    def _slots(self) -> list[Slot | None]:
        return match_slots(list(self._cells), self._template)

    def _section_end(self, test: Slot, first_check: int) -> int:
        return section_end(self._slots, self._slots.index(test) if test in self._slots else first_check)
