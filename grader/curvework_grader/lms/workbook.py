"""The sheets of an .xlsx workbook, with every cell as text."""

import io
import re
import warnings
import zipfile
from datetime import datetime, time
from pathlib import Path
from typing import Any

from ..errors import CourseError

MOST_UNPACKED_BYTES = 100_000_000
MOST_CELLS = 2_000_000  # counting the empty ones among them
EXACT_DIGITS = 15  # a spreadsheet rounds a longer number
# In a number format such as 000-0000 or "S"00000: a place for a digit, or text that is shown as it is.
FORMAT_PART = r'(0)|"([^"]*)"|\\(.)|([ ()-])'

Rows = dict[int, list[str]]  # by row number


def read_workbook(path: Path, data: bytes) -> dict[str, Rows]:
    """The sheets that are not hidden, by name. The rows of each are equally wide."""
    import openpyxl  # few commands need it, and it is slow to load

    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MOST_UNPACKED_BYTES:
            raise _too_large(path, f"{MOST_UNPACKED_BYTES // 10**6} MB when unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            results, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed, keep_links=False)
                for computed in (True, False)
            )
            return _sheets(path, results, formulas)
    except CourseError:
        raise
    except Exception as error:  # a damaged file can raise nearly anything in there
        raise CourseError(
            f"{path} is not text, and cannot be read as an .xlsx workbook. In your spreadsheet, save it as CSV UTF-8."
        ) from error


def _too_large(path: Path, most: str) -> CourseError:
    return CourseError(f"{path} has more than {most}. Save only the students' rows and ids.")


def _sheets(path: Path, results: Any, formulas: Any) -> dict[str, Rows]:
    sheets, room = {}, MOST_CELLS
    for sheet, as_typed in zip(results.worksheets, formulas.worksheets, strict=True):
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # some programs state too few rows
        as_typed.reset_dimensions()
        rows, width = {}, 0
        for number, (cells, typed) in enumerate(zip(sheet.rows, as_typed.rows, strict=True), 1):
            for cell, source in zip(cells, typed, strict=True):
                if source.data_type == "f" and cell.value is None and cell.data_type != "str":
                    raise CourseError(
                        f'{path}: the formula in cell {source.coordinate} of "{sheet.title}" has no result yet. '
                        "Open the workbook in your spreadsheet, and save it again."
                    )
            if any(row := [_text(cell) for cell in cells]):
                rows[number], width = row, max(width, len(row))
            room -= len(cells) or 1
            if room < 0 or len(rows) * width > MOST_CELLS:
                raise _too_large(path, f"{MOST_CELLS:,} cells")
        sheets[sheet.title] = {number: row + [""] * (width - len(row)) for number, row in rows.items()}
    return sheets


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(truth):
            return str(truth).upper()
        case int(number) | float(number):
            return _number(number, cell.number_format)
        case datetime() as moment if moment.time() == time.min and "h" not in _codes(cell.number_format):
            return moment.date().isoformat()  # a deadline with no time is not one at 00:00
        case other:
            return str(other)


def _codes(number_format: str) -> str:
    return re.sub(r'"[^"]*"|\\.|\[[^]]*]', "", number_format).lower()


def _number(number: float, number_format: str) -> str:
    if abs(number) >= 10**EXACT_DIGITS:
        return f"{number:.{EXACT_DIGITS - 1}E}"  # which no one will take for the id that was typed
    if number < 0 or number != int(number):
        return f"{number:.{EXACT_DIGITS}g}"
    digits, for_positives = str(int(number)), number_format.partition(";")[0].lstrip("#")
    if "0" not in _codes(for_positives) or not re.fullmatch(f"(?:{FORMAT_PART})+", for_positives):
        return digits
    parts = re.findall(FORMAT_PART, for_positives)
    places = sum(bool(zero) for zero, *_ in parts)
    digits = digits.zfill(places)
    surplus = len(digits) - places + 1  # the first place takes any digits that have none
    filling = iter([digits[:surplus], *digits[surplus:]])
    return "".join(next(filling) if zero else "".join(literal) for zero, *literal in parts)
