"""`build` makes slides from a lesson, and reports a choice that can be guessed."""

import re
import shutil
from unittest import mock

import pytest

from curvework_grader.authoring import command
from support import curvework, edit

LESSON = r"""# Seeds & <b>soil</b>

Do seeds like water?

```{code-cell} ipython3
:tags: [data]
import matplotlib.pyplot as plt
import curvework as cw
```

## Growth

The model is

$$\hat{y} = \frac{b_1}{2}$$

**Predict:** which way will it go?

## The answer

```{code-cell} ipython3
plt.plot([1, 2], [1, 3]);
```

The "line" climbs.

This paragraph is only for readers.

**Predict:** how many seeds?

```{code-cell} ipython3
quiet = 1
```

```{code-cell} ipython3
print(6 * 7, "<script>seeds</script>")
```

+++ {"tags": ["explanation"]}

**Predict:** this one is not in the students' lesson.

+++

## Recap

""" + "".join(f"- Point number {number} of a long list.\n" for number in range(16))
ASSIGNMENT = """# Seeds

```{code-cell} ipython3
import curvework as cw
```

```{code-cell} ipython3
:tags: [student-id]
student_id = "model-solution"
```

```{code-cell} ipython3
:tags: [data]
luck = cw.Draw(student_id).uniform("luck", 0, 1, 1)[0]
```

## Doubled

```{code-cell} ipython3
:question: doubled
doubled = 2 * luck
```

## Large

```{code-cell} ipython3
:question: large
large = bool(luck > 0.2)
```

## Above half

```{code-cell} ipython3
:question: above_half
above_half = bool(luck > 0.5)
```
"""
KEY = """from curvework_grader.keys import Choice, Number, question

@question(points=2)
def doubled(luck) -> Number:
    return Number(2 * luck)

@question(points=1, options=["yes", "no"])
def large(luck) -> Choice:
    return Choice("yes" if luck > 0.2 else "no")

@question(points=1, options=["no", "yes"])
def above_half(luck) -> Choice:
    return Choice("yes" if luck > 0.5 else "no")
"""


def add_week(course):
    folder = course / "solutions/12-seeds"
    folder.mkdir()
    for name, text in {"seeds-lesson.md": LESSON, "seeds-assignment.md": ASSIGNMENT, "key.py": KEY}.items():
        (folder / name).write_text(text)
    with (course / "course/course.toml").open("a") as settings:
        settings.write("[weeks.12-seeds]\n")
    return folder


@pytest.fixture(scope="module")
def built(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("slides") / "course")
    add_week(course)
    return course, curvework(course, "build", 12, "--jobs", 1).out


@pytest.fixture
def page(built, browser):
    with browser.new_context(offline=True, viewport={"width": 1024, "height": 768}) as context:
        page = context.new_page()
        page.goto((built[0] / "course/records/slides/12-seeds.html").as_uri())
        yield page


def test_each_prompt_comes_before_its_answer_and_nothing_else_is_shown(page):
    slides = [" ".join(text.split()) for text in page.locator(".slide").all_text_contents()]
    assert slides[0] == "Seeds & soil Do seeds like water? 1 / 7"
    assert slides[2:6] == [
        "Growth Predict: which way will it go? 3 / 7",
        'The answer The "line" climbs. 4 / 7',
        "The answer Predict: how many seeds? 5 / 7",
        "The answer 42 <script>seeds</script> 6 / 7",
    ]


def test_figures_are_described_and_mathematics_is_set(page):
    (figure,) = page.locator("img").all()
    assert figure.get_attribute("alt") == 'The "line" climbs.' and figure.evaluate("img => img.naturalWidth") > 800
    assert page.locator(".slide").nth(1).locator("math mfrac").count() == 1


def test_keys_and_buttons_move_one_slide_and_stop_at_the_ends(page):
    seen = []
    for key in ("ArrowLeft", "Space", "PageDown", "ArrowLeft", "End", "ArrowRight", "Home"):
        page.keyboard.press(key)
        seen += page.locator(".slide:visible footer").all_text_contents()
    assert seen == [f"{number} / 7" for number in (1, 2, 3, 2, 7, 7, 1)]
    page.get_by_label("Next slide").click()
    page.keyboard.press("Space")
    page.reload()
    assert page.locator(".slide:visible footer").all_text_contents() == ["3 / 7"]


def test_a_long_slide_fits_and_each_prints_on_one_page(page):
    page.keyboard.press("End")
    last = page.get_by_text("Point number 15").bounding_box()
    assert last["y"] + last["height"] < page.locator(".slide:visible footer").bounding_box()["y"] < 768
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 7


def test_students_do_not_get_the_slides(built):
    course, said = built
    assert "12-seeds.html" in said
    assert [path.parent.name for path in course.rglob("12-seeds*.html")] == ["slides"]


def test_a_choice_that_one_option_mostly_wins_is_reported(built):
    (report,) = (line for line in built[1].splitlines() if "guessed" in line)
    assert re.search(r'key.py, line 7: large is "yes" for [78]\d% of students', report)


def test_it_is_not_reported_once_students_have_the_week(built, tmp_path):
    course = shutil.copytree(built[0], tmp_path / "course")
    (course / "course/records/submitted/ann/12-seeds").mkdir(parents=True)
    said = curvework(course, "build", 12, "--jobs", 1).out
    assert "proven" in said and "guessed" not in said


def test_naming_its_evidence_settles_it_unless_that_is_a_choice_too(course):
    folder = add_week(course)
    (folder / "seeds-lesson.md").unlink()
    edit(folder / "key.py", 'options=["yes", "no"]', 'options=["yes", "no"], evidence="above_half"')
    with mock.patch.object(command, "TRIAL_IDS", 30):
        assert "Name one of: doubled." in curvework(course, "build", 12, "--jobs", 1, succeeds=False).err
        edit(folder / "key.py", '"above_half"', '"doubled"')
        assert "large is" not in curvework(course, "build", 12, "--jobs", 1).out
    assert not (course / "course/records/slides").exists()
