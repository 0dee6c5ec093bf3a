"""Measure every speed target in one run, and print Markdown tables."""

import argparse
import compileall
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from statistics import median

import curvework
import curvework_grader
from curvework_grader.assignments import Assignment
from curvework_grader.authoring.create import create_course
from curvework_grader.course.folder import Course
from curvework_grader.demo.simulate import simulate_class
from curvework_grader.running.executors import cores

from . import interactive, plain_course
from .timing import ENVIRONMENT, stock_class_seconds, stock_seconds, timed

ROOT = Path(__file__).resolve().parents[1]


def table(*columns: str) -> Callable[..., None]:
    def row(*cells: object) -> None:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)

    print()
    row(*columns)
    row(*["---"] * len(columns))
    return row


def grade(folder: Path, name: str, *options: str, memory: bool = False) -> tuple[float, float]:
    timing = timed(folder, ["curvework", "grade", name, *options], memory=memory)
    return timing.seconds, timing.peak_mb


def bare_seconds(folder: Path, week: str) -> float:
    environment = ENVIRONMENT | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    return float(subprocess.check_output([sys.executable, "-m", "benchmark.bare", week], cwd=folder, env=environment))


def afresh(folder: Path, name: str) -> float:
    """Files that a last run left would not be written again."""
    course = Course.open(folder)
    for made in (course.cache, course.records / "autograded", course.records / "feedback"):
        shutil.rmtree(made, ignore_errors=True)
    return grade(folder, name, "--force")[0]


def against_stock(folder: Path, name: str, students: list[str], sample: int, whole: bool) -> tuple[float, list[str]]:
    """The two take turns, so that a drift in the machine's speed favours neither."""
    runs = [afresh(folder, name)]
    before = (
        stock_class_seconds(folder, name) / len(students) if whole else stock_seconds(folder, name, students[:sample])
    )
    runs.append(afresh(folder, name))
    serial = before if whole else (before + stock_seconds(folder, name, students[:sample])) / 2
    paired = stock_seconds(folder, name, students[:sample], processes=2)
    runs.append(afresh(folder, name))
    fastest, ours, slowest = sorted(run / len(students) for run in runs)
    ratios = f"{serial / ours:.1f} ({serial / slowest:.0f} to {serial / fastest:.0f})"
    return ours, [name, f"{ours:.3f}", f"{serial:.2f}", ratios, f"{paired:.2f}", f"{paired / ours:.1f}"]


COMPARISON = ("Assignment", "curvework, s", "Stock, s", "Times faster", "Two stock processes, s", "Times faster")


def weeks(course: Course, names: list[str], size: int, sample: int, whole: bool) -> None:
    row = table(*COMPARISON, "Bare cells, s", "Ours / bare")
    for name in names:
        students = simulate_class(Assignment.load(course, name), size, damaged=False)
        ours, cells = against_stock(course.folder, name, students, sample, whole)
        bare = bare_seconds(course.folder, name) / cores()
        row(*cells, f"{bare:.3f}", f"{ours / bare:.2f}")


def plain(folder: Path, size: int, sample: int, whole: bool) -> None:
    students = plain_course.make(folder, size)
    row = table(*COMPARISON)
    for name in plain_course.ASSIGNMENTS:
        row(*against_stock(folder, name, students, sample, whole)[1])


def scale(course: Course, name: str, size: int, sample: int) -> None:
    folder, row = course.folder, table("Work", "Seconds", "Peak MB")
    for students in (size, 10 * size):
        simulate_class(Assignment.load(course, name), students)
        seconds, peak = grade(folder, name, "--force", memory=True)
        row(f"`grade --force`, {students:,} students", f"{seconds:.1f}", f"{peak:.0f}")
        if students == size:
            with (folder / "solutions" / name / "key.py").open("a") as key:
                key.write("\nCORRECTED = True\n")
            row(f"`grade` after a change to the key alone, {size:,} students", f"{grade(folder, name)[0]:.1f}", "")
    output = str(folder / "marks.csv")
    for command in (["grade", name], ["export", name, "--output", output], ["report", name], ["status"]):
        label = f"`{command[0]}`{', nothing changed' * (command[0] == 'grade')}, {10 * size:,} students"
        row(label, f"{median(timed(folder, ['curvework', *command]).seconds for _ in range(3)):.1f}", "")
    one = stock_seconds(folder, name, course.submitters(name)[:sample])
    row("Stock nbgrader, one more submission", f"{one:.1f}", "")
    row(f"The next answer in `mark`, {10 * size:,} students", f"{interactive.next_answer(folder, name):.3f}", "")
    row("A practice check", f"{interactive.practice_check(folder / 'notebooks' / name):.4f}", "")
    row("`curvework --help`", f"{timed(folder, ['curvework', '--help']).seconds:.2f}", "")
    row(
        "`python -c 'import curvework'`", f"{timed(folder, [sys.executable, '-c', 'import curvework']).seconds:.2f}", ""
    )


def main() -> None:
    parts = ("weeks", "plain", "scale")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--weeks", nargs="+", help="default: all of them")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--stock-sample", type=int, default=9, choices=range(4, 10), help="how many stock grades")
    parser.add_argument("--stock-whole", action="store_true", help="stock grades every student: 15 minutes a week")
    options = parser.parse_args()
    for package in (curvework, curvework_grader):
        compileall.compile_dir(package.__path__[0], quiet=1)
    started = time.monotonic()
    print(f"{cores()} cores, {platform.machine()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch:
        if "weeks" in options.only:
            course = create_course(Path(scratch, "weeks"), date(2026, 1, 5), "benchmark")
            names = [course.resolve(week) for week in options.weeks or course.assignments()]
            weeks(course, names, options.students, options.stock_sample, options.stock_whole)
        if "plain" in options.only:
            plain(Path(scratch, "plain"), options.students // 2, options.stock_sample, options.stock_whole)
        if "scale" in options.only:
            course = create_course(Path(scratch, "scale"), date(2026, 1, 5), "benchmark")
            week = course.resolve(options.weeks[0] if options.weeks else "3")
            scale(course, week, options.students, options.stock_sample)
    print(f"\nThe benchmark took {(time.monotonic() - started) / 60:.0f} minutes.")


if __name__ == "__main__":
    main()
