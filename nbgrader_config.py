"""Makes this folder an nbgrader course. Settings belong in course/course.toml."""

from pathlib import Path

from curvework_grader import configure_nbgrader

c = get_config()  # noqa: F821
configure_nbgrader(c, Path(__file__).parent)
