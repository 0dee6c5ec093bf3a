"""How an editor saves a file is no edit, and what cannot be merged says why."""

import pytest

from curvework_grader.course.base import BASE_FILE, SYLLABUS, Base, content_of
from curvework_grader.updating import plan
from tiny import Tiny

OLD = "# Café\n\nOne.\n\nTwo.\n\nThree.\n"
MINE = OLD.replace("One", "Mine")


@pytest.fixture
def term(tmp_path, monkeypatch):
    """The new release changes the syllabus's last line."""
    term = Tiny(tmp_path / "course", rostered=False)
    (term.folder / SYLLABUS).write_bytes(OLD.encode())
    (term.folder / BASE_FILE).write_bytes(Base.of(content_of(term.folder)).to_bytes())
    monkeypatch.setattr(plan, "CONTENT", term.copy(tmp_path / "release").folder)
    (plan.CONTENT / SYLLABUS).write_bytes(OLD.replace("Three", "New").encode())
    return term


@pytest.mark.parametrize("saved", [MINE.rstrip(), f"{MINE}\n\n", f"{MINE}  \n", f"\ufeff{MINE}".replace("\n", "\r\n")])
def test_both_changes_are_kept(term, saved):
    (term.folder / SYLLABUS).write_bytes(saved.encode())
    assert "Updated: syllabus." in term.run("update").out
    assert (term.folder / SYLLABUS).read_text("utf-8") == MINE.replace("Three", "New")


@pytest.mark.parametrize(("saved", "said"), [(MINE.encode("utf-16"), "not UTF-8 text"), (b"", "Line 1:")])
def test_a_conflict_always_shows_its_cause(term, saved, said):
    (term.folder / SYLLABUS).write_bytes(saved)
    assert said in term.run("update").out and (term.folder / SYLLABUS).read_bytes() == saved


def test_a_copy_whose_marks_cannot_be_read_settles_nothing(term):
    (term.folder / SYLLABUS).write_bytes(mine := OLD.replace("Three", "Mine").encode())
    term.run("update")
    copy = term.folder / "course/records/conflicts/syllabus/syllabus.md"
    copy.write_bytes(copy.read_text("utf-8").encode("utf-16"))
    assert "not saved as UTF-8" in term.run("update", succeeds=False).err
    assert (term.folder / SYLLABUS).read_bytes() == mine
