"""Collect what a cell prints and displays, within the limits."""

import base64
import io
import sys
from typing import Any, Literal

from .complaints import Complaints
from .job import (
    MOST_BYTES_PER_OUTPUT,
    MOST_OUTPUT_BYTES,
    MOST_OUTPUTS_PER_CELL,
    MOST_TEXT_PER_CELL,
    SHOWN_TYPES,
)

CUT = {"stream": "stderr", "data": {"text/plain": "[The rest of this cell's output was too long to keep.]"}}


def clean(text: str) -> str:
    return text.encode(errors="replace").decode()  # a lone surrogate cannot travel as JSON


class Recorder:
    def __init__(self) -> None:
        self._notebook_room = MOST_OUTPUT_BYTES
        self.failure: dict[str, str] | None = None
        self.result: str | None = None  # as text, the first value that the step showed as a cell's result
        self.complaints = Complaints()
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
        self.failure = self.result = None
        self.clear()
        return record


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, recorder: Recorder, name: Literal["stdout", "stderr"]) -> None:
        self._recorder = recorder
        self.name = name

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.name == "stderr":
            self._recorder.complaints.hear(text, sys._getframe(1))
        self._recorder.write(self.name, text)
        return len(text)

    def flush(self) -> None:
        self._recorder.complaints.end_piece()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells still need it."""
