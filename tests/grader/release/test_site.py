import pytest
from nbformat.v4 import new_code_cell, new_notebook

from curvework_grader.errors import CourseError
from curvework_grader.release.outputs import run_for_page
from curvework_grader.release.page import Page
from curvework_grader.release.site import WeekPages, site_files
from support import WEEK, load

SLIDER = """
import matplotlib.pyplot as plt
from ipywidgets import interact

def draw(degree=2):
    plt.plot([1, 2], label="a line")
    plt.gca().set(xlabel="Years", ylabel='Pay in "real" terms', title=f"Degree {degree}")
    plt.legend()
    plt.show()

interact(draw, degree=(1, 5))
"""


@pytest.mark.parametrize("width", [1280, 360])
def test_the_site_reads_offline_at_any_width(first_release, browser, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    def fits():
        return page.evaluate("document.documentElement.scrollWidth") <= width

    page.goto((first_release / "course/records/kit/index.html").as_uri())
    assert "Due Sun 11 Jan 2026, 23:59" in page.inner_text("main") and fits()
    page.click(".schedule a")
    page.wait_for_url(f"**/{WEEK}-lesson.html")
    figures = page.evaluate("[...document.images].map(image => [image.naturalWidth, image.alt])")
    assert len(figures) >= 5 and all(across > 0 and " against " in alt for across, alt in figures)
    assert page.locator("math").count() and fits()
    assert page.get_by_text("Your turn.", exact=True).count() >= len(load(first_release).week.key.practice)
    assert "Not answered yet" not in page.inner_text("main")
    page.click("text=Syllabus")
    page.wait_for_url("**/syllabus.html")
    assert page.title().startswith("Syllabus") and page.locator("math").count() == 1
    assert all(url.startswith(("file:", "data:")) for url in asked)
    page.close()


@pytest.mark.parametrize("width", [1920, 360])
def test_an_output_is_whole_on_a_wide_screen_and_shows_that_it_scrolls_on_a_phone(first_release, browser, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto((first_release / f"course/records/kit/site/{WEEK}-lesson.html").as_uri())
    backgrounds = page.evaluate(
        """[...document.querySelectorAll('main > *, math[display=block]')]
            .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => getComputedStyle(each).background)"""
    )
    assert bool(backgrounds) == (width == 360) and all("gradient" in each for each in backgrounds)
    page.close()


def test_a_slider_is_shown_as_its_first_figure_with_a_note(course):
    assignment, notebook = load(course), new_notebook(cells=[new_code_cell(SLIDER)])
    outcomes = run_for_page(assignment, "slider.html", notebook, {}, "library", confined=False)
    pages = {WEEK: WeekPages(Page("slider.html", notebook, outcomes), None)}
    html = site_files(assignment.course, pages)["site/slider.html"].decode()
    assert html.count("<img") == 1 and "move its controls" in html
    assert 'alt="A plot. “Degree 2” Pay in &#34;real&#34; terms against Years, showing a line."' in html
    assert '<pre class="value"' not in html


def test_a_page_with_a_cell_that_crashes_is_refused(course):
    with pytest.raises(CourseError, match=r"begins '1 / 0' stopped with `ZeroDivisionError"):
        run_for_page(load(course), "page.html", new_notebook(cells=[new_code_cell("1 / 0")]), {}, "library", False)
