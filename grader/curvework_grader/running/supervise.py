"""Run a job to its end: step by step, within limits, and again without any cell that kills its process."""

import contextlib
import os
import pickle
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from ..errors import Hold
from . import sandboxes, wire
from .container import engines
from .job import MOST_OUTPUT_BYTES, MOST_REPLY_BYTES, PROOF, EngineFault, Job, Outcome, Run, Setup, Step, Stop
from .launch import STARTUP_SECONDS, Connection, launcher
from .watch import Watch

TICK = 0.25
GRACE_SECONDS = 1.0  # for an interrupted cell to stop
PROVEN = "ran to its end"

Place = tuple[int, int]  # a notebook, and a step in it


def run_job(job: Job) -> Run:
    """Raises Hold if the job could not be finished. Every executor calls this."""
    engine = engines.ENGINES.get(sandboxes.choose().kind or "") if job.confined else None
    run = engine.run if engine else _both_passes
    try:
        try:
            return run(job)
        except (EngineFault, OSError):
            return run(job)  # a dead warm process or container has been replaced by now
    except (EngineFault, OSError) as error:
        raise engine_hold(error) from error


def engine_hold(error: object) -> Hold:
    return Hold(f"The grader failed ({error}). This is not the student's fault: grade again.", passing=True)


def _both_passes(job: Job) -> Run:
    fatal: dict[Place, Stop] = {}
    shown = _Pass(job, fatal).run()
    if all(step.with_hidden_tests is None for steps in job.notebooks for step in steps):
        return Run(shown=shown)
    # Hidden tests get a run of their own, so that no output which the student sees can depend on them.
    full = tuple(tuple(replace(s, code=s.with_hidden_tests or s.code) for s in steps) for steps in job.notebooks)
    fatal = {place: why for place, why in fatal.items() if job.notebooks[place[0]][place[1]].kind == "cell"}
    return Run(shown=shown, checked=_Pass(replace(job, notebooks=full, draw=False), fatal).run())


class _Died(Exception):
    def __init__(self, place: Place, why: Stop) -> None:
        self.place, self.why = place, why


class _Pass:
    def __init__(self, job: Job, fatal: dict[Place, Stop]) -> None:
        self._job = job
        self._fatal = fatal
        self._seconds_left = job.limits.submission_seconds
        self._folder = work_folder(job.files)

    def run(self) -> list[list[Outcome]]:
        crashed_once: set[Place] = set()
        while True:
            try:
                with self._scratch() as scratch:
                    return [self._notebook(number, scratch) for number in range(len(self._job.notebooks))]
            except _Died as death:
                # The machine may have killed it. Only a crash that happens twice is the cell's doing.
                if death.why != "crash" or death.place in crashed_once:
                    self._fatal[death.place] = death.why
                crashed_once.add(death.place)

    @contextlib.contextmanager
    def _scratch(self) -> Iterator[Path]:
        scratch = Path(tempfile.mkdtemp(dir=launcher().workspace))
        try:
            work = scratch / self._folder
            work.mkdir(parents=True)
            (scratch / "home").mkdir()
            for name, content in self._job.files.items():
                path = scratch / "home" / name[2:] if name.startswith("~/") else work / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                path.chmod(0o700)  # it may be a script, and an LMS does not keep modes
            yield scratch
        finally:
            with contextlib.suppress(RecursionError, OSError):
                _open_folders(scratch)
            with contextlib.suppress(RecursionError):
                shutil.rmtree(scratch, ignore_errors=True)

    def _notebook(self, number: int, scratch: Path) -> list[Outcome]:
        job = self._job
        outcomes = {index: Outcome(stopped=why) for (book, index), why in self._fatal.items() if book == number}
        steps = [(index, step) for index, step in enumerate(job.notebooks[number]) if index not in outcomes]
        sandbox = sandboxes.choose().kind if job.confined else None
        request = {"sandbox": sandbox, "private_paths": job.private_paths, "preload": job.preload}
        tested = any(step.kind == "test" for _, step in steps)
        setup = Setup(str(scratch), job.limits.memory_mb, job.confined, job.draw, tested, self._folder)
        with launcher().connect(**request, scratch=str(scratch), readable=list(job.readable)) as connection:
            process = _Process(connection, job, setup)
            for batch in _batches(steps):
                proof = process.send([step for _, step in batch])
                for index, step in batch:
                    outcome, why = self._await(process, (number, index))
                    proven = PROVEN if step.kind == "test" and outcome.proof == proof else ""
                    if (outcome.stopped, outcome.proof) != (why, proven):
                        outcome = outcome.model_copy(update={"stopped": why, "proof": proven})
                    outcomes[index] = outcome
        return [outcomes[index] for index in sorted(outcomes)]

    def _await(self, process: "_Process", place: Place) -> tuple[Outcome, Stop | None]:
        started = process.clock
        outcome, why = process.receive(min(self._job.limits.cell_seconds, self._seconds_left))
        self._seconds_left -= max(process.clock - started, 0) + (TICK if outcome is None else 0)
        if self._seconds_left <= 0:
            raise Hold(
                f"It used up its {self._job.limits.submission_seconds:g} seconds before every cell had run. "
                "Raise the limit, or mark it by hand."
            )
        if outcome is None:
            raise _Died(place, why or "crash")
        return outcome, why


