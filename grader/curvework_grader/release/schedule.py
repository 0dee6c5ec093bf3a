"""What students may have at a given moment."""

from collections.abc import Collection
from datetime import datetime

from ..course.settings import SETTINGS_FILE, Settings
from ..errors import CourseError


def weeks_out(settings: Settings, released: Collection[str], named: str | None, now: datetime) -> list[str]:
    """The kit's weeks. Naming one adds it alone to those already released. A date still to come always wins."""
    if named and (opens := settings.weeks[named].release) and now < opens:
        raise CourseError(
            f"{named} is not to be released until {in_words(opens, settings)}. "
            f"To release it now, change its `release` date in {SETTINGS_FILE}."
        )
    return [
        name
        for name, week in settings.weeks.items()
        if (week.release is None or week.release <= now)
        and (name in released or name == named or (named is None and week.release is not None))
    ]


def in_words(moment: datetime, settings: Settings) -> str:
    local = moment.astimezone(settings.zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M}"
