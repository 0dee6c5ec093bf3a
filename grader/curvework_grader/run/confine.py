"""Confine a process: Landlock for files, seccomp for what Landlock leaves out, and resource limits."""

import ctypes
import errno
import functools
import os
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .job import MOST_DISK_BYTES

GRADER = Path(__file__).resolve().parents[1]  # an installed copy keeps the keys in here
LEAST_LANDLOCK = 3  # the first that covers truncation
SIGNAL_SCOPING = 6

SYSTEM = [
    "/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/local/bin",
    "/usr/local/lib", "/etc/ld.so.cache", "/etc/localtime", "/etc/fonts", "/etc/alternatives", "/etc/mime.types",
    "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/dev/urandom", "/dev/random", "/dev/zero",
]  # fmt: skip

REFUSED = [
    "socket", "connect", "bind", "io_uring_setup", "ptrace", "process_vm_readv", "process_vm_writev", "pidfd_open",
    "pidfd_getfd", "pidfd_send_signal", "unshare", "setns", "mount", "bpf", "perf_event_open", "userfaultfd",
    "open_by_handle_at", "add_key", "keyctl", "request_key", "shmget", "shmat", "shmctl", "msgget", "msgsnd", "msgrcv",
    "msgctl", "semget", "semop", "semtimedop", "semctl", "mq_open", "mq_unlink", "inotify_add_watch", "fanotify_init",
    "memfd_create", "fallocate", "setpriority", "ioprio_set", "sched_setscheduler", "sched_setparam", "sched_setattr",
]  # fmt: skip
# Ordinary code such as shutil.copy calls these, so they report success and do nothing.
IGNORED = [
    "chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat", "utime", "utimes", "futimesat",
    "utimensat", "setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr",
    "setsid", "setpgid", "sched_setaffinity",
]  # fmt: skip
# fchmodat2, setxattrat, removexattrat and file_setattr: too new for some libseccomp releases to name.
TOO_NEW_TO_NAME = [452, 463, 466, 469]
SET_FILE_FLAGS = [0x40086602, 0x401C5820]  # the ioctls behind chattr


def obstacle() -> str | None:
    """Why this machine cannot confine code, or None if it can."""
    if sys.platform != "linux":
        return "confinement needs Linux (on Windows, use WSL2)"
    try:
        import py_landlock
        import pyseccomp  # noqa: F401

        version = py_landlock.get_abi_version()
    except Exception as error:
        return f"confinement needs Landlock and libseccomp ({error})"
    return None if version >= LEAST_LANDLOCK else "confinement needs Linux 6.2 or later"


@functools.cache
def prepare(private_paths: tuple[str, ...]) -> tuple[Any, Any]:
    """The rules that every submission shares. The warm process builds them once, and each fork applies its copy."""
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)
    for path, whole in _readable(private_paths):
        listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
        rules.add_path_rule(path, access=(listing | AccessFs.READ_FILE | AccessFs.EXECUTE) if whole else listing)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
    return rules, _system_call_filter()


def _readable(private_paths: tuple[str, ...]) -> Iterator[tuple[Path, bool]]:
    """Each path, and whether it may be read whole or only listed."""
    import curvework

    prefixes = {sys.prefix, sys.base_prefix}
    wanted = [*SYSTEM, *sys.path, *curvework.__path__]
    wanted += [f"{prefix}/{part}" for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    roots = {Path(path).resolve() for path in wanted if path}
    private = {GRADER, *(Path(path).resolve() for path in private_paths)}
    private |= {other for root in roots if root.is_dir() for other in root.glob(f"python3*/*-packages/{GRADER.name}")}
    importable = {Path(path).resolve() for path in sys.path}
    seen = set()

    def around_private(path: Path) -> Iterator[tuple[Path, bool]]:
        if path in private or path in seen or not path.exists():
            return
        seen.add(path)
        if not any(secret.is_relative_to(path) for secret in private):
            yield path, True
            return
        # Landlock only allows, so a folder that holds something private is allowed entry by entry.
        if path in importable and not any(Path(secret).is_relative_to(path) for secret in private_paths):
            yield path, False
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from around_private(entry)

    for root in sorted(roots):
        yield from around_private(root)


def _system_call_filter() -> Any:
    import py_landlock
    import pyseccomp as seccomp

    calls = seccomp.SyscallFilter(seccomp.ALLOW)
    refuse = seccomp.ERRNO(errno.EPERM)
    for action, names in ((refuse, REFUSED), (seccomp.ERRNO(0), IGNORED)):
        for name in names:
            calls.add_rule(action, name)
    for number in TOO_NEW_TO_NAME:
        calls.add_rule(seccomp.ERRNO(errno.ENOSYS), number)
    for request in SET_FILE_FLAGS:
        calls.add_rule(refuse, "ioctl", seccomp.Arg(1, seccomp.MASKED_EQ, 0xFFFFFFFF, request))
    for datagrams in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # unlike a stream, such a pair can send to any local address
        calls.add_rule(refuse, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, int(datagrams)))
    calls.add_rule(refuse, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))
    if py_landlock.get_abi_version() < SIGNAL_SCOPING:
        for name in ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"):
            calls.add_rule(refuse, name)
        for set_owner in (8, 15):  # F_SETOWN and F_SETOWN_EX aim a signal too
            calls.add_rule(refuse, "fcntl", seccomp.Arg(1, seccomp.MASKED_EQ, 0xFFFFFFFF, set_owner))
    return calls


def confine(prepared: tuple[Any, Any], scratch: str) -> None:
    from py_landlock import AccessFs

    rules, calls = prepared
    special = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.MAKE_SOCK | AccessFs.IOCTL_DEV
    rules.add_path_rule(scratch, access=~special)
    _drop_capabilities()
    rules.apply()
    calls.load()


def _drop_capabilities() -> None:
    """Root keeps only its right to read others' files, as the interpreter may be one. Landlock still applies."""
    if os.geteuid() != 0:
        return
    libc = ctypes.CDLL(None, use_errno=True)
    header = (ctypes.c_uint32 * 2)(0x20080522, 0)
    held = (ctypes.c_uint32 * 6)()
    libc.capget(header, held)
    dac_override = held[1] & (1 << 1)
    if libc.capset(header, (ctypes.c_uint32 * 6)(dac_override, dac_override)) != 0:
        raise OSError(ctypes.get_errno(), "could not drop root's capabilities")


def limit_resources(memory_mb: int) -> None:
    """The memory limit is on top of what the warm process already uses."""
    import resource

    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, most in (
        (resource.RLIMIT_AS, in_use + memory_mb * 2**20),
        (resource.RLIMIT_FSIZE, MOST_DISK_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (most, most))
