"""A table as an LMS or a spreadsheet saves it. Every cell stays text."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from ..errors import CourseError
from ..records.people import squash

MOST_BYTES = 20_000_000
MOST_TITLE_ROWS = 50
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Row = list[str]


@dataclass(frozen=True)
class Sheet:
    header: Row
    rows: dict[int, Row]  # by line number, each as wide as the header

    def column(self, *titles: str) -> int | None:
        """The first of these titles that the header has, ignoring case, accents, spaces and punctuation."""
        own = [squash(title) for title in self.header]
        return next((own.index(title) for title in map(squash, titles) if title in own), None)


def read_sheet(path: Path, likeness: Callable[[Row, Row], int], wanted: str) -> Sheet:
    """`likeness` scores a row, given the next, as the header. The best decides the separator too."""
    if path.stat().st_size > MOST_BYTES:
        raise CourseError(f"{path} is larger than {MOST_BYTES // 10**6} MB. Save only the students' rows and ids.")
    data = path.read_bytes()
    if data.startswith(WORKBOOKS):
        raise CourseError(f"{path} is a workbook or a zip, not text. In your spreadsheet, save it as CSV UTF-8.")
    if not data:
        raise CourseError(f"{path} is empty, with no header row. Download it again.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    try:
        best, separator, start = 0, ",", 0
        for mark in ",;\t|":
            top = [*itertools.islice(_rows(text, mark), MOST_TITLE_ROWS), (0, [])]
            for (line, row), (_, below) in itertools.pairwise(top):
                if (score := likeness(row, below)) > best:
                    best, separator, start = score, mark, line
        rows = {line: row for line, row in _rows(text, separator) if line >= start}
    except csv.Error as error:
        raise CourseError(f"{path} cannot be read as a table: {error}. Save it as CSV UTF-8.") from error
    if not best:
        raise CourseError(f"{path} has no header row with {wanted}.")
    header = rows.pop(start)
    for line, row in rows.items():
        if any(row[len(header) :]):
            raise CourseError(f'{path}, line {line}, has more cells than the header. Quote cells with "{separator}".')
    return Sheet(header, {n: (row + [""] * len(header))[: len(header)] for n, row in rows.items() if row != header})


def _rows(text: str, separator: str) -> Iterator[tuple[int, Row]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        # ="007" is how a spreadsheet is told to keep the zeros.
        row = [re.sub(r'^="(.*)"$', r"\1", cell.strip().strip("\ufeff\u200b")) for cell in cells]
        if any(row):
            yield reader.line_num, row
