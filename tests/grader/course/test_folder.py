"""A plain course's configuration means here what it means to nbgrader."""

import sys

import plain
from curvework_grader.course.folder import Course
from curvework_grader.files import write_folder
from support import curvework, marks, notebook_bytes

PLUGIN = """from nbgrader.plugins import BasePlugin

class OnePoint(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return 1
"""


def test_a_late_plugin_in_the_courses_folder_and_a_layout_of_its_own(tmp_path):
    layout = 'c.CourseDirectory.directory_structure = "{nbgrader_step}/{assignment_id}/{student_id}"'
    plain.make(tmp_path, config=f'c.AssignLatePenalties.plugin_class = "own_late_rule.OnePoint"\n{layout}')
    (tmp_path / "own_late_rule.py").write_text(PLUGIN)
    with Course.open(tmp_path).gradebook() as gradebook:
        gradebook.add_assignment(plain.NAME, duedate="2026-01-02 00:00:00 UTC")
    for student, day in (("early", 1), ("late", 3)):
        folder = tmp_path / "submitted" / plain.NAME / student
        write_folder(folder, {f"{plain.NAME}.ipynb": notebook_bytes(plain.solved())})
        (folder / "timestamp.txt").write_text(f"2026-01-0{day} 00:00:00 UTC")
    curvework(tmp_path, "grade", plain.NAME)
    early, late = (float(row["score"]) for row in marks(tmp_path, plain.NAME).values())
    assert early - late == 1 and str(tmp_path) not in sys.path


def test_the_configuration_in_the_root_is_read_last(tmp_path):
    root = tmp_path / "term"
    root.mkdir()
    (tmp_path / "nbgrader_config.py").write_text('c.CourseDirectory.root = "term"\nc.CourseDirectory.course_id = "a"')
    (root / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "b"')
    course = Course.open(tmp_path)
    assert (course.records, course.directory.course_id) == (root, "b")
