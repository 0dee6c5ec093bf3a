"""The student's process: confine it, then run steps and report each. Nothing here is trusted afterwards."""

import ast
import contextlib
import inspect
import linecache
import mmap
import numbers
import os
import pickle
import random
import signal
import socket
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from pydantic_core import to_json

from curvework.answers.capture import capture
from curvework.answers.kinds.choice import TextAnswer
from curvework.answers.plain import PACKED
from curvework.answers.registry import FORMS

from . import wire
from .figures import backend as figures
from .job import PROOF, VALUE, Setup, Step
from .recorder import TEST_FILE
from .sandboxes import Sandbox
from .sandboxes.limits import limit_resources
from .shell import NotebookShell
from .trusted import Trusted

OUT_OF_MEMORY = b'{"stopped": "memory"}'
STALE_INTERRUPT = 0.2  # seconds: an interrupt this early was meant for the step before


def serve(channel: socket.socket, shell: NotebookShell, sandbox: Sandbox) -> None:
    inbox = wire.Inbox(channel)
    setup: Setup = pickle.loads(inbox.wait())  # only the grader has written to this socket so far
    try:
        _move_in(setup, shell, sandbox)
    except Exception as error:
        wire.send(channel, f"{type(error).__name__}: {error}".encode())
        return
    runner = _Runner(shell, setup)
    wire.send(channel, b"%d" % os.getpid())
    own_pid = os.getpid()
    with contextlib.suppress(EOFError):
        while True:
            for step in pickle.loads(inbox.wait()):
                try:
                    reply = runner.run(step)
                except MemoryError:
                    reply = OUT_OF_MEMORY
                if os.getpid() != own_pid:
                    return  # the cell forked, and only one of the two may answer
                wire.send(channel, reply)


def _move_in(setup: Setup, shell: NotebookShell, sandbox: Sandbox) -> None:
    home = str(Path(setup.scratch, "home"))
    os.chdir(Path(setup.scratch, "work"))
    os.environ.update(HOME=home, TMPDIR=home, MPLCONFIGDIR=home, NBGRADER_EXECUTION="autograde")
    tempfile.tempdir = home
    shell.db = type(shell.db)(home)  # for %store
    # The same unseeded "random" numbers on every run, so that a regrade gives the same marks.
    random.seed(0)
    np.random.seed(0)
    if sys.platform == "linux":
        limit_resources(setup.memory_mb)
    if setup.confined and not sandbox.confines:
        raise OSError("this process has no sandbox to enter")
    sandbox.enter(setup.scratch)


class _Runner:
    def __init__(self, shell: NotebookShell, setup: Setup) -> None:
        self._shell = shell
        self._recorder = shell.recorder
        self._recorder.instructors_files += (str(Path.cwd()),)  # a module of checks beside the notebook
        self._names = shell.user_ns
        self._streams = {"stdout": sys.stdout, "stderr": sys.stderr}
        self._memory_mb = setup.memory_mb
        self._started: float | None = None
        # Kept from before any student code runs, so that replacing them later changes nothing.
        self._run_cell, self._compile, self._eval, self._capture = shell.run_cell, compile, eval, capture
        self._trusted = Trusted(self._names) if setup.tested else None
        if not setup.draw:
            shell.display_formatter.formatters["image/png"].pop(Figure)

    def run(self, step: Step) -> bytes:
        signal.signal(signal.SIGINT, self._interrupt)
        for name, stream in self._streams.items():
            if getattr(getattr(sys, name, None), "closed", True):
                setattr(sys, name, stream)  # IPython can run nothing without them
        extra: dict[str, Any] = {}
        try:
            self._started = time.monotonic()
            try:
                extra = getattr(self, f"_{step.kind}_step")(step)
            finally:
                figures.show_open_figures()
                self._started = None
        except BaseException as error:
            self._started = None
            NotebookShell.note(self._shell, error)
        record = self._recorder.collect()
        if record["failure"] and "MemoryError" in record["failure"]["name"] and not self._has_room():
            return OUT_OF_MEMORY
        return to_json(record | extra, context=PACKED)

    def _interrupt(self, *_: object) -> None:
        if self._started is not None and time.monotonic() - self._started > STALE_INTERRUPT:
            raise KeyboardInterrupt

    def _has_room(self) -> bool:
        """If the memory is still held, later cells would fail too, and the notebook must be replayed without it."""
        try:
            mmap.mmap(-1, self._memory_mb * 2**20 // 4).close()
        except OSError:
            return False
        return True

    def _cell_step(self, step: Step) -> dict[str, Any]:
        if step.instructors and step.code.strip():
            self._recorder.instructors_files += (f"<ipython-input-{self._shell.execution_count}-",)
        with self._trusted.instructors_turn() if self._trusted and step.instructors else contextlib.nullcontext():
            result = self._run_cell(step.code, store_history=True)
        NotebookShell.note(self._shell, result.error_before_exec or result.error_in_exec)
        return {}

    def _capture_step(self, step: Step) -> dict[str, Any]:
        value = self._names.get(step.code)
        if step.code == "student_id" and type(value) is int:  # a float would lose the last digits of a long id
            return {"answer": TextAnswer(text=str(value)[:300])}
        return {"answer": self._capture(value, FORMS.validate_json(step.form) if step.form else None)}

    def _test_step(self, step: Step) -> dict[str, Any]:
        """Run past IPython, whose hooks and transformers the student can change."""
        assert self._trusted
        sys.settrace(None)
        shell, code = self._shell, step.code
        for method in [name for name in vars(shell) if name.startswith("run_")]:
            delattr(shell, method)  # a test's magics call these
        shell.count_input(code.rpartition("\n")[0])
        self._names.pop(PROOF, None)
        self._names.pop(VALUE, None)
        linecache.cache[TEST_FILE] = (len(code), None, code.splitlines(keepends=True), TEST_FILE)
        compiled = self._compile(code, TEST_FILE, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        self._recorder.testing = True
        with self._trusted.test(compiled, step.theirs), shell.builtin_trap:
            ran = self._eval(compiled, self._names)
            if inspect.iscoroutine(ran):
                shell.loop_runner(ran)
        value = self._names.pop(VALUE, None)
        return {"proof": self._names.pop(PROOF, ""), "value": _score_like(value)}


def _score_like(value: object) -> str | None:
    if isinstance(value, bool | np.bool_):
        return str(bool(value))
    return repr(float(value)) if isinstance(value, numbers.Real) else None
