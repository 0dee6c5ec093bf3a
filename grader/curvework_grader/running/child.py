"""The student's process: confine it, then run steps and report each. Nothing here is trusted afterwards."""

import ast
import contextlib
import functools
import inspect
import linecache
import mmap
import os
import pickle
import random
import signal
import socket
import sys
import tempfile
import time
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.interactiveshell import ExecutionInfo
from matplotlib.figure import Figure
from pydantic_core import to_json

from curvework.answers.capture import capture
from curvework.answers.kinds.choice import TextAnswer
from curvework.answers.plain import PACKED
from curvework.answers.registry import FORMS

from . import file_modes, wire
from .complaints import CELL_FILE, TEST_FILE
from .event_loop import EventLoop
from .figures import backend as figures
from .job import PROOF, VALUE, Setup, Step
from .mending import Mender
from .recorder import clean
from .sandboxes import Sandbox
from .sandboxes.limits import limit_resources
from .shell import NotebookShell
from .trusted import Trusted

OUT_OF_MEMORY = b'{"stopped": "memory"}'
LONGEST_RESULT = 200  # characters, which is more than any number has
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
    os.chdir(Path(setup.scratch, setup.folder))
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
    if sandbox.confines and setup.tested:
        file_modes.install(Path(home, "bin"))


class _Runner:
    def __init__(self, shell: NotebookShell, setup: Setup) -> None:
        self._shell = shell
        self._recorder = shell.recorder
        self._complaints = shell.recorder.complaints
        self._complaints.instructors_files += (str(Path.cwd()),)  # a module of checks beside the notebook
        self._names = shell.user_ns
        self._mender = Mender(self._names)
        self._streams = {"stdout": sys.stdout, "stderr": sys.stderr}
        self._memory_mb = setup.memory_mb
        self._started: float | None = None
        # Kept from before any student code runs, so that replacing them later changes nothing.
        self._run_cell, self._compile, self._eval, self._capture = shell.run_cell, compile, eval, capture
        self._trusted = Trusted(self._names) if setup.tested else None
        self._loop = EventLoop() if setup.tested else None  # our own weeks have no use for one
        if self._loop:
            shell.loop_runner = self._loop.wait_for
        self._shows_every_value = False  # by the instructor's choice; nbgrader then reads the first as the mark
        if not setup.draw:
            shell.display_formatter.formatters["image/png"].pop(Figure)
        if not (setup.draw or setup.tested):  # nobody will see it, and no test will read it
            shell.display_formatter.active_types = []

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
            self._complaints.instructors_files += (f"{CELL_FILE}{self._shell.execution_count}-",)
        shown_before = self._shell.ast_node_interactivity
        run = functools.partial(self._run_cell, step.code, store_history=True)
        with self._trusted.instructors_turn() if self._trusted and step.instructors else contextlib.nullcontext():
            result = self._loop.call(run) if self._loop and not self._awaits(step.code) else run()
        NotebookShell.note(self._shell, result.error_before_exec or result.error_in_exec)
        if step.instructors and self._shell.ast_node_interactivity != shown_before:
            self._shows_every_value = self._shell.ast_node_interactivity == "all"
        if self._loop:
            self._loop.idle()
        return {}

    def _draft_step(self, step: Step) -> dict[str, Any]:
        result = self._run_cell(step.code, store_history=True)
        if error := result.error_before_exec or result.error_in_exec:
            NotebookShell.note(self._shell, error)
            self._mender.cut_short(self._shell.transform_cell(step.code), error)
        return {}

    def _mend_step(self, step: Step) -> dict[str, Any]:
        with self._shell.builtin_trap:
            self._mender.mend(step.theirs[0], self._shell.transform_cell(step.code), step.prefer_own)
        self._recorder.collect()  # the student's own statements may have failed again
        return {}

    def _awaits(self, code: str) -> bool:
        """IPython enters the event loop itself for such a cell."""
        shell = self._shell
        with contextlib.suppress(SyntaxError):
            named = "await" in code or "async" in code
            return named and shell.should_run_async(code, transformed_cell=shell.transform_cell(code))
        return False

    def _capture_step(self, step: Step) -> dict[str, Any]:
        value = self._names.get(step.code)
        if step.code == "student_id" and type(value) is int:  # a float would lose the last digits of a long id
            return {"answer": TextAnswer(text=str(value)[:300])}
        return {"answer": self._capture(value, FORMS.validate_json(step.form) if step.form else None)}

    def _test_step(self, step: Step) -> dict[str, Any]:
        """Run past IPython, whose hooks and transformers the student can change."""
        assert self._trusted and self._loop
        sys.settrace(None)
        shell, code = self._shell, step.code
        for method in [name for name in vars(shell) if name.startswith("run_")]:
            delattr(shell, method)  # a test's magics call these
        shell.count_input(code.rpartition("\n")[0])
        self._names.pop(PROOF, None)
        self._names.pop(VALUE, None)
        linecache.cache[TEST_FILE] = (len(code), None, code.splitlines(keepends=True), TEST_FILE)
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | shell.compile.flags  # with what cells imported from __future__
        if self._shows_every_value:
            compiled = self._compile(ast.Interactive(ast.parse(code).body), TEST_FILE, "single", flags)
        else:
            compiled = self._compile(code, TEST_FILE, "exec", flags)
        shell.events.trigger("pre_execute")
        shell.events.trigger("pre_run_cell", ExecutionInfo("", False, False, True, None))  # as %autoreload needs
        with (
            self._complaints.failing_the_test(step.ignored_stderr, strict=step.unanswered),
            self._trusted.test(compiled, step.theirs),
            shell.builtin_trap,
            shell.display_trap,
        ):
            ran = self._loop.call(lambda: self._eval(compiled, self._names))
            if inspect.iscoroutine(ran):
                self._loop.wait_for(ran)
        earlier, last = self._recorder.result, self._names.pop(VALUE, None)
        value = earlier if earlier and self._shows_every_value else self._as_text(last) or earlier
        shell.displayhook(last)
        return {"proof": self._names.pop(PROOF, ""), "value": value and clean(value[:LONGEST_RESULT])}

    def _as_text(self, value: object) -> str | None:
        """As a kernel shows it, except that NumPy's numbers and fractions are written as numbers too."""
        if isinstance(value, bool | np.bool_):
            return str(bool(value))
        if type(value) in (int, float):
            return repr(value)  # whatever %precision the student has set
        if isinstance(value, np.integer | np.floating | Fraction | Decimal):
            return repr(float(value))
        return None if value is None else self._shell.display_formatter.formatters["text/plain"](value)