def work_folder(files: Iterable[str]) -> str:
    """Where the notebooks run: so far down that the files above them are still in the scratch folder."""
    return "work" + "/work" * max((name.split("/").count("..") for name in files), default=0)


def _open_folders(scratch: Path) -> None:
    """Only root can delete a folder that was made unreadable."""
    for parent, names, _ in os.walk(scratch):
        for folder in (Path(parent, name) for name in names):
            if not folder.is_symlink():
                folder.chmod(0o700)


def _batches(steps: Sequence[tuple[int, Step]]) -> Iterator[list[tuple[int, Step]]]:
    """Cells go ahead together, but a test or a model answer is sent only when its turn has come."""
    batch: list[tuple[int, Step]] = []
    for numbered in steps:
        if numbered[1].kind in ("test", "mend") and batch:
            yield batch
            batch = []
        batch.append(numbered)
    if batch:
        yield batch


class _Process:
    def __init__(self, connection: Connection, job: Job, setup: Setup) -> None:
        self._connection = connection
        self._inbox = wire.Inbox(connection.channel, MOST_REPLY_BYTES)
        self._room = 3 * MOST_OUTPUT_BYTES
        connection.channel.settimeout(STARTUP_SECONDS)
        wire.send(connection.channel, pickle.dumps(setup))
        try:
            greeting = self._inbox.take() or b"it did not start"
        except EOFError:
            greeting = f"the warm process died. {connection.last_words()}".strip().encode()
        if not greeting.isdigit():
            raise EngineFault(greeting.decode(errors="replace"))
        self.watch = Watch(int(greeting), Path(setup.scratch), job.limits)
        self.clock = self.watch.clock()  # when it last answered, or was last waited for

    def send(self, steps: list[Step]) -> str:
        """Returns the proof: a token that only the last line of this batch's test can produce."""
        proof = secrets.token_hex(16)
        sent = [s if s.with_hidden_tests is None else replace(s, with_hidden_tests=None) for s in steps]
        sent = [replace(s, code=f"{s.code}\n{PROOF} = {proof!r}") if s.kind == "test" else s for s in sent]
        self._connection.channel.settimeout(10)
        with contextlib.suppress(OSError):  # a dead or deaf process shows itself when its reply is due
            wire.send(self._connection.channel, pickle.dumps(sent))
        self._connection.channel.settimeout(TICK)
        return proof

    def receive(self, seconds: float) -> tuple[Outcome | None, Stop | None]:
        """The next step's outcome, or None if the process is lost, and why the step was stopped if it was."""
        last_look = started = self.clock
        why: Stop | None = None
        try:
            while (reply := self._inbox.take()) is None:
                now = self.watch.clock()
                if now - last_look >= TICK:
                    last_look = now
                    if excess := self.watch.excess():
                        return None, excess
                if now - started > seconds + GRACE_SECONDS and why:
                    return None, why
                if now - started > seconds and not why:
                    why = "time"
                    self.watch.interrupt()
            self._room -= len(reply)
            outcome = Outcome.model_validate_json(reply)
        except (EOFError, ValidationError):
            if not self._connection.parent_alive():
                raise EngineFault("the warm process died") from None
            return None, why
        finally:
            self.clock = self.watch.clock()
        if outcome.stopped == "memory" or self._room < 0:
            return None, "memory"
        return outcome, why
