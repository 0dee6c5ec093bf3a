"""In nbgrader a test fails if anything reaches stderr while it runs.

So it does here, but for two things that say nothing about the answer: a library's warning, and the student's own print.
"""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from types import FrameType

from .job import MOST_TEXT_PER_CELL

TEST_FILE = "<test>"
CELL_FILE = "<ipython-input-"
WARNINGS = ("warnings", "_py_warnings")  # Python 3.14 has it in two modules


class Complaints:
    def __init__(self) -> None:
        self.instructors_files: tuple[str, ...] = (TEST_FILE,)  # how their names start
        self._heard: list[str] | None = None  # in the pieces that a kernel would send
        self._strict = False
        self._listener = 0

    @contextlib.contextmanager
    def failing_the_test(self, ignored: str, strict: bool) -> Iterator[None]:
        """`ignored` is nbgrader's pattern for harmless text. If `strict`, nothing else is excused."""
        heard = self._heard = [""]
        self._strict, self._listener = strict, os.getpid()
        # Programs that the test starts write to the descriptor, and not to sys.stderr.
        with tempfile.TemporaryFile() as programs:
            before = os.dup(2)
            os.dup2(programs.fileno(), 2)
            try:
                yield
            finally:
                self._heard = None
                os.dup2(before, 2)
                os.close(before)
            programs.seek(0)
            heard.append(programs.read(MOST_TEXT_PER_CELL).decode(errors="replace"))
        if complaints := [text for text in heard if text and not (ignored and re.search(ignored, text))]:
            raise AssertionError("".join(complaints))

    def hear(self, text: str, writer: FrameType) -> None:
        if self._heard is None or (not self._strict and self._excused(text, writer)):
            return
        if os.getpid() != self._listener:
            os.write(2, text.encode(errors="replace"))  # what a fork keeps is lost with it
        self._heard[-1] += text[: MOST_TEXT_PER_CELL - len(self._heard[-1])]

    def end_piece(self) -> None:
        if self._heard and self._heard[-1]:
            self._heard.append("")

    def _excused(self, text: str, writer: FrameType) -> bool:
        """The nearest caller that is in the notebook answers for what a library writes."""
        warning = False
        frame: FrameType | None = writer
        while frame:
            code, module = frame.f_code, frame.f_globals.get("__name__")
            if module == "unittest.runner" and not warning:
                return "FAILED" not in text[:20]  # it reports success on stderr too
            warning |= module in WARNINGS
            if code.co_filename.startswith(self.instructors_files):
                return warning and "warn" not in code.co_names
            if code.co_filename.startswith(CELL_FILE):
                return True
            frame = frame.f_back
        return warning
