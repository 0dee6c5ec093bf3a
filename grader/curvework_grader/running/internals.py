"""Every use of another library's private names, each only on the versions that it was tested with.

matplotlib's are too many for one file, and are in `figures/`.
"""

import ctypes
import mmap
import multiprocessing
import sys
from multiprocessing import context, heap, synchronize
from types import SimpleNamespace
from typing import Any, NoReturn

TESTED_PYTHONS = ((3, 11), (3, 12), (3, 13), (3, 14))
TESTED_IPYTHON = (9, 19)
TESTED_MATPLOTLIB = "3.11.2"


def skip_formatting_tracebacks(shell: Any) -> None:
    """IPython formats one for its history, which takes longer than most cells. Another version is only slower."""
    from IPython import version_info

    def only_its_name(exception: BaseException, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

    if version_info[:2] == TESTED_IPYTHON:
        shell._format_exception_for_storage = only_its_name
        shell._showtraceback = lambda kind, error, lines: shell.note(error)


def always_fork() -> None:
    """Make `multiprocessing` fork, whichever way it is asked to start a process. The others need a socket or /dev/shm.

    `set_start_method` would not do: it may be called only once, and that call is the student's.
    """
    if sys.version_info[:2] in TESTED_PYTHONS:
        fork, private = multiprocessing.get_context("fork"), vars(context)
        private["_concrete_contexts"].update(spawn=fork, forkserver=fork)
        private["_default_context"]._default_context = fork


def keep_locks_private() -> None:
    """The locks of `multiprocessing` normally live in /dev/shm, which all submissions would share."""
    if sys.version_info[:2] not in TESTED_PYTHONS:
        synchronize.SemLock.__init__ = _no_locks  # type: ignore[method-assign]
        return
    real = vars(synchronize)["_multiprocessing"].SemLock
    in_use = []  # a semaphore's memory must outlast it

    def nameless_lock(kind: int, value: int, most: int, *_: object) -> Any:
        """Shared only with processes forked from this one."""
        memory = mmap.mmap(-1, mmap.PAGESIZE)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        if ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value):
            raise ValueError(f"a semaphore cannot start at {value}")
        lock = real._rebuild(address, kind, most, None)
        in_use.append((memory, lock))
        return lock

    vars(synchronize)["_multiprocessing"] = SimpleNamespace(SemLock=nameless_lock)
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]


def _no_locks(*args: Any, **kwargs: Any) -> NoReturn:
    """A missing module is our machine's fault, and holds the work. A refusal by the sandbox would cost its marks."""
    raise ModuleNotFoundError("'multiprocessing' cannot be confined on this version of Python")
