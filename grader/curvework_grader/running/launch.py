"""Start students' processes: forked from one warm process on Linux, and cold elsewhere.

This module imports little, so that a command can start warming before it loads anything else.
"""

import atexit
import contextlib
import json
import os
import secrets
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CAN_FORK = sys.platform == "linux"
STARTUP_SECONDS = 300
INHERITED = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "PYTHONPATH", "LD_LIBRARY_PATH", "TZ")
FIXED = {
    # One thread each: submissions already fill the cores, and a fork must have no threads.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",  # Apple's Accelerate
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "2",  # each thread would otherwise reserve 64 MB of the memory limit
    "USER": "student",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "LANG": "C.UTF-8",
}


@dataclass(frozen=True)
class Connection:
    channel: socket.socket
    parent_alive: Callable[[], bool]
    last_words: Callable[[], str]  # of the warm process that it came from, which may have been replaced since


def environment() -> dict[str, str]:
    """It is rebuilt, since the TA's may hold passwords."""
    kept = {name: value for name, value in os.environ.items() if name in INHERITED or name.startswith("OPENBLAS_")}
    return kept | FIXED | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), kept.get("PATH", "")])}


def _start(workspace: Path, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
    variables = environment() | {"IPYTHONDIR": str(workspace / "ipython")}
    program = f"import gc; gc.disable(); from {__package__}.zygote import main; main()"  # imports make little garbage
    command = [sys.executable, "-P", "-c", program, *map(str, arguments)]
    return subprocess.Popen(command, env=variables, cwd=workspace, stdout=subprocess.DEVNULL, **options)


def _closed(silent: socket.socket) -> bool:
    """For a socket to which the other end never writes."""
    poller = select.poll()
    poller.register(silent, select.POLLIN)
    return bool(poller.poll(0))


class Launcher:
    def __init__(self) -> None:
        self.workspace = Path(tempfile.mkdtemp(prefix="curvework-")).resolve()
        self._zygote: subprocess.Popen[bytes] | None = None
        self._used = False
        if CAN_FORK:
            self._log = tempfile.TemporaryFile()  # noqa: SIM115
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                # In a session of its own, it outlives a killed grader just long enough to clean up.
                self._zygote = _start(
                    self.workspace, "fork", theirs.fileno(), self.workspace,
                    pass_fds=[theirs.fileno()], start_new_session=True, stdin=subprocess.DEVNULL, stderr=self._log,
                )  # fmt: skip

    @property
    def alive(self) -> bool:
        return self._zygote is None or (self._control.fileno() >= 0 and not _closed(self._control))

    def last_words(self) -> str:
        if self._zygote is None or self._log.closed:
            return ""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._zygote.wait(1)
        return "".join(os.pread(self._log.fileno(), 1 << 16, 0).decode(errors="replace").splitlines()[-1:])

    def connect(self, **request: object) -> contextlib.AbstractContextManager[Connection]:
        """A new process. It and all that it started are dead when the context ends."""
        self._used = True
        return self._fork(request | {"workspace": str(self.workspace)}) if self._zygote else self._cold()

    @contextlib.contextmanager
    def _fork(self, request: dict[str, object]) -> Iterator[Connection]:
        (channel, their_channel), (leash, their_leash) = socket.socketpair(), socket.socketpair()
        with channel, leash:
            with their_channel, their_leash:
                sockets = [their_channel.fileno(), their_leash.fileno()]
                socket.send_fds(self._control, [json.dumps(request).encode()], sockets)
            try:
                yield Connection(channel, lambda: not _closed(leash), self.last_words)
            finally:
                with contextlib.suppress(OSError):
                    leash.shutdown(socket.SHUT_WR)
                    leash.settimeout(STARTUP_SECONDS)
                    leash.recv(1)  # the zygote lets go once they are all gone

    @contextlib.contextmanager
    def _cold(self) -> Iterator[Connection]:
        import psutil

        token = secrets.token_hex(16).encode()
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(STARTUP_SECONDS)
            port = server.getsockname()[1]
            process = _start(self.workspace, "once", port, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
            try:
                assert process.stdin
                with process.stdin:
                    process.stdin.write(token + b"\n")
                with server.accept()[0] as channel:
                    if channel.recv(len(token)) != token:
                        raise ConnectionError("something other than the notebook's process connected")
                    yield Connection(channel, lambda: True, self.last_words)
            finally:
                with contextlib.suppress(psutil.Error):
                    for descendant in psutil.Process(process.pid).children(recursive=True):
                        descendant.kill()
                process.kill()
                process.wait()

    def close(self) -> None:
        if self._zygote:
            self._control.close()
            if not self._used:
                self._zygote.kill()  # it may still be warming, for nothing
            self._zygote.wait()
            self._log.close()
        shutil.rmtree(self.workspace, ignore_errors=True)


_current: Launcher | None = None
_lock = threading.Lock()
_this_thread = threading.local()


def give_up_on(event: threading.Event) -> None:
    """Once the event is set, this thread starts nothing more: it would take a stopped run for a fault, and retry."""
    _this_thread.abandoned = event.is_set


def check_not_stopped() -> None:
    if getattr(_this_thread, "abandoned", bool)():
        raise InterruptedError("grading was stopped")


def launcher() -> Launcher:
    """This process's launcher, started or restarted as needed."""
    global _current
    with _lock:
        check_not_stopped()
        if _current is None or not _current.alive:
            _current = Launcher()
            atexit.register(_current.close)
        return _current


def stop_all() -> None:
    """End every run now, as after Ctrl-C."""
    global _current
    with _lock:
        if _current is not None:
            _current.close()
            _current = None
