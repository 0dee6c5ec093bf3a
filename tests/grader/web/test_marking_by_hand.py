"""Held work that is marked by hand, and what becomes of hand marks when the work or the points change."""

import copy

from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import plain
from curvework_grader.records.hand_marks import merged_words, paragraphs
from curvework_grader.records.rubric import FULL, Item, Rubric
from support import curvework, standings


def points(folder, student):
    return {cell: mark.points for (_, cell), mark in standings(folder, plain.NAME)[student].marks.items()}


def open_held(page, url, student):
    page.goto(f"{url}held/{page.request.post(f'{url}find', data=student).json()['handle']}")


def save_marks(page):
    with page.expect_event("load"):
        page.click("#by-hand .main")


def test_one_choice_takes_the_automatic_marks_for_a_good_copy(plain_course, plain_cells, mark):
    students = ("dan", "eve")
    for student in students:
        plain.hand_in(plain_course, student, b"torn")
    curvework(plain_course, "grade", plain.NAME)
    marking = mark(plain_course, plain.NAME)
    page = marking.page
    for student in students:
        open_held(page, marking.url, student)
        page.fill("[name=words-1]", "It could not be opened.")
        page.click("#zeros")
        save_marks(page)
        plain.hand_in(plain_course, student, plain.solved(plain_cells, why="Because."))
    curvework(plain_course, "grade", plain.NAME)

    page.goto(marking.url + "held/")
    assert "graded since" in marking.text("main")
    open_held(page, marking.url, "dan")
    with page.expect_event("load"):
        page.get_by_text("Take the automatic marks").click()
    marking.open("question/3/")
    marking.find("eve")
    marking.press("Enter")  # keeps the zero, which needs no reason
    expect(page.locator("#problem")).to_be_hidden()
    marking.open("question/1/")
    assert "the grader now gives it 2" in marking.text("#answer")
    marking.press("t")

    for student, kept in (("dan", None), ("eve", 0)):
        now = standings(plain_course, plain.NAME)[student]
        assert points(plain_course, student)["mean_test"] == 2 and not now.comments
        assert now.marks[plain.NAME, "show_test"].manual == kept
        assert now.status == "needs-marking" and now.marks[plain.NAME, "why"].needs_a_look


def test_two_people_mark_one_held_submission_in_parts(plain_course, mark, browser):
    plain.hand_in(plain_course, "dan", b"torn")
    curvework(plain_course, "grade", plain.NAME)
    marking = mark(plain_course, plain.NAME)
    with browser.new_page() as two:
        one = marking.page
        for page in (one, two):
            open_held(page, marking.url, "dan")
        one.fill("#points-1", "2")
        one.fill("[name=words-1]", "Right.")
        one.fill("#points-2", "3")
        save_marks(one)
        assert "2 of 5 marks saved" in one.inner_text("#progress")
        two.fill("#points-1", "1")
        two.fill("[name=words-1]", "Untidy.")
        two.fill("#points-4", "4")
        two.click("#by-hand .main")
        expect(two.locator("#row-1")).to_contain_text("You had typed 1")
        assert points(plain_course, "dan")["why"] is None
        save_marks(two)
        one.fill("#points-5", "1")
        save_marks(one)
    assert points(plain_course, "dan") == {"mean_test": 2, "show": 3, "show_test": None, "why": 4, "explore": 1}
    assert standings(plain_course, plain.NAME)["dan"].comments[plain.NAME, "mean"].endswith("Right.\n\nUntidy.")


def test_full_marks_follow_the_maximum_and_a_comment_keeps_no_old_mark(plain_course, plain_cells, mark):
    marking = mark(plain_course, plain.NAME)
    marking.open("question/4/")
    for student, keys in (("ann", ["f"]), ("bob", ["p", "4", "Enter"])):
        marking.find(student)
        marking.press(*keys)
    cells = copy.deepcopy(plain_cells)
    next(cell for cell in cells if cell.id == "why").metadata.nbgrader.points = 6
    plain.write_source(plain_course, cells)
    plain.hand_in(plain_course, "bob", plain.solved(cells, why="Second thoughts."))
    curvework(plain_course, "grade", plain.NAME)
    assert [points(plain_course, each)["why"] for each in ("ann", "bob", "cat")] == [6, 4, None]
    marking.find("cat")
    marking.press("f")
    assert "points have changed" in marking.text("#problem") and points(plain_course, "cat")["why"] is None

    marking = mark(plain_course, plain.NAME)
    marking.open("question/4/")
    marking.find("bob")
    marking.press("c")
    marking.type("Come back to this.", "Escape")
    assert standings(plain_course, plain.NAME)["bob"].marks[plain.NAME, "why"].needs_a_look


@given(st.lists(st.floats(-9, 9), max_size=9), st.integers(0, 20))
def test_full_is_the_maximum_under_any_rubric(worth, most):
    rubric = Rubric(items=[Item(id=f"i{n}", points=each, text="x") for n, each in enumerate(worth)])
    assert rubric.score([FULL], most) == most
    assert "✗" not in rubric.explain([FULL])


def test_a_deduction_comes_off_full_marks():
    assert Rubric(items=[Item(id="long", points=-1.5, text="Too long")]).score([FULL, "long"], 4) == 2.5


COMMENTS = st.lists(st.sampled_from(["a", "a b", "c\nd", "e", "f"]), unique=True).map("\n\n".join)


@given(COMMENTS, COMMENTS, COMMENTS)
def test_merging_keeps_what_either_marker_wrote_and_drops_what_either_removed(before, mine, stored):
    old, own, theirs = (set(paragraphs(each)) for each in (before, mine, stored))
    assert sorted(paragraphs(merged_words(before, mine, stored))) == sorted((own & theirs) | ((own | theirs) - old))
