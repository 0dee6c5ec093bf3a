"""course.toml, validated."""

import json
import math
import re
import tomllib
from datetime import datetime, time
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError, ValidationInfo

from ..errors import CourseError
from .dates import END_OF_DAY, parse_moment

SETTINGS_FILE = Path("course", "course.toml")
RECORDS_FOLDER = Path("course", "records")

_STRING_COMMENT_OR_VALUE = re.compile(
    r""" "[^"\n]*" | '[^'\n]*' | \#.*
    | =[ \t]* (?P<bare> [^\s"'\[{#=] [^"'\#}=\n]*? ) (?= [ \t]* (?: \# | } | $ | , [^,=\n]* = ) ) """,
    re.MULTILINE | re.VERBOSE,
)


def _moment(default_time: time) -> BeforeValidator:
    def parse(value: object, info: ValidationInfo) -> datetime:
        return parse_moment(value, (info.context or {})["zone"], default_time)

    return BeforeValidator(parse)


Opening = Annotated[datetime, _moment(time.min)]
Deadline = Annotated[datetime, _moment(END_OF_DAY)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class LatePolicy(Section):
    grace_minutes: float = Field(0, ge=0)
    percent_per_day: float = Field(ge=0, le=100)
    cap_percent: float = Field(100, ge=0, le=100)

    def penalty(self, score: float, max_score: float, seconds_late: float) -> float:
        """A share of the maximum for each day begun since the deadline, and never more than was earned."""
        if seconds_late <= self.grace_minutes * 60:
            return 0.0
        percent = min(math.ceil(seconds_late / 86_400) * self.percent_per_day, self.cap_percent)
        return min(score, max_score * percent / 100)


class LimitSettings(Section):
    cell_seconds: int = Field(default=30, ge=1)
    submission_seconds: int = Field(default=300, ge=1)
    memory_mb: int = Field(default=2048, ge=256)


class WeekSettings(Section):
    release: Opening | None = None
    due: Deadline | None = None
    solutions: Opening | None = None
    extensions: dict[str, Deadline] = {}
    excused: list[str] = []

    def extension_for(self, student: str) -> datetime | None:
        return next((until for listed, until in self.extensions.items() if _same_id(listed, student)), None)

    def excuses(self, student: str) -> bool:
        return any(_same_id(listed, student) for listed in self.excused)


def _same_id(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()


class Settings(Section):
    format: Literal[1] = 1
    title: str = "Curvilinear and piecewise regression"
    course_id: Name = "curvework"
    term_seed: Name
    time_zone: str = "UTC"
    exchange: Path | None = None
    late: LatePolicy | None = None
    limits: LimitSettings = LimitSettings()
    weeks: dict[Name, WeekSettings] = {}

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


def load_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(_quote_bare_values(text))
    except tomllib.TOMLDecodeError as error:
        raise CourseError(
            f"{path} cannot be read: {error}. Write each setting once, as `name = value`, under its [heading]. "
            "docs/instructors.md has an example."
        ) from error
    except (OSError, ValueError) as error:
        raise CourseError(f"{path} cannot be read: {error}. Mend it, and save it as UTF-8.") from error
    try:
        settings = Settings.model_validate(table, context={"zone": _zone(table, path)})
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        cause = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        cause = cause.removeprefix("Value error, ")
        line = _line_of(first["loc"], text)
        raise CourseError(f"{path}{line}: {where}: {cause}. docs/instructors.md lists the settings.") from error
    for name, week in settings.weeks.items():
        if week.release and week.due and week.due < week.release:
            raise CourseError(f"{path}: weeks.{name} is due before it is released. Correct one of the two dates.")
        if week.extensions and not week.due:
            raise CourseError(f"{path}: weeks.{name} has extensions but no due date. Add `due`.")
    return settings


def _zone(table: dict[str, Any], path: Path) -> ZoneInfo:
    name = table.get("time_zone", "UTC")
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError) as error:
        raise CourseError(f'{path}: time_zone: "{name}" is unknown. Use a name such as "America/Chicago".') from error


def _line_of(names: tuple[int | str, ...], text: str) -> str:
    """Where a setting is written, or nothing if it is not. tomllib keeps no positions."""
    text, position = re.sub("#.*", "", text), 0
    for name in (name for name in names if isinstance(name, str)):
        found = re.compile(rf"""(?<![\w-]){re.escape(name)}["']?[ \t]*[=.\]]""").search(text, position)
        if not found:
            return ""
        position = found.end()
    number = text.count("\n", 0, position) + 1
    return f", line {number}"


def _is_toml(value: str) -> bool:
    try:
        tomllib.loads(f"value = {value}")
    except tomllib.TOMLDecodeError:
        return False
    return True


def _quote_bare_values(text: str) -> str:
    """People type `due = 8 Feb 2027` or `time_zone = America/Chicago`, and TOML allows neither without quotes."""

    def quoted(found: re.Match[str]) -> str:
        value = found["bare"] or ""
        is_date = re.search(r"\d", value) and len(re.findall(r"[^\W_]+", value)) >= 3
        return f"= {json.dumps(value)}" if is_date or (value and not _is_toml(value)) else found[0]

    return _STRING_COMMENT_OR_VALUE.sub(quoted, text)
