"""Measure every speed target in one run, and print Markdown tables."""

import argparse
import compileall
import os
import platform
import sys
import tempfile
import time
from datetime import date
from pathlib import Path
from subprocess import CalledProcessError

import curvework
import curvework_grader
from curvework_grader.authoring.create import create_course
from curvework_grader.running.executors import cores

from . import classes, commands
from .scale import scale
from .table import table

PARTS = ("weeks", "sandboxes", "plain", "commands", "demo", "scale")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--weeks", nargs="+", help="default: all of them")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--stock-sample", type=int, default=4, choices=range(2, 10), help="how many stock grades")
    options = parser.parse_args()
    for package in (curvework, curvework_grader):
        compileall.compile_dir(package.__path__[0], quiet=1)
    started, size, sample = time.monotonic(), options.students, options.stock_sample
    print(f"{cores()} cores, {platform.machine()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        course = create_course(scratch / "weeks", date(2026, 1, 5), "benchmark")
        names = [course.resolve(week) for week in options.weeks or course.assignments()]
        parts = {
            "weeks": classes.weeks(course, names, size, sample),
            "sandboxes": classes.sandboxes(course, names[0], size),
            "plain": classes.plain(scratch / "plain", size, sample),
            "commands": commands.commands(scratch / "commands"),
            "demo": commands.demo(scratch / "clone"),
            "scale": scale(scratch / "scale", size),
        }
        targets = []
        for part in options.only:
            try:
                targets += parts[part]
                print(f"{part} ended after {(time.monotonic() - started) / 60:.1f} minutes.", file=sys.stderr)
            except CalledProcessError as error:  # the other parts' figures are still worth having
                print(f"{part} stopped, since {' '.join(error.cmd)} failed:\n{error.output}", file=sys.stderr)
    row = table("Work", "Measured", "Target", "Met")
    for target in targets:
        row(*target.cells())
    print(f"\nThe benchmark took {(time.monotonic() - started) / 60:.0f} minutes.")


if __name__ == "__main__":
    main()
