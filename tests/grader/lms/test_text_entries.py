"""What a student types into Blackboard beside their upload is kept with it."""

import zipfile

import plain
from support import curvework, marks, notebook_bytes

CELLS = [*plain.CELLS[:4], plain.text("t3", "## Explain"), plain.essay("why", 4)]
NO_TEXT = "There is no student submission text data for this assignment."
NO_COMMENTS = "There are no student comments for this assignment."
TYPED = {"ann": ("<p>It bends.</p>", NO_COMMENTS), "bob": (NO_TEXT, "It falls if x<a."), "cat": (NO_TEXT, NO_COMMENTS)}


def test_an_answer_typed_into_blackboard_waits_for_a_marker(tmp_path):
    course = plain.make(tmp_path / "course", CELLS)
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as download:
        for login, (text, comments) in TYPED.items():
            head = f"Set 1_{login}_attempt_2026-01-02-03-04-05"
            download.writestr(f"{head}_ps1.ipynb", notebook_bytes(plain.solved(CELLS)))
            receipt = (
                f"Name: {login} ({login})\nAssignment: Set 1\n\nSubmission Field:\n{text}\n\nComments:\n{comments}\n\n"
                f"Files:\n\tOriginal filename: ps1.ipynb\n\tFilename: {head}_ps1.ipynb\n"
            )
            download.writestr(f"{head}.txt", receipt.replace("\n", "\r\n"))
    curvework(course, "grade", plain.NAME, tmp_path / "download.zip")
    statuses = {login: row["status"] for login, row in marks(course, plain.NAME).items()}
    assert statuses == {"ann": "needs-marking", "bob": "needs-marking", "cat": "graded"}
    kept = [path.read_text() for path in sorted(course.glob("submitted/*/ps1/text-entry.html"))]
    assert kept == ["<p>It bends.</p>", "<p>It falls if x&lt;a.</p>"]
