"""What a student and a marker write, as each then sees it in Chromium."""

import base64
import io
from pathlib import Path

from nbformat.v4 import new_markdown_cell
from PIL import Image

import plain
from support import curvework, marks

CELLS = [*plain.CELLS[:4], plain.text("t3", "## Explain"), plain.essay("why", 4), plain.text("end", "## The end")]
SAID = "When x<a it falls and when x>a it rises: I(educ**2) and I(educ**3) add $3,240 and $4,000."
COMMENT = "Use I(x**2) and I(x**3) if p<a or p>b, & see C:\\notes\\_1"


def picture(width):
    Image.new("RGB", (width, 20), "teal").save(content := io.BytesIO(), "png")
    return content.getvalue()


def pasted(width):
    return {"image.png": {"image/png": base64.b64encode(picture(width)).decode()}}


def test_stray_work_is_shown_marked_and_comes_up_again_when_it_changes(tmp_path, mark):
    course, notebook = plain.make(tmp_path, CELLS), plain.solved(CELLS)
    stray = new_markdown_cell(f"{SAID} $ R^2 $ ![](attachment:image.png)", attachments=pasted(31))
    notebook.cells.append(stray)
    beside = plain.hand_in(course, "ann", notebook).with_name
    beside("my answer.pdf").write_bytes(b"%PDF-1.4")
    beside("photo.png").write_bytes(picture(32))
    beside("text.html").write_text("<p>Typed in the box.</p><script>alert(1)</script>")
    curvework(course, "grade", plain.NAME)

    marking = mark(course, plain.NAME)
    page, widths = marking.page, "[...document.images].map(image => image.naturalWidth)"
    marking.open("question/2/")
    shown = marking.text("#strays")
    assert all(each in shown for each in (SAID, "new Markdown cell under “The end”", "Typed in the box."))
    assert page.evaluate(widths) == [31, 32] and page.locator("#strays math").count() == 1
    with page.expect_download() as saving:
        page.click("p:has-text('my answer.pdf') a")
    assert Path(saving.value.path()).read_bytes() == b"%PDF-1.4"
    marking.press("c")
    marking.type(COMMENT, "Escape")
    marking.press("f")
    marking.stop()

    reader = page.context.browser.new_page()
    reader.goto((course / "feedback/ann" / plain.NAME / f"{plain.NAME}.html").as_uri())
    feedback = reader.text_content("body")
    assert SAID in feedback and COMMENT in feedback and "You did not answer" not in feedback
    assert reader.evaluate(widths) == [31]
    reader.close()

    assert marks(course, plain.NAME)["ann"]["status"] == "graded"
    stray.attachments = pasted(33)
    plain.hand_in(course, "ann", notebook)
    curvework(course, "grade", plain.NAME)
    assert marks(course, plain.NAME)["ann"]["status"] == "needs-marking"
