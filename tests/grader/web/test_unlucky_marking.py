"""Two tabs, slips of the hand and a slow or dead server, in real Chromium. Nothing is marked unseen, or lost."""

import contextlib
import re
import time

import pytest
from playwright.sync_api import expect

import plain
from support import standings

GAP = 250  # milliseconds between a person's keys
STUDENTS = ("ann", "bob", "cat")
ITEMS = [
    {"id": name, "points": points, "text": f"Item {name}"}
    for name, points in zip("abcd", (0.5, 1, 1, 1.5), strict=True)
]


@pytest.fixture
def stored(shared_course):
    def read(student, cell="why"):
        standing = standings(shared_course, plain.NAME)[student]
        return standing.marks[plain.NAME, cell].manual, standing.comments.get((plain.NAME, cell), "")

    return read


@pytest.fixture
def given(stored):
    """The marks that exist, whoever has them."""
    return lambda: sorted(mark for mark, _ in map(stored, STUDENTS) if mark is not None)


@pytest.fixture
def tab(tab):
    """The essay has a rubric, worth 4."""
    first = tab()
    assert first.page.request.post(f"{first.url}question/4/rubric", data={"seen": [], "items": ITEMS}).ok
    first.page.close()
    return tab


def ticks(tab):
    return [each.get_attribute("aria-pressed") == "true" for each in tab.page.locator("#rubric .choice").all()]


def set_item(tab, place, points):
    tab.press("e")
    tab.page.get_by_label("Item's points").nth(place).fill(str(points))
    save_rubric(tab)


def save_rubric(tab):
    tab.page.click("#save-rubric")
    expect(tab.page.locator("#editor")).to_be_hidden()
    tab.press()


def stop_the_clock(tab):
    """So that a quarter of a second is that long to the page, however busy the machine is."""
    tab.page.clock.pause_at(time.time() + 600)


@contextlib.contextmanager
def slow_server(tab):
    """No request is answered until the block ends."""
    waiting, slow = [], True
    tab.route("**/question/**", lambda route: waiting.append(route) if slow else route.continue_())
    yield
    slow = False
    for route in waiting:
        route.continue_()


def test_a_conflict_stops_everything_until_it_is_acknowledged(tab, stored, given):
    one, two = tab("ann"), tab("ann")
    one.press("1", "2", "3", "Enter", gap=GAP)
    two.press("1", "2", "3", "Enter", "f", "ArrowRight", "c", "o", "k", "Enter", gap=GAP)
    two.page.click("[data-act=zero]")
    assert "changed elsewhere" in two.text("#problem")
    assert (given(), stored("ann")[0]) == ([2.5], 2.5)
    assert "ok" not in stored("ann")[1]
    assert "nna" in two.text("article") and ticks(two) == [True, True, True, False]
    two.press()
    two.press("Escape")
    expect(two.page.locator("#problem")).to_be_hidden()
    two.press("4")
    assert given() == [4]


def test_a_rubric_saved_in_one_tab_stops_the_other(tab, given):
    one, two = tab("ann"), tab("bob")
    set_item(one, 0, 0.25)
    two.press("1", "2", "3", "Enter", gap=GAP)
    assert "Not saved" in two.text("#problem")
    assert given() == [] and not any(ticks(two))
    two.carry_on()
    two.press("1", "2", "3", "Enter", gap=GAP)
    assert given() == [2.25]

    set_item(one, 1, 0.5)
    two.press("ArrowRight")
    assert "rubric was changed" in two.text("#problem")


def test_two_comments_on_one_answer_are_both_kept(tab, stored):
    one, two = tab("ann"), tab("ann")
    one.press("1", "c")
    one.type("Name the units.", "Escape")
    two.press("c")
    two.page.keyboard.type("Say what ")
    expect(two.page.locator("#problem")).to_contain_text("Your comment is saved")
    two.page.keyboard.type("the slope means.", delay=60)
    two.press("Enter", "1", "2", gap=GAP)
    assert two.page.input_value("#words") == "Name the units.\n\nSay what the slope means."
    mark, comment = stored("ann")
    assert mark == 0.5 and comment.endswith("\n\nName the units.\n\nSay what the slope means.")

    one.press("c")
    one.type(" Please.", "Escape")
    assert stored("ann")[1].endswith("Item d\n\nSay what the slope means.\n\nName the units. Please.")


