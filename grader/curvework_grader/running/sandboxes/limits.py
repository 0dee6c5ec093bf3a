"""Limits that the kernel keeps for a process on Linux, whichever sandbox it is in."""

import sys
from pathlib import Path

from ..job import MOST_DISK_BYTES

if sys.platform == "linux":
    import resource  # here, or each fork would load it


def limit_resources(memory_mb: int) -> None:
    """The memory limit is on top of what the warm process already uses."""
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, most in (
        (resource.RLIMIT_AS, in_use + memory_mb * 2**20),
        (resource.RLIMIT_FSIZE, MOST_DISK_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (most, most))
