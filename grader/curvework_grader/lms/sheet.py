"""A table as an LMS or a spreadsheet saves it. Every cell stays text."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from ..errors import CourseError
from ..records.people import squash
from .workbook import read_workbook

MOST_BYTES = 20_000_000
MOST_TITLE_ROWS = 50
ZIP, OLD_OR_LOCKED_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

Row = list[str]
NumberedRows = Iterable[tuple[int, Row]]
Likeness = Callable[[Row, Row], int]


@dataclass(frozen=True)
class Sheet:
    header: Row
    rows: dict[int, Row]  # by line number, each as wide as the header

    def column(self, *titles: str) -> int | None:
        """The first of these titles that the header has, ignoring case, accents, spaces and punctuation."""
        own = [squash(title) for title in self.header]
        return next((own.index(title) for title in map(squash, titles) if title in own), None)


def read_sheet(path: Path, likeness: Likeness, wanted: str) -> Sheet:
    """`likeness` scores a row, given the next, as the header. The best decides the separator, or the sheet, too."""
    if path.stat().st_size > MOST_BYTES:
        raise CourseError(f"{path} is larger than {MOST_BYTES // 10**6} MB. Save only the students' rows and ids.")
    data = path.read_bytes()
    if data.startswith(OLD_OR_LOCKED_WORKBOOK):
        raise CourseError(f"{path} is an .xls workbook, or has a password. Save it as .xlsx without one, or as CSV.")
    if not data:
        raise CourseError(f"{path} is empty, with no header row. Download it again.")
    sheet = (_from_workbook if data.startswith(ZIP) else _from_text)(path, data, likeness)
    if sheet is None:
        raise CourseError(f"{path} has no header row with {wanted}.")
    return sheet


def _from_workbook(path: Path, data: bytes, likeness: Likeness) -> Sheet | None:
    tables = {}
    for name, rows in read_workbook(path, data).items():
        score, start = _best_header(_tidy(rows.items()), likeness)
        if score:
            tables[name] = _under(start, _tidy(rows.items()))
    filled = [name for name, table in tables.items() if table.rows]
    if len(filled) > 1:  # another section, or those who left: only its owner knows
        names = ", ".join(f'"{name}"' for name in filled)
        raise CourseError(f"{path} has several sheets that could be the one: {names}. Hide or delete all but one.")
    return next((tables[name] for name in filled or tables), None)


def _from_text(path: Path, data: bytes, likeness: Likeness) -> Sheet | None:
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    try:
        headers = {mark: _best_header(_split(text, mark), likeness) for mark in ",;\t|"}
        separator = max(headers, key=lambda mark: headers[mark][0])
        score, start = headers[separator]
        rows = dict(_split(text, separator))
    except csv.Error as error:
        raise CourseError(f"{path} cannot be read as a table: {error}. Save it as CSV UTF-8.") from error
    if not score:
        return None
    for line, row in rows.items():
        if line > start and any(row[len(rows[start]) :]):
            raise CourseError(f'{path}, line {line}, has more cells than the header. Quote cells with "{separator}".')
    return _under(start, rows.items())


def _best_header(rows: NumberedRows, likeness: Likeness) -> tuple[int, int]:
    """Its score and its line."""
    top = [*itertools.islice(rows, MOST_TITLE_ROWS), (0, [])]
    scored = ((likeness(row, below), line) for (line, row), (_, below) in itertools.pairwise(top))
    return max(scored, key=lambda each: each[0], default=(0, 0))


def _under(start: int, rows: NumberedRows) -> Sheet:
    kept = {line: row for line, row in rows if line >= start}
    header = kept.pop(start)
    return Sheet(header, {n: (row + [""] * len(header))[: len(header)] for n, row in kept.items() if row != header})


def _split(text: str, separator: str) -> NumberedRows:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    return _tidy((reader.line_num, cells) for cells in reader)


def _tidy(rows: NumberedRows) -> NumberedRows:
    for line, cells in rows:
        # ="007" is how a spreadsheet is told to keep the zeros.
        row = [re.sub(r'^="(.*)"$', r"\1", cell.strip().strip("\ufeff\u200b")) for cell in cells]
        if any(row):
            yield line, row
