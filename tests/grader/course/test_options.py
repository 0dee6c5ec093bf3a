"""Every option in nbgrader_config.py is honoured, beside the point, or named."""

import pytest
from nbgrader.apps import NbGraderApp
from nbgrader.exchange.default import Exchange

import plain
from curvework_grader.course.folder import Course
from curvework_grader.course.options import effect_by_rule, review_options
from curvework_grader.errors import CourseError
from support import curvework


def review(folder, config):
    return " ".join(review_options(Course.open(plain.make(folder, config=config))))


@pytest.mark.parametrize(
    "config",
    [
        "c.Autograde.create_student = False",
        "c.CourseDirectory.groupshared = True",
        "c.BaseConverter.permissions = 640",
        "c.Autograde.permissions = 640",
        "c.GenerateFeedback.post_convert_hook = print",
        "c.GenerateAssignment.pre_convert_hook = print",
        "c.ExchangeFactory.collect = 'elsewhere.Collect'",
        "c.LimitOutput.max_lines = 5",
        "c.ExecutePreprocessor.interrupt_on_timeout = False",
        "c.CourseDirectory.db_students = [{'id': 'a'}]",
        "c.Exceute.timeout = 5",
    ],
)
def test_an_option_that_is_not_honoured_is_named(tmp_path, config):
    assert config[2:].partition(" ")[0] in review(tmp_path, config)


@pytest.mark.parametrize(
    "config",
    [
        "c.Autograde.pre_convert_hook = print",
        "c.BaseConverter.post_convert_hook = 'builtins.print'",
        "c.Execute.enabled = False",
        "c.OverwriteCells.enabled = False",
        "c.AssignLatePenalties.enabled = False",
        "c.NbGraderPreprocessor.enabled = False",
        "c.Autograde.autograde_preprocessors = ['mine.Execute']",
        "c.Autograde.sanitize_preprocessors .append('mine.Step')",
        "c.NotebookExporter.preprocessors = ['mine.Step']",
        "c.Execute.extra_arguments = ['--matplotlib=agg']",
        "c.ExecutePreprocessor.kernel_name = 'another'",
        "c.Execute.timeout_func = len",
        "c.CourseDirectory.notebook_id = 'one'",
        "c.AutogradeApp.Execute.timeout = 500",
        "c.Curvework.memory = 5",
    ],
)
def test_one_that_could_change_a_mark_stops_until_it_is_waived(tmp_path, config):
    name = config[2:].partition(" ")[0]
    with pytest.raises(CourseError, match=f"sets {name}, which"):
        review(tmp_path, config)
    assert review(tmp_path, f"{config}\nc.Curvework.ignored_options = [{name!r}]") == ""


def test_nothing_is_said_of_options_that_are_honoured_or_change_nothing(tmp_path):
    config = """from nbgrader.converters import Autograde
from nbgrader.plugins import LateSubmissionPlugin
from traitlets import Integer
class PerHour(LateSubmissionPlugin):
    points = Integer().tag(config=True)
c.AssignLatePenalties.plugin_class, c.PerHour.points = PerHour, 2
usual = Autograde().sanitize_preprocessors
c.Autograde.sanitize_preprocessors = [f"nbgrader.preprocessors.{step.__name__}" for step in usual]
c.Autograde.create_student = c.ExecutePreprocessor.enabled = c.Execute.interrupt_on_timeout = True
c.CourseDirectory.groupshared = c.LockCells.enabled = False
c.Execute.kernel_name, c.Execute.allow_errors = "python3", True
c.Exchange.course_id, c.Exchange.path_includes_course, c.Exchange.timezone = "c", True, "UTC"
c.ExchangeCollect.before_duedate, c.Curvework.time_zone = True, "Europe/Berlin"
c.ValidateApp.Execute.timeout = c.Application.log_level = 10"""
    assert review(tmp_path, config) == ""


def test_our_own_configuration_needs_no_word(pristine_course):
    assert review_options(Course.open(pristine_course)) == []


def test_the_options_that_stop_grading_are_these():
    """A new option of nbgrader's fails this test until someone has decided what it means here."""
    classes = {base for each in NbGraderApp().all_configurable_classes() for base in each.__mro__}
    options = {(c.__name__, name) for c in classes for name in getattr(c, "class_own_traits", dict)(config=True)}
    unruled = {name for section, name in options if effect_by_rule(section, name) is None and section != "object"}
    assert {name for name in unruled if not name.startswith("on_")} - {"config"} == {
        "autograde_preprocessors", "sanitize_preprocessors", "pre_convert_hook", "post_convert_hook", "exporter_class",
        "enabled", "extra_arguments", "kernel_manager_class", "kernel_name", "notebook_id", "timeout_func",
    }  # fmt: skip


def test_a_default_exchange_that_has_the_course_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(Exchange.root, "default_value", str(tmp_path / "exchange"))
    assert review(tmp_path, "c.CourseDirectory.course_id = 'c'") == ""
    (tmp_path / "exchange/c").mkdir(parents=True)
    assert "c.Exchange.root" in review(tmp_path, "c.CourseDirectory.course_id = 'c'")


def test_grade_says_so_before_it_writes_anything(tmp_path):
    plain.make(tmp_path, config="c.Autograde.create_student = False")
    assert "Autograde.create_student" in curvework(tmp_path, "grade", plain.NAME, succeeds=False).out
    plain.make(tmp_path, config="c.Autograde.pre_convert_hook = print")
    plain.hand_in(tmp_path, "s1", plain.solved())
    assert "Autograde.pre_convert_hook" in curvework(tmp_path, "grade", plain.NAME, succeeds=False).err
    assert not (tmp_path / "feedback").exists()
