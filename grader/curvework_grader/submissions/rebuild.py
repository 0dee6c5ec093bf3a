"""Put a notebook's pieces in an order in which each answer can be marked on its merits."""

from collections import Counter
from dataclasses import dataclass, replace

from curvework.handin.places import work_places

from .code import names_bound, names_bound_anew, names_used
from .identify import Piece, identify, released_pictures, retype
from .notebook import Picture, SavedCell
from .template import Slot, Template


@dataclass(frozen=True)
class Rebuilt:
    """Every slot of the template once, with the student's own cells among them."""

    template: Template
    pieces: tuple[Piece, ...]
    repairs: tuple[str, ...] = ()
    handed_in: tuple[SavedCell, ...] = ()  # before any repair, as the student ran them

    def work_for(self, graded: Slot) -> list[int]:
        """Where the student's work for a graded cell is: its answer cells, and the cells added beside them."""
        slots = [piece.slot for piece in self.pieces]
        return work_places(slots, set(self.template.answers_for(graded)), is_code=graded.role == "test")

    def pictures_of(self, piece: Piece) -> tuple[Picture, ...]:
        return released_pictures(piece.slot, self.template) if piece.slot and piece.slot.fixed else piece.pictures


def rebuild(cells: list[SavedCell], template: Template) -> Rebuilt:
    repairs: list[str] = []
    pieces = identify(cells, template, repairs)
    moved = _out_of_order(pieces)
    repairs += [f"Cell {piece.slot.grade_id} had been moved." for piece in moved if piece.slot and piece.slot.grade_id]
    # A read-only or untouched cell goes back to its place. So does an answer, if it cannot run where it now is.
    answers = [piece for piece in moved if piece.is_students and not piece.untouched]
    settled = [piece for piece in pieces if piece not in moved or piece in answers]
    missing: list[str] = []
    arranged = _arrange(settled, template, answers, missing, {piece.slot for piece in moved})
    if answers:
        settled = [piece for piece in settled if piece not in answers]
        put_back = _arrange(_put_back(settled, answers), template, [], [], set())
        arranged = min(arranged, put_back, key=_names_used_too_early)
    return Rebuilt(template, tuple(arranged), tuple(dict.fromkeys(repairs + missing)), tuple(cells))


def _out_of_order(pieces: list[Piece]) -> list[Piece]:
    """The fewest pieces whose moving explains the order. In a tie, it is the read-only cell that moved."""
    placed = [(piece.slot.position, piece) for piece in pieces if piece.slot]
    if all(one[0] < other[0] for one, other in zip(placed, placed[1:], strict=False)):  # noqa: RUF007
        return []
    best: list[tuple[float, tuple[Piece, ...]]] = []
    for index, (position, piece) in enumerate(placed):
        earlier = (best[before] for before in range(index) if placed[before][0] < position)
        weight, chain = max(earlier, key=lambda each: each[0], default=(0.0, ()))
        best.append((weight + (1.001 if piece.is_students else 1), (*chain, piece)))
    in_order = set(max(best, key=lambda each: each[0])[1])
    return [piece for _, piece in placed if piece not in in_order]


def _put_back(pieces: list[Piece], answers: list[Piece]) -> list[Piece]:
    pieces = list(pieces)
    for answer in answers:
        assert answer.slot
        later = (index for index, p in enumerate(pieces) if p.slot and p.slot.position > answer.slot.position)
        pieces.insert(next(later, len(pieces)), answer)
    return pieces


def _arrange(
    pieces: list[Piece], template: Template, astray: list[Piece], notes: list[str], explained: set[Slot | None]
) -> list[Piece]:
    present = {piece.slot for piece in pieces}
    arranged: list[Piece] = []
    added: list[Piece] = []
    previous: Slot | None = None
    for piece in [*pieces, None]:
        if piece and (piece.slot is None or piece in astray):
            added.append(piece)
            continue
        start = previous.position + 1 if previous else 0
        end = piece.slot.position if piece and piece.slot else len(template.slots)
        missing = [slot for slot in template.slots[start:end] if slot not in present]
        notes += [_missing_note(slot) for slot in missing if slot.grade_id and slot not in explained]
        arranged += _fill_gap(previous, missing, added) + ([piece] if piece else [])
        added, previous = [], piece.slot if piece else None
    return _tests_after_answers(_stubs_first(arranged, template), template)


