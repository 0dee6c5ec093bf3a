"""What a command advises can be run, and is what is needed."""

import re
import shlex

import pytest

import plain
from markers import HOW, graded_class, in_course, in_share, merge, share
from support import curvework
from tiny import WEEK, Tiny, on_blackboard, words_of, write_week

BRIGHTSPACE = "OrgDefinedId,Username,Last Name,First Name,{}End-of-Line Indicator\n#s1,#bell,Bell,Ana,{}#\n"
ITEM = "{} Points Grade <Numeric MaxPoints:10>,"
FROM_BRIGHTSPACE = "101-55 - Ana Bell - Jan 8, 2026 500 PM/w.ipynb"
CANVAS = 'Student,ID,SIS User ID,SIS Login ID,Section,{} (77)\nPoints Possible,,,,,10\n"Bell, Ana",101,s1,bell,A,\n'
BLACKBOARD = "Username,Week 1 [Total Pts: 10 Score] |11,Week 2 [Total Pts: 20 Score] |12\nbell,,\n"


def marked(folder, roster, name):
    tiny = Tiny(folder, rostered=False)
    tiny.set("void = essay")
    tiny.run("roster", tiny.file(roster))
    return tiny, tiny.grade({name: tiny.notebook("s1")})


def advised(said):
    return re.search(r"Next: curvework (.*)", said)[1]


@pytest.mark.parametrize(
    ("roster", "name", "blanks", "heading"),
    [
        (BRIGHTSPACE.format(ITEM.format("Week 1"), ","), FROM_BRIGHTSPACE, ['"TITLE"'], "Week 1 Points Grade"),
        (BRIGHTSPACE.format(ITEM.format(WEEK), ","), FROM_BRIGHTSPACE, [], f"{WEEK} Points Grade"),
        (BRIGHTSPACE.format("", ""), FROM_BRIGHTSPACE, ['"TITLE"', "POINTS"], "Week 1 Points Grade"),
        (CANVAS.format("Week 1"), "bellana_101_5_w.ipynb", ['"TITLE"'], "Week 1"),
        (CANVAS.format(WEEK), "bellana_101_5_w.ipynb", [], WEEK),
        (CANVAS.format("Week 1"), on_blackboard("bell", 8), ["GRADES.csv", '"TITLE"'], "|11"),
    ],
    ids=["other title", "same title", "no item", "canvas", "canvas, same title", "blackboard"],
)
def test_the_export_reaches_the_weeks_column_once_its_blanks_are_filled_in(tmp_path, roster, name, blanks, heading):
    tiny, after_grading = marked(tmp_path / "course", roster, name)
    (tiny.folder / "marks.csv").write_text("the TA's own")
    said = tiny.run("status").out
    assert re.findall(r"(?m)^  (\S+): ", said) == blanks
    assert after_grading.partition("Fill in:")[2] == said.partition("Fill in:")[2]
    values = {"TITLE": "Week 1", "POINTS": "10", "GRADES.csv": tiny.file(BLACKBOARD)}
    tiny.run(*(values.get(word, word) for word in shlex.split(advised(said))))
    written = (tiny.folder / "marks-2.csv").read_text("utf-8-sig").splitlines()
    assert heading in written[0] and re.search(r"\b10\b", written[-1])
    assert (tiny.folder / "marks.csv").read_text() == "the TA's own"


def test_work_that_awaits_grading_is_counted_with_its_cause(tmp_path):
    tiny, _ = marked(tmp_path / "course", CANVAS.format(WEEK), "bellana_101_5_w.ipynb")

    def to_grade():
        said = tiny.run("status").out
        return dict(zip(*(re.split(r"\s{2,}", line) for line in said.splitlines()[:2]), strict=True))["To grade"], said

    assert to_grade()[0] == "0"
    write_week(tiny.folder, WEEK, right=2)
    number, said = to_grade()
    assert (number, advised(said)) == ("1", f"grade {WEEK}") and "The key, notebook, data or settings have" in said


def test_merge_is_advised_while_only_shares_are_left(tmp_path):
    folder = graded_class(tmp_path / "course", ["ann"])

    def advice():
        return advised(curvework(folder, "status").out)

    ben = share(folder, "Ben", "--question", "how")["Ben"]
    assert advice() == f"mark {plain.NAME}"
    share(folder, "Ana")
    said = curvework(folder, "status").out
    assert advised(said) == f"merge {plain.NAME} FILE.marks ..." and "is with Ana, Ben;" in said
    with in_share(ben) as there:
        there.give("ann", 2, number=HOW)
    said = merge(folder, ben)
    assert advised(said) == advice() == f"merge {plain.NAME} FILE.marks ..." and "is with Ana;" in said
    curvework(folder, "share", plain.NAME, "--take-back", "Ana")
    assert advice() == f"mark {plain.NAME}"


def test_the_marking_page_says_which_question_is_void(tmp_path):
    tiny, _ = marked(tmp_path / "course", CANVAS.format(WEEK), "bellana_101_5_w.ipynb")
    with in_course(tiny.folder, week=WEEK) as marker:
        rows = [words_of(row) for row in re.findall(r'(?s)<a class="row".*?</a>', marker.get(""))]
        assert ["Void" in row for row in rows] == [True, False] and "All marked" not in rows[0]
        assert ["is void" in marker.get(f"question/{number}/") for number in (1, 2)] == [False, True]
