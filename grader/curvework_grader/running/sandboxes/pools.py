"""Let `multiprocessing` work in confinement. Its locks normally live in /dev/shm, which all submissions would share."""

import ctypes
import mmap
from multiprocessing import heap, synchronize
from types import SimpleNamespace
from typing import Any

_REAL: Any = vars(synchronize)["_multiprocessing"].SemLock
_in_use: list[object] = []  # a semaphore's memory must outlast it


def use_private_memory() -> None:
    vars(synchronize)["_multiprocessing"] = SimpleNamespace(SemLock=_nameless_lock)
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]


def _nameless_lock(kind: int, value: int, most: int, *_: object) -> Any:
    """Shared only with processes forked from this one."""
    memory = mmap.mmap(-1, mmap.PAGESIZE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    if ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value):
        raise ValueError(f"a semaphore cannot start at {value}")
    lock = _REAL._rebuild(address, kind, most, None)
    _in_use.append((memory, lock))
    return lock