def test_an_override_does_not_replace_another_unseen(tab, shared_course):
    one, two = tab("ann", question=1), tab("ann", question=1)
    for each, points, reason in ((one, "1", "Copied."), (two, "0.5", "Hard-coded.")):
        each.press("p")
        each.type(points, "Enter")
        each.type(reason, "Enter")
    assert "changed elsewhere" in two.text("#problem")
    assert (two.page.input_value("#points"), two.page.input_value("#words")) == ("1", "Copied.\n\nHard-coded.")
    two.carry_on()
    two.press("ArrowRight")
    now = standings(shared_course, plain.NAME)["ann"]
    assert now.marks[plain.NAME, "mean_test"].points == 1
    assert now.comments[plain.NAME, "mean"].endswith("Copied.\n\nHard-coded.")


@pytest.mark.parametrize(("button", "mark"), [("full", 4), ("zero", 0)])
def test_a_double_click_marks_one_student(tab, given, button, mark):
    one = tab("ann")
    one.page.hover(f"[data-act={button}]")
    for count in (1, 2):
        one.page.mouse.down(click_count=count)
        one.page.mouse.up(click_count=count)
        one.press()
    assert given() == [mark]


def test_keys_that_come_before_an_answer_could_be_read_are_all_ignored(tab, given):
    one = tab("ann", clock=True)
    stop_the_clock(one)
    one.page.keyboard.press("f")
    expect(one.page.locator("article")).not_to_contain_text("nna")
    shown = one.text("#who")
    for key in ("f", "1", "2", "3", "Enter", "c", "o", "k", "Enter"):
        one.page.clock.run_for(GAP)
        one.page.keyboard.press(key)
    one.page.clock.resume()
    one.press()
    expect(one.page.locator("#too-soon")).to_be_visible()
    assert (given(), one.text("#who"), one.page.input_value("#words")) == ([4], shown, "")
    one.press("2")
    assert given() == [1, 4]


def test_a_key_held_down_acts_once(tab, given):
    one = tab("ann")

    def hold(key):
        for _ in range(4):
            one.page.keyboard.down(key)
            one.press()
        one.page.keyboard.up(key)

    hold("2")
    hold("c")
    assert (given(), one.page.input_value("#words")) == ([1], "")
    hold("Enter")
    hold("f")
    one.page.focus("[data-act=zero]")
    hold("Enter")
    assert given() == [0, 1, 4]
    one.press("ArrowRight")
    one.press("u")
    one.page.focus("[data-act=toggle]")
    hold("Enter")
    assert ticks(one) == [True, False, False, False]


def test_a_slow_server_loses_no_key_and_marks_nobody_unseen(tab, stored, given):
    one = tab("ann")
    with slow_server(one):
        for key in "13c":
            one.page.keyboard.press(key)
        assert ticks(one) == [True, False, True, False] and one.text("#saved") == "Saving…"
        one.page.keyboard.type("Nearly.\n")
        for key in ("1", "2", "Enter", "f"):
            one.page.keyboard.press(key)
    one.press()
    assert given() == [1.5] and stored("ann")[1].endswith("\n\nNearly.")
    assert "nna" not in one.text("article") and not any(ticks(one))


def test_a_dead_server_keeps_the_comment_and_shows_no_unsaved_tick(tab, stored):
    one = tab("ann")
    one.route("**/question/**", lambda route: route.abort())
    one.press("1", "2", "Enter", gap=GAP)
    assert stored("ann") == (None, "")
    assert "not answering" in one.text("#problem") and not any(ticks(one))
    one.page.click("#words")
    one.type("Typed in the dark.", "Escape")
    one.carry_on()
    expect(one.page.locator("#problem")).to_be_visible()
    one.page.unroute("**/question/**")
    one.carry_on()
    expect(one.page.locator("#problem")).to_be_hidden()
    assert stored("ann") == (None, "Typed in the dark.")


def test_a_save_whose_reply_is_lost_is_shown_before_more_is_marked(tab, given):
    one = tab("ann")
    one.route("**/answer/*", lambda route: (route.fetch(), route.abort()), times=1)
    one.press("1", "2", gap=GAP)
    one.carry_on()
    assert given() == [0.5] and ticks(one) == [True, False, False, False]


@pytest.mark.parametrize("keys", [("p", "9", "Enter"), ("/", "z", "Enter")])
def test_keys_meant_for_the_next_student_do_not_follow_a_refusal(tab, given, keys):
    one = tab("ann")
    one.press(*keys)
    one.press("1", "2", "Enter", gap=GAP)
    assert given() == [] and "nna" in one.text("article")


def test_closing_the_tab_keeps_a_half_typed_comment(tab, stored):
    one, two = tab("ann", clock=True), tab("bob")
    one.press("c")
    stop_the_clock(one)
    one.page.keyboard.type("The slope is")
    one.warnings = 1
    with one.page.expect_event("close"):
        one.page.close(run_before_unload=True)
    assert one.warnings == 0
    for _ in range(200):
        if stored("ann")[1]:
            break
        two.page.wait_for_timeout(100)
    assert stored("ann") == (None, "The slope is")


