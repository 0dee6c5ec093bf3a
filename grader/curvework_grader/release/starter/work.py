"""Bring a kit's notebooks into the student's own folder, without ever overwriting their work."""

import hashlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .renamed import renamed_copy

LEDGER = ".received.json"  # the newest kit so far, and the checksum of each file as it was last handed out
PUT_BACK = "Put back blank: {} was missing. If you renamed it, your work is in the renamed file: hand in that one."
NEW = "New: "


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def receive(kit: Path, manifest: dict[str, Any], work: Path) -> tuple[list[str], bool]:
    """Returns what to tell the student, and whether this is their newest kit. An older one only fills gaps."""
    ledger = _read_ledger(work)
    newest = manifest["edition"] >= ledger["edition"]
    news = [] if newest else ["You have already used a newer kit than this one, and its notebooks are kept."]
    for name, released in manifest["files"].items():
        original, own = kit / "originals" / manifest["edition"] / name, work / name
        last = ledger["files"].get(name)
        renamed = renamed_copy(original, work) if last and own.suffix == ".ipynb" and not own.exists() else None
        if renamed:
            news.append(f"Your {own.name} is now {renamed.relative_to(work)}. For a blank one, copy {original}")
        if not (renamed or own.exists()):
            _write(own, original.read_bytes())
            news += [NEW + name if last is None else PUT_BACK.format(name)] if own.suffix == ".ipynb" else []
        elif not newest:
            continue
        elif released != last and (held := checksum((renamed or own).read_bytes())) != released:
            if held == last and not renamed:
                _write(own, original.read_bytes())
                news.append(f"Corrected: {name} (you had not changed it)")
            else:
                beside = next(path for path in _corrected_names(own) if not path.exists())
                _write(beside, original.read_bytes())
                news.append(f"Corrected: {name}. Yours is untouched, and the new one is beside it: {beside.name}")
        ledger["files"][name] = released
    ledger["edition"] = max(ledger["edition"], manifest["edition"])
    _write(work / LEDGER, json.dumps(ledger, indent=1).encode())
    return news, newest


def first_new_lesson(news: list[str]) -> str | None:
    return min((line.removeprefix(NEW) for line in news if line.startswith(NEW) and "-lesson." in line), default=None)


def _read_ledger(work: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((work / LEDGER).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {"edition": "", "files": {}}  # with no record, every file that differs counts as the student's own


def _corrected_names(own: Path) -> Iterator[Path]:
    yield own.with_stem(f"{own.stem}-corrected")
    yield from (own.with_stem(f"{own.stem}-corrected-{number}") for number in itertools.count(2))


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.new")
    partial.write_bytes(content)
    partial.replace(path)
