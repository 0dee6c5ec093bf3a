"""The real command and real Chromium. Each start loads nbgrader, so a test follows a marker through a sitting."""

import sqlite3

from playwright.sync_api import expect

import plain
from support import WEEK, curvework, edit, hand_in, load, standings, worked

WRITE_UP = ("wages-assignment", "write_up")
HOSTILE = (
    "<script>alert(1)</script><img src=x onerror=alert(2)> [link](javascript:alert(3)) "
    '<svg onload=alert(4)></svg><style>body{display:none}</style><b id="points" data-act="full">bold</b> '
    '<form action="x"><input autofocus onfocus=alert(5)></form> ![](remote.png) $x^2$'
)
HOSTILE_NAME = '"><img src=x onerror=alert(6)>.ipynb'
ACTIVE = ":is(script, style, svg, form, input, [onerror], [data-act], [href^=javascript], img[src]:not([src^=data]))"


def test_a_write_up_takes_three_keys_at_most_and_reaches_the_feedback(course, mark):
    students = [f"student-{letter}" for letter in "abcdefg"]
    for student in students:
        hand_in(course, student, write_up=f"Text {student[-1]}: t(397) = 1.20, p = .02, so $b_2 > 0$.")
    curvework(course, "grade", WEEK)
    marking = mark(course, "3")
    marking.page.goto(marking.url)
    marking.page.press(":focus", "Enter")
    marking.press()
    assert "does not fit" in marking.text(".findings")
    assert "Model to keep" in marking.text(".evidence")
    assert marking.page.locator("article math").count() == 1
    assert marking.page.locator(".figures img").first.evaluate("picture => picture.naturalWidth") > 100

    by_points = {}
    for points, keys in enumerate([["0"], ["2", "Enter"], ["1", "5", "Enter"], ["4", "5", "x"], ["3", "x"], ["f"]]):
        student = by_points[points] = f"student-{marking.text('article')[5]}"
        assert "student-" not in marking.page.content() + marking.page.url
        marking.press(*keys)
        assert len(keys) <= 3
        assert marking.text("article")[5] != student[-1]
        saved = standings(course)[student]
        assert (saved.marks[WRITE_UP].manual, saved.status) == (points, "graded")
    assert not any("student-" in url for url in marking.requests if not url.startswith("data:"))

    (last,) = set(students) - set(by_points.values())
    marking.press("1", "c")
    marking.type("Give 0 or f degrees of freedom.", "Enter")
    assert "No answer to this question is waiting" in marking.text("#answer")
    marking.find(by_points[3])
    marking.press("Shift+Digit1", "n")
    assert by_points[3] in marking.text("#who")

    marking.press("e")
    marking.page.get_by_label("Item's points").first.fill("2.5")
    marking.page.get_by_text("Save the rubric").click()
    expect(marking.page.locator("#saved")).to_contain_text("7 updated")
    now = standings(course)
    assert [now[by_points[n]].marks[WRITE_UP].manual for n in range(6)] == [0, 1, 3.5, 4.5, 5, 5]
    assert now[last].marks[WRITE_UP].manual == 2.5

    assert "7 graded.\nFeedback is up to date" in marking.stop()
    page = (load(course).course.path("feedback", WEEK, by_points[3]) / "wages-assignment.html").read_text()
    assert (page.count("✓ Met"), page.count("✗ Missed")) == (3, 2)
    assert "Met, 2.5 of 2.5" in page
    assert "Give 0 or f degrees of freedom." in page
    assert "current" in curvework(course, "status").out