@pytest.mark.parametrize(("box", "typed"), [("c", "Good."), ("p", "3")])
def test_a_save_in_the_middle_of_a_click_does_not_swallow_it(tab, stored, box, typed):
    one = tab("ann")
    one.press(box)
    one.page.hover("#rubric .choice >> nth=3")
    one.page.keyboard.type(typed)
    one.page.mouse.down()
    expect(one.page.locator("#saved")).to_have_text("✓ Saved")
    one.page.mouse.up()
    one.press()
    assert stored("ann")[0] == 1.5 and ticks(one) == [False, False, False, True]


def test_full_is_the_same_mark_before_and_after_the_rubric_changes(tab, stored):
    one = tab("ann")
    one.press("f")
    set_item(one, 1, 0.5)
    one.find("bob")
    one.press("f")
    assert stored("ann") == stored("bob")
    assert (stored("ann")[0], stored("ann")[1].count("✓ Met")) == (4, 4)
    one.find("ann")
    one.press("1")
    assert stored("ann")[0] == 3


def test_a_comment_is_offered_for_reuse_only_when_it_is_finished(tab):
    one, two = tab("ann"), tab("bob")
    one.press("c")
    one.page.keyboard.type("Check the")
    expect(one.page.locator("#saved")).to_have_text("✓ Saved")
    two.press("ArrowRight")
    assert two.text("#used") == ""
    one.type(" sign.", "Enter")
    two.press("ArrowRight")
    assert two.page.locator("#used span").all_inner_texts() == ["Check the sign."]


def test_two_rubric_editors_keep_both_sets_of_changes(tab):
    one, two = tab("ann"), tab("bob")
    two.press("e")
    two.page.get_by_label("Item's text").nth(1).fill("Reworded")
    two.page.get_by_text("Remove", exact=True).nth(2).dblclick()
    two.page.click("#add")
    two.page.click("#save-rubric")
    expect(two.page.locator("#editor-problem")).to_contain_text("Item 4 needs its text")
    two.page.get_by_label("Item's text").nth(3).fill("New")
    set_item(one, 1, 2)
    two.page.click("#save-rubric")
    expect(two.page.locator("#their-rubric")).to_contain_text("2: Item b")
    save_rubric(two)
    items = two.page.request.get(f"{two.url}question/4/rubric").json()["items"]
    expected = [(0.5, "Item a"), (2, "Reworded"), (1.5, "Item d"), (1, "New")]
    assert [(item["points"], item["text"]) for item in items] == expected
    expect(two.page.locator("#problem")).to_be_hidden()


def test_the_rubric_can_be_edited_when_all_is_marked(tab, given):
    one = tab()
    for _ in STUDENTS:
        one.press("1", "Enter")
    assert "No answer to this question is waiting" in one.text("#answer")
    set_item(one, 0, 1)
    assert given() == [1, 1, 1] and "3 updated" in one.text("#saved")


def test_names_are_shown_only_in_the_tab_that_asked(tab):
    one, two = tab("ann"), tab("ann")
    one.press("n", "ArrowRight")
    two.press("ArrowRight")
    names = re.compile("|".join(STUDENTS))
    assert names.search(one.text("#who")) and not names.search(two.text("#who"))
    one.page.reload()
    expect(one.page.locator("#who")).to_contain_text(names)


def test_part_of_an_id_finds_a_student(tab):
    one = tab("ann")
    one.find("BO")
    assert "bob" in one.text("#who") and "Because bob" in one.text("article")
    one.find("a")
    assert one.page.locator("#found-students button").all_inner_texts() == ["ann", "cat"]
    one.press("Tab", "Enter")
    assert "Because tac" in one.text("article")


def test_next_and_the_reused_comments_are_in_view_on_a_small_laptop(tab):
    one = tab()
    long = [{"id": f"i{n}", "points": 0.5, "text": "Says what the slope means, in units. " * 3} for n in range(8)]
    assert one.page.request.post(f"{one.url}question/4/rubric", data={"seen": ITEMS, "items": long}).ok
    one = tab()
    one.page.fill("#words", "\n\n".join(f"Comment {n}." for n in range(9)))
    one.press("Enter")
    for part in ("#panel [data-act=next]", "#used .choice >> nth=1", "#points", "[data-act=full]"):
        expect(one.page.locator(part)).to_be_in_viewport(ratio=0.99)
