"""Dates as people and programs write them. An ambiguous one is refused, never guessed."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

END_OF_DAY = time(23, 59, 59)
# Abbreviations with one meaning. CST, IST and BST have several, and count only in a zone that uses them.
HOURS_FROM_UTC = {
    "UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip


def parse_moment(
    value: object, zone: tzinfo = UTC, default_time: time = time.min, abbreviations_of: tzinfo | None = None
) -> datetime:
    """An aware datetime. `zone` and `default_time` fill in what is not written. Raises ValueError with the cause."""
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=zone)
    if isinstance(value, date):
        return datetime.combine(value, default_time, zone)
    text = " ".join(str(value).split())[:200]
    if re.fullmatch(r"\d{10}(\.\d+)?", text):
        return datetime.fromtimestamp(float(text), UTC)
    try:
        return _parse_text(text, zone, default_time, abbreviations_of or zone)
    except (parser.ParserError, OverflowError, KeyError, OSError) as error:
        raise ValueError(f'"{text}" is not a date. Write it as 2027-02-08 17:00') from error


def _parse_text(written: str, zone: tzinfo, default_time: time, home: tzinfo) -> datetime:
    text = re.sub(r"(?i)\b(?:UTC|GMT) ?(?=[+-]\d)", "", written)  # dateutil reverses the sign of UTC+2
    text = re.sub(r"(?i)\bnoon\b", "12:00", text)
    text = re.sub(r"(?i)(?<=\d)\s*(utc|gmt)$", " UTC", text)
    if named := re.search(r"\s([A-Z][A-Za-z]+/[A-Za-z_/+-]+)$", text):
        zone, text = ZoneInfo(named[1]), text[: named.start()]

    def read(default: datetime, **order: bool) -> datetime:
        return parser.parse(text, default=default, tzinfos=lambda name, offset: _zone(name, offset, home), **order)

    moment, check = read(datetime(2000, 1, 1, 0)), read(datetime(2004, 3, 3, 1))
    if moment.date() != check.date():
        raise ValueError(f'"{written}" needs a day, a month and a year. Write it as 2027-02-08 17:00')
    if not re.match(r"\D*\d{4}", text):
        others = (read(datetime(2000, 1, 1), **order).date() for order in ({"dayfirst": True}, {"yearfirst": True}))
        if other := next((day for day in others if day != moment.date()), None):
            raise ValueError(
                f'"{written}" could be {moment:%d %B %Y} or {other:%d %B %Y}. Write it year first, as {moment:%Y-%m-%d}'
            )
    if moment.hour != check.hour:
        moment = datetime.combine(moment.date(), default_time, moment.tzinfo)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _zone(name: str | None, offset: int | None, home: tzinfo) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is None:
        return None
    for month in (1, 7):
        season = datetime(date.today().year, month, 15, tzinfo=home)
        if season.tzname() == name:
            return timezone(season.utcoffset() or timedelta())
    if name not in HOURS_FROM_UTC:
        raise ValueError(f'the time zone "{name}" is unknown or has several meanings. Write an offset, as in -06:00')
    return timezone(timedelta(hours=HOURS_FROM_UTC[name]))


def naive_utc(moment: datetime) -> datetime:
    """The form in which nbgrader's gradebook keeps times."""
    return moment.astimezone(UTC).replace(tzinfo=None)
