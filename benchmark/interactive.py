"""What a person waits for: a practice check, and the next answer to mark."""

import json
import re
import statistics
import subprocess
import time
import urllib.request
from pathlib import Path

import curvework as cw
from curvework_grader.assignments import Assignment
from curvework_grader.course.folder import Course

from .timing import ENVIRONMENT

REPEATS = 30


def practice_check(notebooks: Path) -> float:
    """The slowest question's first check, on a wrong answer of the right form."""
    (path,) = notebooks.glob("*-practice.json")
    wrong = {"number": 1.234, "model": cw.fit("wage ~ educ", cw.load("wages"))}
    times = []
    for name, question in json.loads(path.read_bytes())["questions"].items():
        names = {"practice": cw.Practice(path), name: wrong.get(question["form"]["kind"], "x")}
        started = time.perf_counter()
        eval(f"practice.check({name!r})", names)
        times.append(time.perf_counter() - started)
    return max(times)


def next_answer(folder: Path, week: str) -> float:
    """The median time to save full marks and fetch the next answer, over HTTP."""
    graded = Assignment.load(Course.open(folder), week).templates[0].graded
    number, slot = next((number, slot) for number, slot in enumerate(graded, 1) if slot.role == "answer")
    command = ["curvework", "mark", week, "--no-browser"]
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            question = re.search(r"http://\S+", server.stdout.readline())[0] + f"question/{number}/"
            local = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            local.open(question).read()
            shown, times = json.load(local.open(question + "next")), []
            for _ in range(REPEATS):
                mark = {"seen": shown["version"], "met": None, "typed": f"{slot.points:g}", "words": ""}
                started = time.perf_counter()
                answer, body = f"{question}answer/{shown['handle']}", json.dumps(mark).encode()
                local.open(urllib.request.Request(answer, body, {"Content-Type": "application/json"})).read()
                shown = json.load(local.open(f"{question}next?after={shown['handle']}"))
                times.append(time.perf_counter() - started)
        finally:
            server.kill()
    return statistics.median(times)
