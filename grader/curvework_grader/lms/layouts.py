"""Recognise a download by its names, and sort its files into attempts."""

import os
import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from ..assignments import Assignment
from ..records.people import People, Person
from .archive import Members, put
from .download import Attempt, Download, is_notebook, visible
from .plain import read_plain

# Each may lie in any folder, as it does once it has been unpacked and packed again.
MOODLE = re.compile(
    r"(?:[^/]*/)*?(?P<folder>(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_)[a-z]+(?P<old>_?)/?(?P<file>.+)", re.S
)
BLACKBOARD = re.compile(
    r"(?:[^/]*/)*?(?P<head>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.S
)
CANVAS = re.compile(
    r"(?:[^/]*/)*?(?P<prefix>(?:(?P<anon_late>LATE_)?anon_(?P<anon>[A-Za-z0-9]+)"
    r"|(?P<name>[^/A-Z ]*?)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*))"
    r"_(?:(?P<upload>[1-9]\d{0,17})_|(?=(?:text|link)\.html$)))(?P<file>[^/]+)",
    re.S,
)
Matches = dict[str, re.Match[str]]


def recognise(members: Members, assignment: Assignment, known: People) -> Download:
    for pattern in (MOODLE, BLACKBOARD, CANVAS):
        found = {name: match for name in members if (match := pattern.fullmatch(name))}
        others = [name for name in members if name not in found]
        if not found or len(found) < sum(map(is_notebook, others)):
            continue
        if pattern is MOODLE:
            download = _moodle(members, found)
        elif pattern is BLACKBOARD:
            download = _blackboard(members, found, assignment, known)
        elif len({match["id"] for match in found.values()}) == len({m.group("id", "name") for m in found.values()}):
            download = _canvas(members, found, assignment)
        else:
            break  # a number that several students share, such as a year, is no user id
        download.unplaced |= dict.fromkeys(others, f"it is not named as {download.source.title()} names files")
        return download
    return read_plain(members, assignment, known)


def _moodle(members: Members, found: Matches) -> Download:
    attempts: dict[str, Attempt] = {}
    for name, match in found.items():
        folder = f"{match['folder']}file{match['old']}"
        attempt = attempts.setdefault(match["id"], Attempt(match["id"], Person(name=match["name"]), address=folder))
        put(attempt.files, visible(match["file"]), members[name])
    # Under anonymous marking everybody is called "Participant", in the site's language.
    names = {attempt.who.name for attempt in attempts.values()}
    if names == {"Participant"} or (len(names) == 1 < len(attempts) and " " not in min(names)):
        return Download("moodle", [replace(attempt, who=Person()) for attempt in attempts.values()])
    return Download("moodle", list(attempts.values()))


def _blackboard(members: Members, found: Matches, assignment: Assignment, known: People) -> Download:
    download, attempts = Download("blackboard"), dict[tuple[str, str], Attempt]()
    receipts = {match.group("head", "time"): members[name] for name, match in found.items() if not match["file"]}
    signed = {}
    for (head, _), receipt in receipts.items():
        line = re.match(r"[^:\n]*: *(.*) \((.+)\)\s*\n", receipt.read()[:500].decode("utf-8-sig", errors="replace"))
        if line and head.endswith(f"_{line[2]}"):
            signed[head] = Person(name=line[1], login=line[2])
    # The title and the username may both hold underscores. The title is what all the names share.
    titles = [head.removesuffix(person.login) for head, person in signed.items()]
    title = os.path.commonprefix(titles or [match["head"] for match in found.values()])  # noqa: RUF071
    title = title[: title.rfind("_") + 1]
    for name, match in found.items():
        head = match["head"]
        try:
            when = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S").replace(tzinfo=assignment.course.zone)
        except ValueError:
            download.unplaced[name] = "its date does not exist"
            continue
        endings = (head[gap.end() :] for gap in re.finditer("_", head))
        login = next((each for each in endings if known.find("id", each)), None) or head.removeprefix(title)
        who = signed.get(head, Person(login=login))
        attempt = attempts.setdefault((head, match["time"]), Attempt(who.login, who, when=when))
        if match["file"]:
            put(attempt.files, visible(match["file"]), members[name])
    for key, attempt in attempts.items():
        attempt.files = attempt.files or {"receipt.txt": receipts[key]}
    download.attempts = list(attempts.values())
    return download


def _canvas(members: Members, found: Matches, assignment: Assignment) -> Download:
    download, uploads = Download("canvas"), defaultdict(list)
    for match in sorted(found.values(), key=lambda match: -int(match["upload"] or 0)):
        uploads[match["id"] or f"anon-{match['anon']}"].append(match)
    for account, matches in uploads.items():
        newest = matches[0]
        latest = Attempt(account, Person(name=newest["name"] or "", canvas_id=newest["id"] or ""))
        for match in matches:
            name = _first_name(visible(match["file"]), assignment)
            attempt = replace(latest, files={}, serial=None) if name in latest.files else latest
            if attempt is not latest:
                download.attempts.append(attempt)
            if not attempt.files:
                attempt.late = bool(match["late"] or match["anon_late"])
                attempt.serial = int(match["upload"]) if match["upload"] else None
                attempt.address = match["prefix"]
            attempt.files[name] = members[match.string]
        # The student's code asks for helper.py, whatever Canvas has called it.
        for name, member in list(latest.files.items()):
            if not is_notebook(name) and not name.casefold().endswith(".zip"):
                latest.files.setdefault(_unnumbered(name), member)
        download.attempts.append(latest)
    return download


def _unnumbered(name: str) -> str:
    return re.sub(r"(?<=[^/])-\d{1,2}(?=\.\w+$)", "", name)


def _first_name(name: str, assignment: Assignment) -> str:
    """A notebook's name before Canvas numbered a repeated upload. part-1 and part-2 may be two notebooks."""
    bare = _unnumbered(name)
    if not is_notebook(name) or PurePosixPath(name).stem in assignment.sources:
        return name
    return bare if PurePosixPath(bare).stem in assignment.sources or len(assignment.sources) == 1 else name