def test_held_work_is_settled_and_hostile_work_stays_inert(course, mark):
    edit(course / "course/course.toml", 'time_zone = "UTC"', 'time_zone = "America/Chicago"')
    edit(course / "course/course.toml", "[limits]", "[late]\npercent_per_day = 10\n\n[limits]")
    shows = f"from IPython.display import HTML, display\ndisplay(HTML({HOSTILE!r}))\nprint({HOSTILE!r})"
    hand_in(course, "blank", worked(course, "", write_up=HOSTILE, r2_change=shows))
    hand_in(course, "late").with_name("late_by_unknown_time.txt").touch()
    hand_in(course, "two", write_up=HOSTILE).rename(load(course).course.path("submitted", WEEK, "two") / HOSTILE_NAME)
    hand_in(course, "two", write_up="The other copy.")
    hand_in(course, "torn", HOSTILE.encode())
    curvework(course, "grade", WEEK)
    assert {each.status for each in standings(course).values()} == {"held"}
    marking = mark(course, WEEK)
    page = marking.page

    def open_held(student):
        marking.open("question/1/")
        page.keyboard.press("/")
        page.keyboard.type(student + "\n")
        expect(page.locator("#standing")).to_contain_text("Held.")
        page.wait_for_load_state()
        assert page.locator(f".reading {ACTIVE}").count() == 0

    def settle(form):
        page.locator(f"#{form} button").last.click()
        expect(page.locator("#standing")).to_contain_text("Not held", timeout=90_000)

    page.goto(marking.url + "held/")
    assert "cannot be read" in marking.text("main") and "torn" not in marking.text("main")
    page.get_by_text("Show names").click()
    expect(page.locator("main")).to_contain_text("torn")
    assert page.locator(f"main .row {ACTIVE}").count() == 0

    open_held("blank")
    settle("use-id")
    open_held("two")
    page.select_option("#use-file select", label=HOSTILE_NAME)
    settle("use-file")
    open_held("late")
    expect(page.locator("aside form").first).to_have_id("handed-in")
    expect(page.locator("#standing")).to_contain_text("Give the time here.")
    expect(page.locator("#handed-in")).to_contain_text("It was due on Sun 2026-01-11 at 23:59.")
    for typed, cause in (("1/2/2026 10:00", "could be"), ("2026-01-12", "no time of day")):
        page.fill("#handed-in [name=value]", typed)
        page.click("#handed-in button")
        expect(page.locator("#problem")).to_contain_text(cause)
    page.fill("#handed-in [name=value]", "12 Jan 2026 00:59:59")
    settle("handed-in")
    assert "It is late, which cost" in marking.text("#standing")
    open_held("torn")
    with page.expect_download() as saved:
        page.get_by_text("Save this file").first.click()
    assert HOSTILE.encode() == saved.value.path().read_bytes()
    for box in page.locator("#by-hand [type=number]").all()[1:]:
        box.fill("1")
    page.click("#zeros")
    settle("by-hand")

    now = standings(course)
    assert now["blank"].result.typed_id == "blank"
    assert now["two"].result.verdicts[-1].text == HOSTILE
    assert (now["late"].seconds_late, now["late"].penalty) == (3600, now["late"].max_score / 10)
    assert (now["torn"].status, now["torn"].score) == ("graded", len(now["torn"].marks) - 1)
    questions = [verdict.cell for verdict in now["blank"].result.verdicts]
    for cell in ("r2_change", "write_up"):
        marking.open(f"question/{questions.index(cell) + 1}/")
        marking.find("blank")
        assert "bold" in marking.text("article")
        assert page.locator(f"#answer {ACTIVE}").count() == 0
    page.goto(page.locator("#notebook").evaluate("link => link.href"))
    assert "bold" in marking.text("main")
    assert page.locator(f"main {ACTIVE}").count() == 0
    hand_in(course, "newcomer")
    assert f"no new feedback. Next: curvework grade {WEEK}" in marking.stop()
    assert (load(course).course.path("feedback", WEEK, "torn") / "wages-assignment.html").is_file()


def test_a_plain_course_with_overrides_second_looks_and_failed_saves(plain_course, plain_cells, mark):
    def saved(student, cell):
        return standings(plain_course, plain.NAME)[student].marks[plain.NAME, cell]

    marking = mark(plain_course, plain.NAME)
    page = marking.page
    marking.open("question/5/")
    assert "333" in marking.text("article")

    marking.open("question/2/")
    marking.find("ann")
    assert "42" in marking.text("article")
    marking.press("e")
    page.get_by_label("Item's text").fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.locator("#rubric .choice")).to_have_count(1)
    marking.press()
    assert page.locator(f"#rubric .choice {ACTIVE}").count() == 0
    marking.press("1")
    assert saved("ann", "show").manual == 1
    marking.press("1")
    assert saved("ann", "show").points is None
    marking.press("p")
    marking.type("9", "Enter")
    assert "from 0 to 3" in marking.text("#problem")
    marking.carry_on()
    marking.press("f")
    assert saved("ann", "show").manual == 3

    marking.open("question/1/")
    marking.find("bob")
    marking.press("p")
    marking.type("0,5", "Enter", "Enter")
    assert "needs a reason" in marking.text("#problem")
    assert saved("bob", "mean_test").manual is None
    marking.carry_on()
    marking.press("c")
    marking.type("Copied from the book.", "Enter")
    assert saved("bob", "mean_test").points == 0.5
    assert "Overridden from 2" in marking.text("#origin")
    marking.press("u")
    assert saved("bob", "mean_test").points == 2
    assert not standings(plain_course, plain.NAME)["bob"].comments

    marking.open("question/4/")
    for _ in range(3):
        marking.press("f")
    plain.hand_in(plain_course, "cat", plain.solved(plain_cells, why="Second thoughts."))
    curvework(plain_course, "grade", plain.NAME)
    marking.open("question/4/")
    assert "changed since it was marked" in marking.text("#answer")
    with sqlite3.connect(plain_course / "gradebook.db") as gradebook:
        gradebook.execute("CREATE TRIGGER fails BEFORE UPDATE ON comment BEGIN SELECT RAISE(ABORT, 'disk full'); END")
    marking.press("0")
    assert "Not saved" in marking.text("#problem")
    assert (saved("cat", "why").manual, saved("cat", "why").needs_a_look) == (4, True)
    gradebook.execute("DROP TRIGGER fails")
    gradebook.close()
    marking.carry_on()
    marking.find("cat")
    marking.press("Enter")
    assert (saved("cat", "why").manual, saved("cat", "why").needs_a_look) == (4, False)

    marking.find("cat")
    marking.process.kill()
    marking.process.wait()
    marking.press("0")
    assert "Not saved" in marking.text("#problem")
    assert "Second thoughts." in marking.text("article")
