"""What marking produces, and what is stored of it."""

from typing import Literal

from pydantic import BaseModel, Field

# "followed" is right given the student's own earlier slip. "written" is for a person to mark.
Finding = Literal["right", "followed", "partial", "wrong", "wrong-form", "unanswered", "crashed", "written"]


class Verdict(BaseModel, frozen=True):
    """One graded cell. `points` is None until a person marks it."""

    notebook: str
    cell: str
    title: str
    max_points: float
    points: float | None
    outcome: Finding
    answer_digest: str
    comment_cell: str | None = None  # the cell whose comment in the gradebook goes with this mark
    question: str | None = None
    message: str = ""
    mistake: str | None = None
    section: str | None = None
    text: str = ""  # a written answer
    # The write-up checker's: a quotation, and what is wrong with it.
    findings: list[tuple[str, str]] = Field(default_factory=list)
    facts: dict[str, str] = Field(default_factory=dict)  # the student's true numbers, for the marker alone

    @property
    def place(self) -> tuple[str, str]:
        return self.notebook, self.cell


class Result(BaseModel, frozen=True):
    """One submission. Held work has a reason and no verdicts."""

    submission_digest: str = ""
    held: str | None = None
    verdicts: list[Verdict] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)  # repairs and the like, for the TA
    typed_id: str | None = None
    id_flag: str | None = None
    # For each mark entered by a person, the digest of the answer that they saw.
    reviewed: dict[str, str] = Field(default_factory=dict)
