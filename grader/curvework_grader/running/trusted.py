"""Give a test the functions that its author meant, even if the student has replaced them.

This stops cheap tricks only: it shares a process with the student's code.
"""

import builtins
import contextlib
import dis
import inspect
import sys
import unittest
from collections.abc import Collection, Iterator
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

CHECKING_MODULES = ("math", "numpy", "numpy.testing", "pandas.testing", "pytest", "nose.tools")


class Trusted:
    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._kept = {name: value for name, value in (vars(builtins) | names).items() if _is_tool(value)}
        self._owners: dict[Any, dict[str, Any]] = {each: dict(vars(each)) for each in (builtins, unittest.TestCase)}
        self._stderr = sys.stderr
        self._folder = str(Path.cwd())
        self._watch_checking_modules()

    @contextlib.contextmanager
    def instructors_turn(self) -> Iterator[None]:
        """Whatever is defined, replaced or deleted in here is meant."""
        names, stderr = dict(self._names), sys.stderr
        owners = {owner: dict(vars(owner)) for owner in self._owners}
        try:
            yield
        finally:
            self._stderr = self._stderr if sys.stderr is stderr else sys.stderr
            for owner, before in owners.items():
                _follow(self._owners[owner], before, vars(owner))
            for value in _follow(self._kept, names, self._names):
                module = value if inspect.ismodule(value) else sys.modules.get(getattr(value, "__module__", ""))
                if inspect.ismodule(module) and str(vars(module).get("__file__")).startswith(self._folder):
                    self._owners.setdefault(module, dict(vars(module)))
            self._watch_checking_modules()

    @contextlib.contextmanager
    def test(self, code: CodeType, theirs: Collection[str]) -> Iterator[None]:
        """`theirs` are the names that the answers are meant to define or build on."""
        sys.stderr = self._stderr
        for owner, kept in self._owners.items():
            now = vars(owner)
            for name in [name for name, value in kept.items() if now.get(name) is not value]:
                if owner is builtins or (name not in theirs and _is_swap(name, kept[name], now.get(name))):
                    setattr(owner, name, kept[name])
        used = (name for name in self._tools_used(code) if name in self._names and name not in theirs)
        swapped = {name: self._names[name] for name in used if _is_swap(name, self._kept[name], self._names[name])}
        originals = {name: self._kept[name] for name in swapped}
        self._names.update(originals)
        try:
            with self.instructors_turn():
                yield
        finally:
            self._names.update({name: own for name, own in swapped.items() if self._names.get(name) is originals[name]})

    def _watch_checking_modules(self) -> None:
        for module in filter(None, map(sys.modules.get, CHECKING_MODULES)):
            if module not in self._owners:
                self._owners[module] = dict(vars(module))

    def _tools_used(self, test: CodeType) -> set[str]:
        """By the test, and by the instructor's functions that it calls."""
        used: set[str] = set()
        pending = [test]
        while pending:
            code = pending.pop()
            pending += filter(inspect.iscode, code.co_consts)
            loads = {each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_NAME", "LOAD_GLOBAL")}
            for name in loads & self._kept.keys() - used:
                used.add(name)
                if inspect.isfunction(tool := self._kept[name]) and tool.__globals__ is self._names:
                    pending.append(tool.__code__)
        return used


def _is_tool(value: object) -> bool:
    return issubclass(type(value), FunctionType | BuiltinFunctionType | MethodType | ModuleType | type)


def _follow(kept: dict[str, Any], before: dict[str, Any], after: Any) -> list[Any]:
    """Copy the changes between `before` and `after` into `kept`, and return the new tools."""
    changed = {name: value for name, value in list(after.items()) if before.get(name, before) is not value}
    for name in (*changed, *before.keys() - after.keys()):
        kept.pop(name, None)
    tools = {name: value for name, value in changed.items() if _is_tool(value)}
    kept.update(tools)
    return list(tools.values())


def _is_swap(name: str, original: object, now: object) -> bool:
    """A library's function of the same name is not one: `from numpy import *` and reloading a module are honest."""
    if now is original or inspect.ismodule(now) or not (callable(now) or inspect.ismodule(original)):
        return False
    home = getattr(now, "__module__", None) or "numpy"  # NumPy's ufuncs may not say
    return home == "__main__" or getattr(sys.modules.get(home), name, None) is not now
