"""Collect what a cell prints and displays, within the limits."""

import base64
import io
import sys
from types import FrameType
from typing import Any, Literal

from .job import (
    MOST_BYTES_PER_OUTPUT,
    MOST_OUTPUT_BYTES,
    MOST_OUTPUTS_PER_CELL,
    MOST_TEXT_PER_CELL,
    SHOWN_TYPES,
)

TEST_FILE = "<test>"
CUT = {"stream": "stderr", "data": {"text/plain": "[The rest of this cell's output was too long to keep.]"}}


def clean(text: str) -> str:
    return text.encode(errors="replace").decode()  # a lone surrogate cannot travel as JSON


class Recorder:
    def __init__(self) -> None:
        self._notebook_room = MOST_OUTPUT_BYTES
        self.failure: dict[str, str] | None = None
        self.testing = False
        self.instructors_files: tuple[str, ...] = (TEST_FILE,)  # how their names start
        self.clear()

    def clear(self) -> None:
        self._outputs: list[dict[str, Any]] = []
        self._text_room = MOST_TEXT_PER_CELL
        self._cut = False

    def _overflows(self) -> bool:
        full = len(self._outputs) >= MOST_OUTPUTS_PER_CELL or self._notebook_room <= 0
        self._cut |= full
        return full

    def write(self, stream: str, text: str) -> None:
        kept = text[: self._text_room]
        self._cut |= len(kept) < len(text)
        if not kept or self._overflows():
            return
        self._text_room -= len(kept)
        self._notebook_room -= len(kept)
        if not self._outputs or self._outputs[-1]["stream"] != stream:
            self._outputs.append({"stream": stream, "data": {"text/plain": ""}})
        self._outputs[-1]["data"]["text/plain"] += clean(kept)

    def display(self, bundle: dict[str, Any]) -> None:
        data = {}
        for kind in SHOWN_TYPES:
            value = bundle.get(kind)
            if isinstance(value, bytes):
                value = base64.b64encode(value).decode()
            if isinstance(value, str) and kind == "text/plain":
                value = value[:MOST_TEXT_PER_CELL]
            if isinstance(value, str) and len(value) <= MOST_BYTES_PER_OUTPUT:
                data[kind] = clean(value)
        if data and not self._overflows():
            self._notebook_room -= sum(map(len, data.values()))
            self._outputs.append({"stream": None, "data": data})

    def collect(self) -> dict[str, Any]:
        """This cell's record. The next cell starts afresh."""
        record = {"outputs": self._outputs + [CUT] * self._cut, "failure": self.failure}
        self.failure, self.testing = None, False
        self.clear()
        return record

    def fails_the_test(self, text: str, writer: FrameType) -> bool:
        """nbgrader lets a test fail by writing to stderr. A warning, or the student's own print, is not that."""
        if not self.testing or not text.strip():
            return False
        while writer.f_back and writer.f_globals.get("__name__") == "traceback":
            writer = writer.f_back
        if writer.f_globals.get("__name__") == "unittest.runner":
            return "FAILED" in text[:20]
        return writer.f_code.co_filename.startswith(self.instructors_files)


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, recorder: Recorder, name: Literal["stdout", "stderr"]) -> None:
        self._recorder = recorder
        self.name = name

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.name == "stderr" and self._recorder.fails_the_test(text, sys._getframe(1)):
            self._recorder.failure = {"name": "AssertionError", "message": clean(text[:2000])}
        self._recorder.write(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells still need it."""
