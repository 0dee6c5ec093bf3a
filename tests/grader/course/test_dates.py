"""A date is read whole, in any usual spelling, or it is refused."""

import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from curvework_grader.course.dates import END_OF_DAY, naive_utc, parse_moment

CHICAGO = ZoneInfo("America/Chicago")
DAYS = [
    "{m:%Y-%m-%d}", "{m.year}/{m.month}/{m.day}", "{m:%Y.%m.%d}", "{m.day} {m:%b %Y}", "{m:%B} {m.day}, {m.year}",
    "{m:%A}, {m.day} {m:%B %Y}", "{m:%a %b}. {m.day} {m.year}", "{m:%d-%b-%Y}", "the {m.day}th of {m:%B %Y}",
    "{m:%Y %b %d}", "{m.day}. {m:%B %Y}", "{m.day} {m:%b '%y}", "{m:%d/%b/%Y} ({m:%a})", "{m:%Y%m%d}", "{m:%d%b%Y}",
]  # fmt: skip
CLOCKS = [
    "{m:%H:%M}", "{m.hour}.{m:%M}", "{m.hour}h{m:%M}", "{m:%H} h {m:%M}m", "{m:%H%M} hrs", "{m:%H:%M:%S}",
    "{m:%H.%M.%S}", "{h}.{m:%M}{half}m", "{h}:{m:%M} {half}.m.", "{h}{m:%M}{half}m", "{h}{m:%M} {half}m",
    "{m:%I:%M:%S}\u202f{half}m", "{h}:{m:%M}{half}", "{m:%H:%M:%S.%f}",
]  # fmt: skip
ORDERS = ["{day} {clock}", "{day}, {clock}", "{day} at {clock}", "{clock} on {day}", "{day} - {clock}", "{clock} {day}"]
ZONES = {"": 6, " UTC": 0, " CST": 6, " (PST)": 8, " +05:30": -5.5, " -0800": 8, " GMT+2": -2, " Asia/Tokyo": -9}


def spellings(seed, count=500):
    """Times in the winter, when Chicago is six hours behind UTC."""
    chance = random.Random(seed)
    for _ in range(count):
        moment = datetime(2026, 11, 5) + timedelta(minutes=chance.randrange(120 * 24 * 60))
        fields = {"m": moment, "h": (moment.hour - 1) % 12 + 1, "half": "ap"[moment.hour >= 12]}
        day, clock = (chance.choice(forms).format(**fields) for forms in (DAYS, CLOCKS))
        case, zone = chance.choice([str, str.lower, str.upper]), chance.choice(list(ZONES))
        yield chance, moment, zone, chance.choice(ORDERS).format(day=case(day), clock=case(clock) + zone)


def test_every_usual_spelling_gives_the_moment_that_was_meant():
    for _, moment, zone, text in spellings(1, 2000):
        read = parse_moment(text, CHICAGO)
        assert naive_utc(read) == moment + timedelta(hours=ZONES[zone]), text
        assert (read.tzinfo is CHICAGO) == (not zone), text


def test_nothing_that_is_added_to_a_date_is_passed_over():
    strays = [
        "7",
        "45",
        "2031",
        "ish",
        "or",
        "next",
        "4:15",
        "6pm",
        "?",
        "12th",
        "June",
        "noon",
        "五",
        "Europe/Oslo UTC",
    ]
    for chance, _, _, text in spellings(2):
        stray = chance.choice(strays)
        for changed in (f"{text} {stray}", f"{stray} {text}"):
            with pytest.raises(ValueError):
                pytest.fail(f"{changed} was read as {parse_moment(changed, CHICAGO)}")