def _missing_note(slot: Slot) -> str:
    remedy = "any cell in its place was used" if slot.role == "answer" else "was restored"
    return f"Cell {slot.grade_id} was missing, and {remedy}."


def _fill_gap(previous: Slot | None, missing: list[Slot], added: list[Piece]) -> list[Piece]:
    """Between two recognised cells, fit the missing slots around the cells that the student added."""
    filled: list[Piece] = []
    tests = [Piece.released(slot) for slot in missing if slot.role == "test"]
    if previous and previous.role == "answer" and not any(slot.role == "answer" for slot in missing):
        return added + [Piece.released(slot) for slot in missing]
    for slot in missing:
        if slot.role == "answer":
            taken = _adopt(slot, added)
            filled += taken or [Piece(slot, slot.cell_type, "")]
            added = added[len(taken) :]
        elif slot.role != "test":
            filled.append(Piece.released(slot))
    return filled + added + tests


def _adopt(slot: Slot, added: list[Piece]) -> list[Piece]:
    """The added cells up to the first that could be this answer, which takes the slot."""
    for same_type in (True, False):
        for index, piece in enumerate(added):
            if piece.slot is not None or (piece.cell_type == slot.cell_type) != same_type:
                continue
            answer = retype(replace(piece, slot=slot, guessed=True))
            # Across types, only code that defines something, or text that is not code, is taken for the answer.
            if same_type or bool(names_bound(answer.source)) == (slot.cell_type == "code"):
                return [*added[:index], answer]
    return []


def _stubs_first(pieces: list[Piece], template: Template) -> list[Piece]:
    """An untouched stub must not overwrite an answer that the student wrote above it. A given example is not one."""
    released = tuple(slot.released for slot in template.slots if slot.cell_type == "code")
    arranged: list[Piece] = []
    for piece in pieces:
        at = len(arranged)
        if piece.slot and piece.slot.role == "answer" and piece.cell_type == "code" and piece.untouched:
            for index, earlier in reversed(list(enumerate(arranged))):
                if earlier.slot and earlier.slot.role in ("answer", "given") and not earlier.guessed:
                    break
                if earlier.is_students and names_bound(piece.source) & names_bound_anew(earlier.source, released):
                    at = index
        arranged.insert(at, piece)
    return arranged


def _tests_after_answers(pieces: list[Piece], template: Template) -> list[Piece]:
    """A test waits for its answer cells, and for an added cell that is the first to define what it tests."""
    place = {piece.slot: index for index, piece in enumerate(pieces) if piece.slot}
    tests = [slot for slot in template.slots if slot.role == "test"]
    loose = [i for i, piece in enumerate(pieces) if piece.cell_type == "code" and (not piece.slot or piece.guessed)]
    first_defined: dict[str, int] = {}
    for index, piece in enumerate(pieces if loose else []):
        if piece.cell_type == "code" and not (piece.slot and piece.slot.role == "answer" and piece.untouched):
            source = piece.slot.full if piece.slot and piece.slot.fixed else piece.source
            first_defined |= {name: index for name in names_bound(source) if name not in first_defined}
    tested_by = Counter(name for test in tests for name in test.needs) if loose else Counter()
    order: dict[Piece, tuple[int, int]] = {piece: (index, -1) for index, piece in enumerate(pieces)}
    for test in tests:
        at = place[test]
        next_slot = next((index for index in range(at + 1, len(pieces)) if pieces[index].slot), len(pieces))
        waits = [place[answer] for answer in template.answers_for(test)]
        for name in test.needs & template.answer_names if loose else ():
            # Further down, a name that several tests use may belong to another question.
            if (defined := first_defined.get(name)) in loose and (defined < next_slot or tested_by[name] == 1):
                waits.append(defined)
        if (last := max(waits, default=at)) > at:
            while last + 1 < len(pieces) and pieces[last + 1].slot is None:
                last += 1
            order[pieces[at]] = (last, test.position)
    return sorted(pieces, key=order.__getitem__)


def _names_used_too_early(pieces: list[Piece]) -> int:
    code = [piece for piece in pieces if piece.cell_type == "code"]
    to_come = set().union(*(names_bound(piece.source) for piece in code))
    early = 0
    for piece in code:
        to_come -= names_bound(piece.source)
        early += len(names_used(piece.source) & to_come)
    return early
