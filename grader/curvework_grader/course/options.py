"""What curvework does about each option in nbgrader_config.py. None is passed over without a reason or a word."""

import enum
import fnmatch
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.apps import NbGraderApp
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import AssignLatePenalties, Execute
from traitlets import TraitError, import_item
from traitlets.config import Config, Configurable

from ..errors import CourseError
from .folder import QUIET, Course


class Effect(enum.Enum):
    HONOURED = enum.auto()
    IRRELEVANT = enum.auto()  # it is for a command that stays nbgrader's, or asks for what we do anyway
    NAMED = enum.auto()  # it is not honoured, and no mark depends on it
    STOPS = enum.auto()  # it is not honoured, and a mark could depend on it


HONOURED, IRRELEVANT, NAMED, STOPS = Effect
RUNNING = "Execute ExecutePreprocessor NotebookClient"
GENERATING = "IncludeHeaderFooter InstantiateTests LockCells ClearSolutions ClearHiddenTests ClearMarkScheme"
OUR_OPTIONS = "memory_mb submission_seconds time_zone shared_data ignored_options"

# Sections, options and their effect. The first line that fits decides, and an option of nbgrader's with none stops.
RULES = [
    ("Curvework", OUR_OPTIONS, HONOURED),
    ("Curvework", "*", STOPS),
    ("CourseDirectory", "root course_id db_url directory_structure *_directory ignore student_id_exclude", HONOURED),
    ("CourseDirectory", "assignment_id", IRRELEVANT),
    ("CourseDirectory", "groupshared include max_dir_size max_file_size student_id", NAMED),
    (f"{GENERATING} IgnorePattern ComputeChecksums CheckCellMetadata ClearOutput*", "*", HONOURED),
    ("GenerateAssignment", "preprocessors", HONOURED),
    ("GenerateAssignment GenerateSolution GenerateSourceWithTests", "*_hook", NAMED),
    ("GenerateAssignment GenerateSolution GenerateSourceWithTests", "*", IRRELEVANT),
    ("Autograde", "exclude_overwriting", HONOURED),
    ("Autograde BaseConverter GenerateFeedback Feedback", "force", IRRELEVANT),
    ("Autograde BaseConverter", "create_student permissions", NAMED),
    ("GenerateFeedback Feedback LimitOutput HTMLExporter TemplateExporter", "*", NAMED),
    ("AssignLatePenalties LateSubmissionPlugin", "plugin_class penalty_method", HONOURED),
    ("CoursePolicy", "*", HONOURED),
    ("OverwriteCells", "add_missing_cells missing_cell_notification", IRRELEVANT),
    ("DeduplicateIds OverwriteKernelspec GetGrades NbConvertBase Validator", "*", IRRELEVANT),
    (RUNNING, "timeout skip_cells_with_tag", HONOURED),
    (RUNNING, "interrupt_on_timeout force_raise_errors", NAMED),
    (RUNNING, "allow_error* execute_retries *_timeout* ipython_hist_file record_timing", IRRELEVANT),
    (RUNNING, "display_data_priority shutdown_kernel store_widget_state", IRRELEVANT),
    ("Exchange", "root", HONOURED),
    ("ExchangeCollect", "before_duedate check_owner", HONOURED),
    ("ExchangeCollect ExchangeReleaseFeedback", "root", NAMED),
    ("ExchangeFactory", "exchange collect release_feedback", NAMED),
    ("Exchange* *Authenticator *AuthPlugin", "*", IRRELEVANT),
    ("*App Application NbGrader *ExportPlugin ExtractorPlugin FileNameCollectorPlugin", "*", IRRELEVANT),
    ("FormgradeExtension *ListExtension", "*", IRRELEVANT),
    ("*Exporter", "*preprocessors", STOPS),
]


