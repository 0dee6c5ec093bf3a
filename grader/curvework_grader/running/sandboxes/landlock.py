"""Linux's own sandbox: Landlock for files, and seccomp for what Landlock leaves out."""

import ctypes
import errno
import os
import socket
import struct
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...files import GRADER
from ..internals import keep_locks_private
from .interface import Sandbox

LEAST_LANDLOCK = 3  # the first that covers truncation
SIGNAL_SCOPING = 6
O_PATH = 0o10000000  # a Python that was built for old systems, as conda's 3.11.0 was, does not name it
PR_SET_SECCOMP, SECCOMP_MODE_FILTER, BPF_INSTRUCTION_BYTES = 22, 2, 8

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


class Landlock(Sandbox):
    """Landlock allows only what both of two layers do.

    Hiding the keys takes hundreds of rules, so that layer is kept ready in the kernel. The short one, which hides other
    submissions and forbids all else, is finished by each fork.
    """

    @staticmethod
    def obstacle() -> str | None:
        if sys.platform != "linux":
            return "confinement needs Linux (on Windows, use WSL2)"
        try:
            import py_landlock
            import pyseccomp  # noqa: F401

            version = py_landlock.get_abi_version()
        except Exception as error:
            return f"confinement needs Landlock and libseccomp ({error})"
        return None if version >= LEAST_LANDLOCK else "confinement needs Linux 6.2 or later"

    def __init__(self, private_paths: tuple[str, ...], workspace: str, readable: tuple[str, ...]) -> None:
        import py_landlock as landlock
        from py_landlock import AccessFs

        vars(os).setdefault("O_PATH", O_PATH)  # py_landlock needs it too
        reading = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE
        # A layer that does not mention REFER forbids moving a file to another folder.
        without_keys = landlock.create_ruleset(landlock.RulesetAttr(reading | AccessFs.REFER))
        always = [(Path(workspace), reading | AccessFs.REFER), (Path(os.devnull), AccessFs.READ_FILE)]
        data = [
            (path, AccessFs.READ_DIR if name.endswith("/") else reading if path.is_dir() else AccessFs.READ_FILE)
            for name in readable
            if (path := Path(name)).exists()
        ]
        for path, access in [*_readable(private_paths, _graders()), *always, *data]:
            place = os.open(path, os.O_PATH)
            landlock.add_rule(without_keys, landlock.PathBeneathAttr(access, place))
            os.close(place)

        without_peers = landlock.Landlock(strict=False)
        for path, access in [*_readable((workspace,)), *data]:
            without_peers.add_path_rule(path, access=access)
        without_peers.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
        self._without_keys, self._without_peers, self._system_calls = without_keys, without_peers, _system_call_filter()
        self.descriptors = {without_keys}  # no student may hold it: it could add rules for later forks

    def enter(self, scratch: str) -> None:
        from py_landlock import AccessFs, restrict_self

        keep_locks_private()
        special = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.MAKE_SOCK | AccessFs.IOCTL_DEV
        self._without_peers.add_path_rule(scratch, access=~special)
        _drop_capabilities()
        self._without_peers.apply()
        restrict_self(self._without_keys, None)
        os.close(self._without_keys)
        _filter_system_calls(self._system_calls)


def _roots() -> set[Path]:
    import curvework

    prefixes = {sys.prefix, sys.base_prefix}
    wanted = [*SYSTEM, *sys.path, *curvework.__path__]
    wanted += [f"{prefix}/{part}" for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    return {Path(path).resolve() for path in wanted if path}


def _graders() -> set[Path]:
    return {GRADER, *(other for root in _roots() for other in root.glob(f"python3*/*-packages/{GRADER.name}"))}


def _readable(private_paths: tuple[str, ...], packages: Iterable[Path] = ()) -> Iterator[tuple[Path, Any]]:
    """Each path, and whether it may be read or only listed. The names in a private package may be listed."""
    from py_landlock import AccessFs

    private = {*packages, *(Path(path).resolve() for path in private_paths)}
    importable = {Path(path).resolve() for path in sys.path}
    seen = set()

    def around_private(path: Path) -> Iterator[tuple[Path, Any]]:
        if path in private or path in seen or not path.exists():
            return
        seen.add(path)
        if not any(secret.is_relative_to(path) for secret in private):
            yield path, AccessFs.READ_FILE | AccessFs.EXECUTE | (AccessFs.READ_DIR if path.is_dir() else 0)
            return
        # Landlock only allows, so a folder that holds something private is allowed entry by entry.
        if path in importable and not any(Path(secret).is_relative_to(path) for secret in private_paths):
            yield path, AccessFs.READ_DIR
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from around_private(entry)

    for root in sorted(_roots()):
        yield from around_private(root)


def _system_call_filter() -> bytes:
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
    with tempfile.TemporaryFile() as compiled:
        calls.export_bpf(compiled)
        compiled.seek(0)
        return compiled.read()


def _filter_system_calls(program: bytes) -> None:
    """libseccomp's own `load` would compile the filter again in every fork."""
    instructions = ctypes.create_string_buffer(program)
    described = struct.pack("HP", len(program) // BPF_INSTRUCTION_BYTES, ctypes.addressof(instructions))
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, described) != 0:
        raise OSError(ctypes.get_errno(), "could not filter system calls")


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
