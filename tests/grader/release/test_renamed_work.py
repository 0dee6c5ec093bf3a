"""The launcher, with a student who renames, moves or deletes a notebook."""

import pytest

from curvework_grader.files import read_folder, write_folder
from curvework_grader.release.starter.work import checksum, first_new_lesson, receive
from support import ROOT, WEEK

FILES = {f"{WEEK}/{name}": content for name, content in read_folder(ROOT / "notebooks" / WEEK).items()}
TASK, LESSON = (f"{WEEK}/wages-{kind}.ipynb" for kind in ("assignment", "lesson"))


def start(folder, edition="1", files=FILES):
    write_folder(folder / "kit/originals" / edition, files)
    manifest = {"edition": edition, "files": {name: checksum(content) for name, content in files.items()}}
    return receive(folder / "kit", manifest, folder / "work")[0]


def test_a_new_week_opens_on_its_lesson(tmp_path):
    assert [first_new_lesson(start(tmp_path)) for _ in range(2)] == [LESSON, None]


@pytest.mark.parametrize("name", [f"{WEEK}/Ana's work.ipynb", "wages-assignment.ipynb"])
def test_a_renamed_notebook_does_not_come_back_blank_and_still_gets_corrections(tmp_path, name):
    start(tmp_path)
    mine = (tmp_path / "work" / TASK).rename(tmp_path / "work" / name)
    (said,) = start(tmp_path)
    assert mine.name in said and not (tmp_path / "work" / TASK).exists()
    corrected = FILES | {TASK: FILES[TASK].replace(b"Assignment 3", b"Assignment three")}
    assert "wages-assignment-corrected.ipynb" in start(tmp_path, "2", corrected)[-1]
    assert b"Assignment three" in (tmp_path / "work" / WEEK / "wages-assignment-corrected.ipynb").read_bytes()
    assert mine.read_bytes() == FILES[TASK]


@pytest.mark.parametrize("name", [TASK, LESSON])
def test_a_deleted_notebook_is_put_back_and_is_not_called_new(tmp_path, name):
    start(tmp_path)
    (tmp_path / "work" / name).unlink()
    write_folder(tmp_path / "work" / WEEK / ".ipynb_checkpoints", {"old.ipynb": FILES[name]})
    (tmp_path / "work/Untitled.ipynb").write_text("[]")
    (said,) = start(tmp_path)
    assert said.startswith(f"Put back blank: {name}")
    assert (tmp_path / "work" / name).read_bytes() == FILES[name]
