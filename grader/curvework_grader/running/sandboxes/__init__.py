"""Ways to shut a student's process in. A new one is a file with a `Sandbox`, and an entry in `CONFINING`."""

import functools

from .interface import Sandbox
from .landlock import Landlock
from .none import NoSandbox

__all__ = ["NoSandbox", "Sandbox", "obstacle", "prepare"]

CONFINING: tuple[type[Sandbox], ...] = (Landlock,)  # the first that this machine provides is used


def obstacle() -> str | None:
    """Why this machine cannot confine code, or None if it can."""
    obstacles = [kind.obstacle() for kind in CONFINING]
    return None if None in obstacles else "; ".join(map(str, obstacles))


@functools.cache
def prepare(confined: bool, private_paths: tuple[str, ...], workspace: str, readable: tuple[str, ...] = ()) -> Sandbox:
    """`workspace` holds every run's scratch folder."""
    if not confined:
        return NoSandbox()
    for kind in CONFINING:
        if kind.obstacle() is None:
            return kind(private_paths, workspace, readable)
    raise OSError(obstacle())