def test_no_digit_is_without_effect():
    for chance, _, _, text in spellings(3):
        place = chance.choice([index for index, letter in enumerate(text) if letter.isdigit()])
        changed = f"{text[:place]}{(int(text[place]) + chance.randint(1, 9)) % 10}{text[place + 1 :]}"
        try:
            other = parse_moment(changed, CHICAGO)
        except ValueError:
            continue
        assert other != parse_moment(text, CHICAGO), (text, changed)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((f"15 Nov 2026 {clock}", "15 23:59") for clock in ("11.59pm", "23.59", "23h59", "1159pm", "2359", "23:59p")),
        ("15.11.2026 23.59 Uhr", "15 23:59"), ("15 Nov 2026 5 p.m.", "15 17:00"), ("15 Nov 2026 17h", "15 17:00"),
        ("15 Nov 2026 12 noon", "15 12:00"), ("15 Nov 2026 12:05am", "15 00:05"), ("Sun 15 Nov 2026 24:00", "16 00:00"),
        ("11/15/26 17:00", "15 17:00"), ("Nov-15-26 5pm", "15 17:00"), ("20261115T230000Z", "15 17:00"),
        ("20261115170000", "15 17:00"), ("2026-11-15T17", "15 17:00"), ("2026-11-15T02:00-05:00", "15 01:00"),
        ("Sun Nov 15 23:00:00 UTC 2026", "15 17:00"), ("Sun, 15 Nov 2026 18:00:00 -0500 (EST)", "15 17:00"),
        ("2026-11-15 20:00:00.000000 -03", "15 17:00"), ("15 November 2026 23:00:00 o'clock GMT", "15 17:00"),
        ("2026-11-01 01:30 CDT", "01 01:30"), (datetime(2026, 11, 15, 17), "15 17:00"),
        (date(2026, 11, 15), "15 00:00"),
    ],
)  # fmt: skip
def test_what_is_meant(typed, meant):
    assert f"{parse_moment(typed, CHICAGO).astimezone(CHICAGO):%Y-%m-%d %H:%M}" == f"2026-11-{meant}"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("15 Nov 2026 midnight", "start of that day or its end"),
        ("Monday 15 Nov 2026", "is a Sunday"),
        ("15 Nov 2026 5", "more numbers"),
        ("2026-11-15 5", '"5" is not understood'),
        ("15 Nov 2026 evening", '"evening" is not understood'),
        *((typed, "needs a day, a month and a year") for typed in ("Nov 15 17", "Nov 15-16", "Nov 15, 16")),
        ("15 Nov 2026 11pm-1", "span of time"),
        ("15/11/26", "could be 15 November 2026 or 26 November 2015"),
        ("31 Nov 2026", "not a date in the calendar"),
        ("15 Nov 226", "needs a day, a month and a year"),
        *((f"15 Nov 2026 {clock}", "no time of day") for clock in ("24:01", "17:60", "13:00 am", "0pm", "11 59pm")),
        ("15 Nov 2026 23:5", "not understood"),
        ("15 Nov 2026 9:00-11:00", "span of time"),
        ("15 Nov 2026 9-11pm", "not understood"),
        ("2026-11-15 -05:00", "not understood"),
        ("2026-11-15 17:00 +25:00", "no time zone has"),
        ("2026-11-15 17:00 -0500 PST", "disagree"),
        ("2026-11-15 17:00 America/Springfield", "unknown time zone"),
        ("2027-03-14 02:30", "never comes"),
        (datetime(2027, 3, 14, 2, 30), "never comes"),
        ("2026-11-01 01:30", "comes twice.*-0500 for the first, or -0600"),
        ("2026-11-15" + " ," * 100 + " 5pm", "too long"),
        ("9999-12-31 23:00", "is not a date"),
        *((value, "Write it as") for value in (time(17), 2026, 15.11, True, "", [], 2026111517)),
    ],
)
def test_what_is_refused(typed, cause):
    with pytest.raises(ValueError, match=cause):
        parse_moment(typed, CHICAGO)


def test_a_day_is_whole_where_the_clocks_change_at_midnight():
    for name in ("America/Santiago", "America/Havana", "America/Nuuk"):
        zone = ZoneInfo(name)
        for day in (date(2026, 1, 1) + timedelta(days=number) for number in range(365)):
            end, start = parse_moment(day, zone, END_OF_DAY), parse_moment(day + timedelta(days=1), zone)
            assert naive_utc(start) - naive_utc(end) == timedelta(seconds=1), (name, day)
            assert end.astimezone(UTC).astimezone(zone).date() == day and end.tzinfo is zone
