"""The warm process. It forks on request and cleans up afterwards, and never sees a key or anyone's work.

Each request brings two sockets: the channel, which only the fork reads, and a leash. When the leash closes, because the
run is over or because the grader died, the fork and all that it started are killed.
"""

import contextlib
import ctypes
import gc
import json
import os
import selectors
import shutil
import signal
import socket
import sys
import traceback
from typing import Any

from . import sandboxes
from .internals import always_fork
from .shell import NotebookShell
from .warm import preload, warm_shell

PR_SET_CHILD_SUBREAPER = 36


def serve_forks(control: socket.socket) -> None:
    shell = warm_shell(rehearse=True)
    always_fork()
    _start_collecting()
    from . import child  # noqa: F401  (loaded here, since a confined process cannot read the grader)

    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    selector = selectors.DefaultSelector()
    selector.register(control, selectors.EVENT_READ)
    try:
        while True:
            for ready, _ in selector.select():
                if ready.fileobj is not control:
                    _end(ready.data)
                    selector.unregister(ready.fd)
                    os.close(ready.fd)
                    continue
                message, descriptors, _, _ = socket.recv_fds(control, 1 << 16, 2)
                if not message:
                    return
                channel, leash = descriptors
                selector.register(leash, selectors.EVENT_READ, _fork(channel, json.loads(message), shell))
                os.close(channel)
    finally:
        for watched in selector.get_map().values():
            if watched.data:
                _end(watched.data)


def _start_collecting() -> None:
    """The collector was off while the libraries loaded, and a short notebook seldom needs it."""
    gc.set_threshold(50_000)
    gc.freeze()
    gc.enable()


def _fork(channel: int, request: dict[str, Any], shell: NotebookShell) -> int:
    from .child import serve
    from .sandboxes.system_calls import die_with_parent

    preload(tuple(request["preload"]))
    private, readable = tuple(request["private_paths"]), tuple(request["readable"])
    sandbox = sandboxes.prepare(request["sandbox"], private, request["workspace"], readable)
    sandbox.reserve(request["scratch"])
    gc.freeze()  # the collector would otherwise touch, and so copy, every page
    if pid := os.fork():
        with contextlib.suppress(OSError):
            os.setpgid(pid, pid)
        return pid
    try:
        os.setpgid(0, 0)
        die_with_parent()
        os.dup2(1, 2)  # the zygote's own errors go to a log; the student's process gets no way to it
        _own_descriptors({channel, *sandbox.descriptors})
        os.set_inheritable(channel, False)
        serve(socket.socket(fileno=channel), shell, sandbox)
    finally:
        os._exit(0)


def _own_descriptors(kept: set[int]) -> None:
    """Close the other runs' sockets. An open font is opened again, or every fork would share one position in it."""
    for descriptor in map(int, os.listdir("/proc/self/fd")):  # noqa: PTH208  (pathlib triples the time)
        if descriptor <= 2 or descriptor in kept:
            continue
        if os.path.isfile(entry := f"/proc/self/fd/{descriptor}"):  # noqa: PTH113
            again = os.open(entry, os.O_RDONLY)
            os.lseek(again, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
            os.dup2(again, descriptor, inheritable=False)
            descriptor = again
        with contextlib.suppress(OSError):  # one of them was the listing's own
            os.close(descriptor)


def _end(group: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-group, 0)


def serve_once(port: int, token: str) -> None:
    """Where there is no safe fork, each notebook gets a cold process."""
    channel = socket.create_connection(("127.0.0.1", port))
    channel.sendall(token.encode())
    shell = warm_shell(rehearse=False)
    _start_collecting()
    from .child import serve

    serve(channel, shell, sandboxes.NoSandbox())


def main() -> None:
    mode, *arguments = sys.argv[1:]
    del sys.argv[1:]
    if mode == "once":
        serve_once(int(arguments[0]), sys.stdin.readline().strip())
        return
    control = socket.socket(fileno=int(arguments[0]))
    try:
        serve_forks(control)
    except Exception:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        with contextlib.suppress(OSError):
            sandboxes.clear_up()
            shutil.rmtree(arguments[1], ignore_errors=True)
        os._exit(0)
