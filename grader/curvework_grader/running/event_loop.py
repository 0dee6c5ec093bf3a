"""A kernel runs every cell inside one event loop, so a cell can start a task that a later one awaits."""

import asyncio
import selectors
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")
BETWEEN_CELLS = 0.01  # seconds: about what a task gets while a kernel waits for the next cell


class EventLoop:
    def __init__(self) -> None:
        self._loop = asyncio.SelectorEventLoop(selectors.SelectSelector())  # the one kind that every system has
        asyncio.set_event_loop(self._loop)

    def wait_for(self, coroutine: Coroutine[Any, Any, T]) -> T:
        task = self._loop.create_task(coroutine)
        try:
            return self._loop.run_until_complete(task)
        finally:
            task.cancel()  # a cell that ran out of time must not go on during the next

    def call(self, function: Callable[[], T]) -> T:
        async def inside() -> T:
            return function()

        return self.wait_for(inside())

    def idle(self) -> None:
        if tasks := asyncio.all_tasks(self._loop):
            self.wait_for(asyncio.wait(tasks, timeout=BETWEEN_CELLS))
