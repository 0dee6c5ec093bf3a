"""Writing files so that a kill leaves the old or the new, and telling whether contents changed."""

import contextlib
import errno
import hashlib
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

GRADER = Path(__file__).resolve().parent  # an installed copy keeps the keys in here
# An installed copy carries the content inside the package. A checkout has it at the root.
CONTENT = GRADER / "bundled" if (GRADER / "bundled").is_dir() else GRADER.parents[1]
PAUSES = (0.02, 0.1, 0.5, 0)  # seconds


def write_atomically(path: Path, content: str | bytes) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    with replacing(path) as partial:
        partial.write_bytes(data)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _replace(new: Path, path: Path) -> None:
    """Windows refuses while a program has either open: a virus scanner for a moment, or Excel until it is closed."""
    for pause in PAUSES:
        with contextlib.suppress(PermissionError):
            new.replace(path)
            return
        time.sleep(pause)
    raise PermissionError(errno.EACCES, "It is read-only, or open in another program", str(path))


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make a generated folder hold exactly these files, touching only those that differ."""
    # First, since on Windows and macOS an old name may be a new one in another letter case.
    for name, path in files_under(folder).items():
        if name not in files:
            path.unlink()
    for name, content in files.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != content:
            write_atomically(path, content)


def is_litter(name: str) -> bool:
    """Files and folders that systems and editors leave behind."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def files_under(folder: Path) -> dict[str, Path]:
    """Regular files by relative name. Links are not followed: one could point at a solution."""
    found, pending = {}, [""] if folder.is_dir() else []
    while pending:
        parent = pending.pop()
        with os.scandir(f"{folder}/{parent}") as entries:
            for entry in (each for each in entries if not is_litter(each.name)):
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{parent}{entry.name}/")
                elif entry.is_file(follow_symlinks=False):
                    found[parent + entry.name] = folder / (parent + entry.name)
    return dict(sorted(found.items()))


def read_folder(folder: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in files_under(folder).items()}


def digest(*parts: object) -> str:
    """A fingerprint of bytes, mappings, and values with a stable repr."""
    running = hashlib.blake2b(digest_size=16)
    for part in parts:
        if isinstance(part, Mapping):
            part = digest(*(each for item in sorted(part.items()) for each in item))
        data = part if isinstance(part, bytes) else ascii(part).encode()
        running.update(b"%d:" % len(data))
        running.update(data)
    return running.hexdigest()


def file_digest(path: Path) -> str:
    """As `digest` of its bytes, without holding them all."""
    with path.open("rb") as file:
        running = hashlib.blake2b(b"%d:" % path.stat().st_size, digest_size=16)
        return hashlib.file_digest(file, lambda: running).hexdigest()


def text_digest(text: str) -> str:
    """A short one, which no change of spacing or line ends alters."""
    return digest(text.split())[:12]
