"""Time whole commands."""

import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ENVIRONMENT = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float


def timed(folder: Path, *commands: list[str], memory: bool = False) -> Timing:
    """The commands run at once. The time is until the last has ended."""
    started = time.perf_counter()
    processes = [
        subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        for command in commands
    ]
    peak, done = [0], threading.Event()
    if memory:  # reading it takes time from the command
        threading.Thread(target=_watch_memory, args=(processes[0].pid, peak, done), daemon=True).start()
    printed = [process.communicate()[0] for process in processes]
    seconds = time.perf_counter() - started
    done.set()
    for command, process, output in zip(commands, processes, printed, strict=True):
        if process.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{output.decode()}")
    return Timing(seconds, peak[0] / 2**20)


def _watch_memory(pid: int, peak: list[int], done: threading.Event) -> None:
    """The whole family's memory, with shared pages counted once."""
    while not done.wait(2):
        try:
            parent = psutil.Process(pid)
            family = [parent, *parent.children(recursive=True)]
            used = [each.memory_full_info() for each in family]
            peak[0] = max(peak[0], sum(getattr(each, "pss", each.rss) for each in used))
        except psutil.Error:
            continue


def _stock(folder: Path, assignment: str, *patterns: str) -> float:
    """Marks and then feedback, with a process for each pattern of student ids."""
    steps = ("autograde", "generate_feedback")
    commands = ([["nbgrader", step, assignment, "--force", "--student", who] for who in patterns] for step in steps)
    return sum(timed(folder, *together).seconds for together in commands)


def stock_class_seconds(folder: Path, assignment: str) -> float:
    return _stock(folder, assignment, "*")


def stock_seconds(folder: Path, assignment: str, students: list[str], processes: int = 1) -> float:
    """Stock nbgrader's seconds for each further submission. The ids differ only in their last place.

    Its start-up is timed on one student a process and left out, which is what a large class would see.
    """

    def seconds(chosen: list[str]) -> float:
        shares = (chosen[start::processes] for start in range(processes))
        return _stock(folder, assignment, *(f"{ids[0][:-1]}[{''.join(each[-1] for each in ids)}]" for ids in shares))

    sample = students[: len(students) // processes * processes]
    return (seconds(sample) - seconds(sample[:processes])) / (len(sample) - processes)
