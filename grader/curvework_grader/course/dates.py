"""Dates as people and programs write them. Every part of one is understood, or it is refused.

Each reader takes its own part out of the text, and nothing may be left. General date parsers pass over what they do not
expect, and would read 11.59pm as 11pm.
"""

import contextlib
import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

END_OF_DAY = time(23, 59, 59)
MOST_CHARACTERS = 200
ADVICE = "Write it as 2027-02-08 17:00"
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
# Abbreviations with one meaning. CST, IST and BST have several, and count only in a zone that uses them.
HOURS_FROM_UTC = {
    "UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip


def _any_of(names: list[str]) -> str:
    """Each name, whole or cut short after three letters or more."""
    spellings = (name[:length] for name in names for length in range(3, len(name) + 1))
    return rf"(?<![a-z])({'|'.join(spellings)})(?![a-z])\.?"


MONTH, WEEKDAY = _any_of(MONTHS), _any_of(WEEKDAYS)
PLACE = r"(?<![a-z])[a-z]{2,}/[a-z][\w/+-]*"  # America/Chicago
OFFSET = r"(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?(?![\d:])"
NUMERIC_DAY = r"(?<![\d:])(\d{1,4})(?:(?P<mark>[-/]|\. ?)(\d\d?)(?P=mark)(\d{1,4})|(?<=\d{4}) (\d\d) (\d\d))(?![\d:])"
WITH_LONG_YEAR = r"(?=\d{4}\D|(?:\d\d?\D+){2}\d{4})"  # as 17.00.00 is not
SECONDS = r"(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?"
HALF = r" ?(?P<half>[ap])(?:\.? ?m)?\b\.?"
UNIT = r" ?(?:h|hrs?|hours|uhr)\b"
CLOCKS = (
    rf"T?(?P<hour>\d\d?)(?P<mark>[:.])(?P<minute>\d\d)(?:(?P=mark){SECONDS})?(?:{HALF}|{UNIT}| o'clock)?",  # 11.59pm
    rf"(?P<hour>\d\d?)(?P<minute>\d\d)?{HALF}",  # 5 p.m., 1159pm
    r"(?P<hour>\d\d?) ?h ?(?P<minute>\d\d)(?:m|min)?",  # 23h59
    rf"(?P<hour>\d\d?)(?P<minute>\d\d)?{UNIT}",  # 17h, 2359 hrs
    rf"T(?P<hour>\d\d)(?:(?P<minute>\d\d)(?:{SECONDS})?)?",  # ISO 8601 without its colons
    r"(?!19|20)(?P<hour>\d\d)(?P<minute>\d\d)",  # 2359, where it cannot be a year
)


class _Unclear(ValueError):
    """Its message goes on from the quoted text."""


class _Unread:
    """The parts of a text that no reader has taken yet."""

    def __init__(self, text: str) -> None:
        self.text = text

    def take(self, pattern: str, leaving: str = " ") -> re.Match[str] | None:
        if found := re.search(pattern, self.text, re.IGNORECASE | re.ASCII):
            self.text = self.text[: found.start()] + found.expand(leaving) + self.text[found.end() :]
        return found


def parse_moment(
    value: object, zone: tzinfo = UTC, default_time: time = time.min, abbreviations_of: tzinfo | None = None
) -> datetime:
    """An aware datetime. `zone` and `default_time` fill in what is not written. Raises ValueError with the cause.

    If the value names no zone, the result's tzinfo is `zone` itself.
    """
    if isinstance(value, datetime) and value.tzinfo:
        return value
    text = " ".join(str(value).split())
    if re.fullmatch(r"(?!20\d\d[01]\d[0-3]\d[0-2]\d)\d{10}(\.\d+)?", text):  # seconds since 1970, not 2027020817
        return datetime.fromtimestamp(float(text), UTC)
    try:
        if len(text) > MOST_CHARACTERS:
            raise _Unclear(f"is too long to be a date. {ADVICE}")
        return _read(text, zone, default_time, abbreviations_of or zone)
    except _Unclear as error:
        raise ValueError(f'"{text[:MOST_CHARACTERS]}" {error}') from None
    except (ValueError, OverflowError) as error:
        raise ValueError(f'"{text}" is not a date: {error}. {ADVICE}') from error


def _read(text: str, zone: tzinfo, default_time: time, home: tzinfo) -> datetime:
    unread = _Unread(text.translate(str.maketrans("−–‑’", "---'")))
    unread.take(r"^(\d{4})(\d\d)(\d\d)(?=\d{4}(\d\d)?\b)", r"\1-\2-\3T")
    unread.take(r"(?<![\d.,])(\d{4})(\d\d)(\d\d)(?!\d)", r"\1-\2-\3")
    zones = _take_zones(unread)
    weekday, month = unread.take(WEEKDAY), unread.take(MONTH, r" \1 ")
    numeric = None if month else unread.take(WITH_LONG_YEAR + NUMERIC_DAY) or unread.take(NUMERIC_DAY)
    clock, offset = _take_clock(unread)
    fields = [numeric[n] for n in (1, 3, 4, 5, 6) if numeric[n]] if numeric else _take_fields(unread)
    abbreviation = _last_word(unread)
    day = _day(fields)
    if weekday and not WEEKDAYS[day.weekday()].startswith(weekday[1].title()):
        raise _Unclear(f"names the wrong weekday: {day:%Y-%m-%d} is a {WEEKDAYS[day.weekday()]}. Correct one of them")
    zones += filter(None, (offset, _abbreviated(abbreviation, home, day.year) if abbreviation else None))

    wall = datetime.combine(day, default_time) if clock is None else datetime.combine(day, time.min) + clock
    if len(zones) > 1:
        wall = _agreed(wall, zones)
    moment = wall.replace(tzinfo=zones[0] if zones else zone)
    first, second = (naive_utc(moment.replace(fold=fold)) for fold in (0, 1))
    if first == second or len(zones) > 1:
        return moment
    if clock is None or clock == timedelta(days=1):  # a day has one start and one end, whatever the clocks do
        return moment.replace(fold=wall.hour >= 12)
    if first > second:
        raise _Unclear(f"never comes in {moment.tzinfo}, because the clocks go forward then. Write another time")
    raise _Unclear(
        f"comes twice in {moment.tzinfo}, because the clocks go back then. "
        f"Add {moment:%z} for the first, or {moment.replace(fold=1):%z} for the second"
    )


def _take_zones(unread: _Unread) -> list[tzinfo]:
    zones: list[tzinfo] = []
    if place := unread.take(PLACE):
        try:
            zones.append(ZoneInfo(place[0]))
        except (KeyError, ValueError, OSError):
            raise _Unclear(f'names an unknown time zone, "{place[0]}". Use one such as America/Chicago') from None
    if offset := unread.take(rf"(?:UTC|GMT) ?{OFFSET}"):
        zones.append(_fixed(offset))
    return zones


def _take_clock(unread: _Unread) -> tuple[timedelta | None, tzinfo | None]:
    """The time since the start of the day, and any offset that follows it."""
    if unread.take(r"\bmidnight\b"):
        raise _Unclear("could be the start of that day or its end. Write 00:00 or 24:00 in place of midnight")
    unread.take(r"\b(12([:.]00)? ?)?(noon|midday)\b", "12:00")
    found = next(filter(None, (unread.take(rf"(?<![\d:+-]){form}(?![:.]?\d)(?: ?{OFFSET})?") for form in CLOCKS)), None)
    if not found:
        return None, None
    parts = found.groupdict()
    hour, minute, second = (int(parts.get(name) or 0) for name in ("hour", "minute", "second"))
    half = (parts.get("half") or "").lower()
    contradicted = (half == "a" and hour > 12) or (half == "p" and hour in (0, 24))
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    microseconds = int((parts.get("fraction") or "")[:6].ljust(6, "0"))
    clock = timedelta(hours=hour, minutes=minute, seconds=second, microseconds=microseconds)
    if contradicted or max(minute, second) > 59 or clock > timedelta(days=1):
        raise _Unclear(f'has "{found[0]}", which is no time of day. {ADVICE}')
    if not found["sign"]:
        return clock, None
    as_programs_write = found[0].startswith("T") or parts.get("second")
    if re.search(r"\S-", found[0]) and not as_programs_write and (half or int(found["hours"]) > hour):
        raise _Unclear("could be a span of time. Write one time, with a space before any offset")
    return clock, _fixed(found)


def _take_fields(unread: _Unread) -> list[str]:
    """The numbers and the month's name, in their order. A short year may be an hour, unless as in Nov-15-26."""
    unread.take(r"(?<=\d)(st|nd|rd|th)\b")
    unread.take(r"'(\d\d)\b", r" 20\1")
    joined = re.search(r"([-/.]) ?\w+ ?\1\d\d", unread.text)
    fields = []
    while found := unread.take(rf"\d+|{MONTH}"):
        fields.append(found[0])
    return fields if len(fields) > 3 or joined or any(re.fullmatch(r"\d{4}", each) for each in fields) else []


def _last_word(unread: _Unread) -> str | None:
    """Only a zone's abbreviation may be left, among the words and marks that join the parts."""
    words = [
        word for word in re.findall(r"[^ ,;./()@-]+", unread.text) if word.lower() not in ("at", "on", "of", "the")
    ]
    if len(words) == 1 and (
        words[0].upper() in HOURS_FROM_UTC or re.fullmatch(r"[A-Za-z]{1,4}[Tt]|[A-Z]{3}", words[0])
    ):
        return words[0].upper()
    if words:
        raise _Unclear(f'is not a date: "{" ".join(words)}" is not understood. {ADVICE}')
    return None


def _day(fields: list[str]) -> date:
    """The one day that the fields can mean, in any order that people use."""
    if len(fields) > 3:
        raise _Unclear(f"has more numbers than a date and a time of day. {ADVICE}")
    if len(fields) < 3:
        raise _Unclear(f"needs a day, a month and a year. {ADVICE}")
    first, second, third = fields
    days = []
    for year, month, day in ((third, first, second), (third, second, first), (first, second, third)):
        if re.fullmatch(r"\d\d|19\d\d|[2-9]\d{3}", year) and re.fullmatch(r"\d\d?", day):
            named = (number for number, name in enumerate(MONTHS, 1) if name[:3] == month[:3].title())
            with contextlib.suppress(ValueError):
                days.append(date(int(f"20{year}"[-4:]), next(named, 0) or int(month), int(day)))
    if not days:
        raise _Unclear(f"is not a date in the calendar. {ADVICE}")
    if other := next((day for day in days if day != days[0]), None):
        raise _Unclear(f"could be {days[0]:%d %B %Y} or {other:%d %B %Y}. Write it year first, as {days[0]:%Y-%m-%d}")
    return days[0]


def _fixed(offset: re.Match[str]) -> tzinfo:
    size = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
    signed = size if offset["sign"] == "+" else -size
    if not timedelta(hours=-12) <= signed <= timedelta(hours=14):
        raise _Unclear(f"has an offset from UTC that no time zone has. {ADVICE}")
    return timezone(signed)


def _abbreviated(name: str, home: tzinfo, year: int) -> tzinfo:
    for month in (1, 7):
        season = datetime(year, month, 15, tzinfo=home)
        if (season.tzname() or "").upper() == name:
            return timezone(season.utcoffset() or timedelta())
    if name not in HOURS_FROM_UTC:
        raise _Unclear(f'has "{name}", which is no time zone or has several meanings. Write an offset, as in -06:00')
    return timezone(timedelta(hours=HOURS_FROM_UTC[name]))


def _agreed(wall: datetime, zones: list[tzinfo]) -> datetime:
    """A zone may be named twice, as in -0500 (EST)."""
    for reading in (wall, wall.replace(fold=1)):
        if len({zone.utcoffset(reading) for zone in zones}) == 1:
            return reading
    raise _Unclear("names time zones that disagree. Keep one")


def naive_utc(moment: datetime) -> datetime:
    """The form in which nbgrader's gradebook keeps times."""
    return moment.astimezone(UTC).replace(tzinfo=None)
