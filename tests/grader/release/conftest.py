import shutil

import pytest

from support import curvework


@pytest.fixture(scope="session")
def first_release(pristine_course, tmp_path_factory):
    folder = shutil.copytree(pristine_course, tmp_path_factory.mktemp("released") / "course")
    (folder / "course/syllabus.md").write_text("# Syllabus\n\nBring $x^2$. <script>document.title = 'ran'</script>\n")
    curvework(folder, "release")
    return folder


@pytest.fixture
def released(first_release, tmp_path):
    """A course whose wages week is out."""
    return shutil.copytree(first_release, tmp_path / "course")
