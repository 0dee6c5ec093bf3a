"""Which cells of a notebook belong to a question. The hand-in check and the grader both go by this."""

from collections.abc import Collection, Sequence
from typing import Protocol


class Released(Protocol):
    """A cell that came with the assignment. In a list of cells, None stands for one that the student added."""

    @property
    def role(self) -> str: ...

    @property
    def title(self) -> str:
        """The last heading at or above it."""


def section_end(cells: Sequence[Released | None], check: int) -> int:
    """Where a question's section ends, given where its check is. The answer is the last value before that."""
    own = cells[check]
    later = [(place, cell) for place, cell in enumerate(cells) if place > check and cell and cell is not own]
    following = next((cell for _, cell in later if cell.role == "answer"), None)
    # Where the next question shares this one's heading, any text may be its instructions.
    title = own.title if own and not (following and following.title == own.title) else None
    return next((place for place, cell in later if (cell.role, cell.title) != ("text", title)), len(cells))


def work_places(cells: Sequence[Released | None], answers: Collection[Released], is_code: bool) -> list[int]:
    """Where the work for a question is: in its answer cells, and in the cells added beside them."""
    work: list[int] = []
    added: list[int] = []
    above: Released | None = None
    for place, cell in enumerate(cells):
        if cell is None:
            (work if above in answers else added).append(place)
            continue
        if cell in answers:
            # Cells above a written answer belong to it only if they follow its prompt.
            follows_prompt = above is None or above.role in ("text", "task", "given")
            work += [*(added if follows_prompt or is_code else []), place]
        added, above = [], cell
    return work
