"""A student's deadline, and the time of hand-in that a marker copies from the LMS."""

import contextlib
import re
from datetime import datetime, tzinfo

from ..course.dates import parse_moment
from ..errors import CourseError
from ..records.book import Book


def deadline(book: Book, student: str) -> datetime | None:
    """With any extension, in the course's time zone."""
    until = book.deadlines.of(student)
    return until and until.astimezone(book.course.zone)


def typed_time(text: str, zone: tzinfo, due: datetime | None) -> datetime:
    """Canvas shows "Feb 8 at 5:12pm". A time with no year is taken in the one that puts it nearest the deadline."""
    try:
        return _with_time_of_day(text, zone)
    except ValueError as error:
        readings = []
        for year in range(due.year - 1, due.year + 2) if due and not re.search(r"\d{4}", text) else ():
            with contextlib.suppress(ValueError):
                readings.append(_with_time_of_day(f"{text} {year}", zone))
        if due and len(readings) == 3:  # fewer would mean a leap day, or that the year was read as something else
            return min(readings, key=lambda moment: abs(moment - due))
        raise CourseError(f"{error}.") from error


def _with_time_of_day(text: str, zone: tzinfo) -> datetime:
    """A day alone would be read as midnight, and could make late work look punctual."""
    moment = parse_moment(text, zone)
    if moment != parse_moment(text, zone, default_time=moment.time().replace(minute=1)):
        raise ValueError(f'"{text}" has no time of day. Write it as 2027-02-08 17:00')
    return moment
