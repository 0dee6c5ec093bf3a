"""A roster or a worksheet that was saved as .xlsx."""

import random
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from curvework_grader.errors import CourseError
from curvework_grader.lms import workbook
from curvework_grader.lms.sheet import read_sheet
from curvework_grader.lms.systems.moodle_worksheet import read_worksheet
from support import curvework, marks


def saved(folder, hidden=(), **sheets):
    """A cell may be a value with its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, shown_as = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(number, column, value)
                written.number_format = shown_as or written.number_format
    book.save(folder / "class.xlsx")
    return folder / "class.xlsx"


def rewrite(path, old, new):
    """For what other programs write, and openpyxl does not."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts["xl/worksheets/sheet1.xml"]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(old, new) if name.endswith("sheet1.xml") else content)


def rows_of(path):
    return list(read_sheet(path, lambda row, _: "id" in row, "id").rows.values())


def test_cells_are_text(tmp_path):
    cells = [
        ("007", "007"), (" s1 ", "s1"), (1234, "1234"), (1234.0, "1234"), ((1234, "0.00"), "1234"), (17.5, "17.5"),
        (0.1 + 0.2, "0.3"), ((1234567, "#,##0"), "1234567"), ((123456789012345, "0.00E+00"), "123456789012345"),
        ((42, "00000"), "00042"), ((123456, "000"), "123456"), ((42, '"S"0000'), "S0042"), ((42, r"\u000;@"), "u042"),
        ((1234567, r"000\-00\-0000"), "001-23-4567"), ((42, "@"), "42"), ((42, "#0000"), "0042"), (True, "TRUE"),
        (date(2027, 2, 8), "2027-02-08"), ((datetime(2027, 2, 8), "m/d/yy h:mm"), "2027-02-08 00:00:00"),
        ((datetime(2027, 2, 8, 23, 59), "dd/mm/yyyy"), "2027-02-08 23:59:00"),
    ]  # fmt: skip
    path = saved(tmp_path, Class=[["Autumn term"], [], ["id"], *([cell] for cell, _ in cells)])
    assert rows_of(path) == [[text] for _, text in cells]


def test_any_id_that_a_format_pads_keeps_its_zeros(tmp_path):
    chance = random.Random(0)
    ids = ["".join(chance.choices("000123456789", k=chance.randint(1, 15))) for _ in range(200)]
    path = saved(tmp_path, Class=[["id"], *([(int(each), "0" * len(each))] for each in ids)])
    assert rows_of(path) == [[each] for each in ids]


def test_the_command_reads_a_roster_and_refuses_an_id_that_the_spreadsheet_rounded(course, tmp_path):
    header = ["Student ID", "Name"]
    rounded = saved(tmp_path, Class=[header, [12345678901234567, "Simulated One"]])
    assert "turned an id into the number" in curvework(course, "roster", rounded, succeeds=False).err
    rows = [header, [(7, "000"), "Simulated One"], [1234, "Simulated Two", None, "moved from section B"]]
    curvework(course, "roster", saved(tmp_path, Notes=[["Room 4"]], Class=rows, Empty=[]))
    assert marks(course).keys() == {"007", "1234"}


def test_a_moodle_worksheet(tmp_path):
    header = ["Identifier", "Full name", "ID number", "Grade", "Maximum Grade", "Last modified (submission)"]
    row = ["Participant 31", "Simulated One", (7, "000"), None, (100, "0.00"), datetime(2027, 2, 8, 17, 5)]
    (line,) = read_worksheet(saved(tmp_path, Grades=[header, row])).lines
    assert (line.participant, line.who.number, line.maximum, line.cells[-1]) == (
        "31",
        "007",
        100,
        "2027-02-08 17:05:00",
    )


def test_one_sheet_is_never_chosen_from_several(tmp_path):
    sheets = {"A": [["id"], ["s1"]], "B": [["id"], ["s2"]], "Blank": [["id"]]}
    with pytest.raises(CourseError, match=r'several sheets.*"A", "B"\.'):
        rows_of(saved(tmp_path, **sheets))
    assert rows_of(saved(tmp_path, hidden=["A"], **sheets)) == [["s2"]]


def test_a_formula_gives_its_result_and_is_refused_without_one(tmp_path):
    path = saved(tmp_path, Class=[["id", "note"], ["=6*7", '=""']])
    with pytest.raises(CourseError, match='cell A2 of "Class" has no result'):
        rows_of(path)
    rewrite(path, b"<f>6*7</f><v />", b"<f>6*7</f><v>42</v>")
    rewrite(path, b'<c r="B2">', b'<c r="B2" t="str">')
    assert rows_of(path) == [["42", ""]]


def test_rows_beyond_the_stated_size_are_read(tmp_path):
    path = saved(tmp_path, Class=[["id"], ["s1"], ["s2"]])
    rewrite(path, b'ref="A1:A3"', b'ref="A1:A2"')
    assert rows_of(path) == [["s1"], ["s2"]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'<row r="2"', b'<row r="999999999"', "more than 1,000 cells"),
        (b'r="A2"', b'r="XFD2"', "more than 1,000 cells"),
        (b"<sheetData>", b"<sheetData>" + b" " * 10**6, "more than 1 MB when unpacked"),
        (b"</sheetData>", b"", "cannot be read as an .xlsx"),
    ],
    ids=["rows", "columns", "bytes", "damaged"],
)
def test_a_huge_or_damaged_workbook_is_refused(tmp_path, monkeypatch, old, new, cause):
    monkeypatch.setattr(workbook, "MOST_CELLS", 1000)
    monkeypatch.setattr(workbook, "MOST_UNPACKED_BYTES", 10**6)
    path = saved(tmp_path, Class=[["id"], ["s1"]])
    rewrite(path, old, new)
    with pytest.raises(CourseError, match=cause):
        rows_of(path)
