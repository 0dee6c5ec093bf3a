"""The syllabus's links work in the kit, or the release stops and names one."""

import re

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from curvework_grader.course.folder import Course
from curvework_grader.errors import CourseError
from curvework_grader.release.site import site_files
from support import WEEK, curvework

SYLLABUS = f"""# Syllabus
[Mail](mailto:staff@example.org), [late](#late-work), [also](#Late-work), [hours](syllabus.md#office-hours),
[notes](<notes/week one.txt>), [up](../guide.txt), [lesson]({WEEK}-lesson.html), [schedule](../index.html),
[notebook](../notebooks/{WEEK}/wages-lesson.ipynb), [solution]({WEEK}-solution.html). It costs $3,240 and $4,000.

![A map](map.png) <img src="notes\\..\\map.png" width="20"> ![A badge](https://example.org/badge.png)

## Late work
### Office hours
"""


def site(course, text):
    (course / "course/syllabus.md").write_text(text, encoding="utf-8")
    return site_files(Course.open(course), {})


def test_every_link_and_picture_works_in_the_kit(released, browser):
    (released / "course/notes").mkdir()
    (released / "course/notes/week one.txt").write_text("Week one")
    (released / "guide.txt").write_text("Guide")
    Image.new("RGB", (30, 10)).save(released / "course/map.png")
    (released / "course/syllabus.md").write_text(SYLLABUS)
    curvework(released, "release")
    kit, page, asked = released / "course/records/kit", browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((kit / "site/syllabus.html").as_uri())
    links = dict(page.evaluate("[...document.querySelectorAll('main a')].map(a => [a.text, a.href])"))
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [30, 30]
    assert (links.pop("Mail"), links.pop("A badge")) == ("mailto:staff@example.org", "https://example.org/badge.png")
    assert "solution" not in links and "solution. It costs $3,240 and $4,000." in page.inner_text("main")
    for words, heading in {"late": "Late work", "also": "Late work", "hours": "Office hours"}.items():
        page.goto(links.pop(words))
        assert page.inner_text(":target") == heading
    shipped = {path.as_uri() for path in kit.rglob("*")}
    assert len(links) == 5 and set(links.values()) <= shipped
    assert all(url.startswith(("file:", "data:")) for url in asked)
    page.close()


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("missing.pdf", "leads to no file"),
        ("www.example.org", "leads to no file"),
        ("#nowhere", "not one of its headings"),
        (f"../solutions/{WEEK}/key.py", "would publish"),
        (f"/Solutions/{WEEK}/wages-assignment.md", "would publish"),
        ("records/gradebook.db", "would publish"),
        ("course.toml", "would publish"),
        ("../.git/config", "would publish"),
        ("shortcut.md", "would publish"),
        ("copy.py", "would publish"),
        ("../../elsewhere.txt", "outside the course"),
        ("../course", "is a folder"),
        ("file:///notes.pdf", "not an address that students can open"),
        ("C:/notes.pdf", "not an address that students can open"),
    ],
)
def test_a_link_that_is_dead_or_private_is_named(course, address, cause):
    (course / "course/shortcut.md").symlink_to(course / "solutions" / WEEK / "wages-assignment.md")
    (course / "course/copy.py").write_bytes((course / "solutions" / WEEK / "key.py").read_bytes())
    with pytest.raises(CourseError, match=f'"{re.escape(address)}" .*{cause}'):
        site(course, f"[Read this]({address})")


def test_a_week_that_is_not_out_is_not_published_by_a_link(course):
    files = site(course, f"[Week 3](../notebooks/{WEEK}/wages-assignment.ipynb) <a href='javascript:go()'>x</a>")
    main = BeautifulSoup(files["site/syllabus.html"], "html.parser").main
    assert "Week 3" in main.text and not main.select("[href]") and not any("linked" in name for name in files)
