"""What marking produces, and what is stored of it."""

from typing import Literal

from pydantic import BaseModel, Field
from pydantic.dataclasses import dataclass

# "followed" is right given the student's own earlier slip. "written" is for a person to mark.
# "not-asked" is a question that was added after the student's notebook was handed out.
Finding = Literal[
    "right", "followed", "partial", "wrong", "wrong-form", "unanswered", "crashed", "written", "not-asked"
]


class Stray(BaseModel, frozen=True):
    """Something that the student wrote outside a question's own cells, for its marker to see."""

    where: str
    file: str
    text: str = ""  # empty for a file that only a person can read
    is_code: bool = False
    cell: int | None = None  # its place in the file, if pictures were pasted there
    elsewhere: bool = False  # in a file other than the question's notebook

    @staticmethod
    def storable(name: str) -> str:
        """A file's name can hold bytes that are not text."""
        return name.encode(errors="backslashreplace").decode()


@dataclass(frozen=True, slots=True)  # a class has tens of thousands, and a BaseModel takes three times the memory
class Verdict:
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
    blames: list[int] = Field(default_factory=list)  # the earlier cells that kept this one from working, by number
    text: str = ""  # a written answer
    # The write-up checker's: a quotation, and what is wrong with it.
    findings: list[tuple[str, str]] = Field(default_factory=list)
    facts: dict[str, str] = Field(default_factory=dict)  # the student's true numbers, for the marker alone
    # For the report on copying: a number question's true values, and a wrong answer that nothing explains.
    true_numbers: list[float] = Field(default_factory=list)
    given_numbers: str = ""
    strays: list[Stray] = Field(default_factory=list)
    runs_differently: bool = False  # the answer that its check saved and the one from our run disagree

    @property
    def falls_short(self) -> bool:
        """A wrong answer to a question with no points can still spoil a later one."""
        is_right = self.outcome in ("right", "followed")
        return self.points is not None and (self.points < self.max_points or not (self.max_points or is_right))

    @property
    def place(self) -> tuple[str, str]:
        return self.notebook, self.cell


class Result(BaseModel, frozen=True):
    """One submission. Held work has a reason, and no verdicts unless all that it lacks is a run."""

    submission_digest: str = ""
    held: str | None = None
    verdicts: list[Verdict] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)  # repairs and the like, for the TA
    typed_id: str | None = None
    id_flag: str | None = None
    # For each mark entered by a person, the digest of the answer that they saw.
    reviewed: dict[str, str] = Field(default_factory=dict)
    maxima: dict[str, float] = Field(default_factory=dict)  # of the questions that have no verdict

    def answer_at(self, place: tuple[str, str]) -> str:
        """A digest of what a person who marks this cell has before them."""
        return next((v.answer_digest for v in self.verdicts if v.place == place), f"held {self.submission_digest}")

    def maximum_at(self, place: tuple[str, str], otherwise: float) -> float:
        return next(
            (v.max_points for v in self.verdicts if v.place == place), self.maxima.get("/".join(place), otherwise)
        )

    @property
    def lacks_only_a_run(self) -> bool:
        return bool(self.held and self.verdicts)

    @property
    def is_flagged(self) -> bool:
        return bool(self.id_flag) or any(v.runs_differently or v.outcome == "not-asked" for v in self.verdicts)
