"""Let confined code make its own script executable.

The sandbox makes the system's chmod do nothing, since it cannot tell whose file is meant. But a new file may have any
mode, and the sandbox does decide where files are made. So the mode is changed by putting a copy in the file's place.

This file is also the `chmod` command of a confined notebook, so it imports only the standard library.
"""

import contextlib
import os
import re
import shutil
import stat
import sys
from pathlib import Path
from typing import Any

PROGRAM = b"#!/usr/bin/env python3\n" + Path(__file__).read_bytes()
MOST_DESCRIPTORS = 256
CLASSES = {"u": 0o700, "g": 0o070, "o": 0o007, "a": 0o777}
RIGHTS = {"r": 0o444, "w": 0o222, "x": 0o111}
SYSTEM_CHMOD = os.chmod


def install(folder: Path) -> None:
    """For this process, and for the shells that it starts. `folder` is one of its own."""
    folder.mkdir(exist_ok=True)
    with contextlib.suppress(FileExistsError), open(_create(folder / "chmod", 0o700), "wb") as program:
        program.write(PROGRAM)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
    os.chmod = os.fchmod = chmod  # type: ignore[assignment]


def chmod(path: Any, mode: int, **options: Any) -> None:
    SYSTEM_CHMOD(path, mode, **options)
    if options.get("dir_fd") is not None:
        return
    file = Path(f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path)).resolve()
    found, mode = file.stat(), mode & 0o777 | stat.S_IRUSR  # or it could not be copied again
    if not stat.S_ISREG(found.st_mode) or stat.S_IMODE(found.st_mode) == mode:
        return
    copy = file.with_name(f".chmod-{os.getpid()}")
    with contextlib.suppress(PermissionError):  # it is not one of the notebook's own files
        with file.open("rb") as old, open(_create(copy, mode), "wb") as new:
            shutil.copyfileobj(old, new)
        try:
            _move_descriptors(found, copy)
            copy.replace(file)
        finally:
            copy.unlink(missing_ok=True)


def _create(path: Path, mode: int) -> int:
    mask = os.umask(0)
    try:
        return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    finally:
        os.umask(mask)


def _move_descriptors(old: os.stat_result, new: Path) -> None:
    """What is still to be written through an open file must reach the copy."""
    import fcntl  # Windows has none, and never comes here

    for descriptor in range(MOST_DESCRIPTORS):
        try:
            same = os.path.samestat(os.fstat(descriptor), old)
        except OSError:
            continue
        if same:
            moved = os.open(new, fcntl.fcntl(descriptor, fcntl.F_GETFL))
            os.lseek(moved, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
            os.dup2(moved, descriptor, os.get_inheritable(descriptor))
            os.close(moved)


def changed_mode(mode: int, change: str) -> int:
    """`change` is as the command takes it, such as 755 or u+x,go-w."""
    if re.fullmatch("[0-7]+", change):
        return int(change, 8)
    for clause in change.split(","):
        if not (parts := re.fullmatch("([ugoa]*)((?:[-+=][rwxX]*)+)", clause)):
            raise ValueError(f"invalid mode: {change}")
        whose = sum(CLASSES[each] for each in set(parts[1].replace("a", "ugo"))) or 0o755  # the usual umask
        for sign, letters in re.findall("([-+=])([rwxX]*)", parts[2]):
            rights = whose & sum(RIGHTS[each] for each in set(letters.replace("X", "x" if mode & 0o111 else "")))
            cleared = {"+": 0, "-": rights, "=": whose if parts[1] else 0o777}[sign]
            mode = mode & ~cleared | (0 if sign == "-" else rights)
    return mode


def main(arguments: list[str]) -> None:
    flags = [each for each in arguments if re.fullmatch("-[Rcfv]+|--.*", each)]
    recursive = any(each == "--recursive" or "R" in each for each in flags)
    try:
        change, *names = (each for each in arguments if each not in flags)
        for named in map(Path, names):
            for path in (named, *(named.rglob("*") if recursive else ())):
                chmod(path, changed_mode(stat.S_IMODE(path.stat().st_mode), change))
    except (OSError, ValueError) as error:
        sys.exit(f"chmod: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