def review_options(course: Course) -> list[str]:
    """What staff should be told. Raises CourseError if marks could differ from those that the options ask for."""
    found: dict[Effect | None, list[str]] = {effect: [] for effect in (*Effect, None)}
    waived = course.config.Curvework.get("ignored_options", [])
    for path, value in _options(course.config):
        if (name := ".".join(path)) not in waived:
            found[_effect(path, value, course)].append(name)
    if stopping := found[STOPS]:
        raise CourseError(
            f"nbgrader_config.py sets {', '.join(stopping)}, which curvework does not honour and which could change a "
            "mark, so nothing was graded. Use `nbgrader autograde`, or if no mark depends on it, add: "
            f"c.Curvework.ignored_options = {[*waived, *stopping]}"
        )
    notes = []
    if named := found[NAMED]:
        notes.append(f"curvework does not honour {', '.join(named)} in nbgrader_config.py. No mark depends on it.")
    if unknown := found[None]:
        notes.append(f"nbgrader_config.py sets {', '.join(unknown)}, which neither nbgrader nor curvework reads.")
    default, course_id = Path(Exchange.root.default_value), course.directory.course_id
    if not (course.settings or course.exchange) and course_id and (default / course_id).is_dir():
        notes.append(
            f'Nothing is collected from nbgrader\'s default exchange. To use it, set c.Exchange.root = "{default}".'
        )
    return notes


def effect_by_rule(section: str, option: str) -> Effect | None:
    def fits(name: str, patterns: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns.split())

    return next((effect for sections, names, effect in RULES if fits(section, sections) and fits(option, names)), None)


def _options(config: Config, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in list(config.items()):
        if isinstance(value, Config):
            yield from _options(value, (*above, name))
        elif above:
            yield (*above, name), value


def _effect(path: tuple[str, ...], value: Any, course: Course) -> Effect | None:
    """None for an option that nothing reads, such as one of an old nbgrader or a misspelt one."""
    *within, section, option = path
    effect = effect_by_rule(section, option)
    if within and within != ["GenerateAssignment"]:  # as in c.Autograde.Execute.timeout, for one command alone
        graded = any(name.removesuffix("App") in ("Autograde", "BaseConverter", "NbGrader") for name in within)
        return IRRELEVANT if not graded else STOPS if effect in (HONOURED, None) else effect
    if effect in (HONOURED, IRRELEVANT):
        return effect
    if section in _own_classes(course):
        return HONOURED
    reader = _readers().get(section)
    if reader is None or not hasattr(reader, option):
        return effect
    return IRRELEVANT if _changes_nothing(reader, section, option, value) else effect or STOPS


def _changes_nothing(reader: type[Configurable], section: str, option: str, value: Any) -> bool:
    if option == "enabled":
        return bool(value)
    if option == "kernel_name":
        return value in ("", "python", "python3")
    if option == "permissions" or option.endswith("_hook"):  # their defaults are not plain values
        return value is None
    try:
        given, default = (getattr(reader(config=c), option) for c in (Config({section: {option: value}}), Config()))
    except TraitError:
        return False
    if option.endswith("_preprocessors"):
        return [_class_name(step) for step in given] == [_class_name(step) for step in default]
    return bool(given == default)


def _class_name(step: Any) -> str:
    """With its package, so that a course's own Execute is not taken for nbgrader's."""
    name = step if isinstance(step, str) else f"{step.__module__}.{getattr(step, '__name__', '')}"
    return f"{name.partition('.')[0]}.{name.rpartition('.')[2]}"


def _own_classes(course: Course) -> set[str]:
    """The late plugin and the steps that make the student's version read their own options."""
    with course.as_in_nbgrader():
        used = [
            AssignLatePenalties(config=course.config, log=QUIET).plugin_class,
            *GenerateAssignment(config=course.config, log=QUIET).preprocessors,
        ]
        classes = [import_item(each) if isinstance(each, str) else each for each in used]
    return {base.__name__ for each in classes for base in getattr(each, "__mro__", ())} - _readers().keys()


@functools.cache
def _readers() -> dict[str, type[Configurable]]:
    """For each section, a class of nbgrader's that reads it: for a base class, the one that grading uses."""
    classes = [*NbGraderApp(log=QUIET).all_configurable_classes(), Autograde, Execute]
    return {base.__name__: each for each in classes for base in each.__mro__}
