"""A real IPython shell that behaves as a notebook's kernel does, and records instead of sending."""

import builtins
import getpass
import linecache
import re
import subprocess
import sys
import traceback
from typing import Any

from IPython.core.autocall import ExitAutocall
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from pandas import DataFrame
from traitlets.config import Config

from .complaints import CELL_FILE, TEST_FILE
from .internals import skip_formatting_tracebacks
from .job import MOST_TEXT_PER_CELL, SHOWN_TYPES
from .recorder import Recorder, Stream, clean

INSTALLS = re.compile(r"\s*(\S*python\S*\s+-m\s+)?(pip3?|conda|mamba|uv)\s+(\S+\s+)*?(install|add)\b")
NOT_INSTALLED = "Nothing is installed while a notebook is graded, so this line was skipped.\n"
MAY_BE_MAGIC = re.compile(r"(?m)[%!?]|^[^\S\n]*[,;/]")  # every escape that IPython has


class _Transformer(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        """Tokenising a cell in search of magics takes longer than running most cells."""
        return super().do_token_transforms(lines) if any(map(MAY_BE_MAGIC.search, lines)) else lines


class _Hook(DisplayHook):
    shell: Any

    def quiet(self) -> bool:
        return any(";" in cell for cell in self.shell.history_manager.input_hist_parsed[-1:]) and super().quiet()

    def compute_format_data(self, result: Any) -> Any:
        """A table is shown as HTML, so laying it out as text too would be wasted."""
        if type(result) is DataFrame:
            bundle, details = self.shell.display_formatter.format(result, exclude=["text/plain"])
            if 0 < len(bundle.get("text/html", "")) <= MOST_TEXT_PER_CELL:
                return bundle, details
        return super().compute_format_data(result)

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        recorder = self.shell.recorder
        recorder.result = recorder.result or format_dict.get("text/plain")
        recorder.display(format_dict)


class _Publisher(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.recorder.display(data)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.recorder.clear()


class NotebookShell(InteractiveShell):
    recorder: Recorder
    display_formatter: Any
    inline = True  # only Jupyter's inline backend closes figures when a cell ends

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        self.note(sys.exception())  # IPython's own formatting takes longer than most cells

    showsyntaxerror = showindentationerror = show_usage_error = showtraceback

    def note(self, error: BaseException | None) -> None:
        if error is not None and self.recorder.failure is None:
            self.recorder.failure = describe(error)

    def count_input(self, code: str) -> None:
        """Put code that is run some other way into the history, so that `In[-2]` is the cell above it."""
        if code.strip() and self.history_manager:
            self.history_manager.store_inputs(self.execution_count, code)
            self.execution_count += 1

    def should_run_async(self, raw_cell: str, **known: Any) -> bool:
        """IPython compiles each cell once more to find out."""
        if "await" not in raw_cell and "async" not in raw_cell:
            return False
        return super().should_run_async(raw_cell, **known)

    def ask_exit(self) -> None:
        """exit() in a notebook ends nothing until the cell is over, and later cells should still be marked."""

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> tuple[Any, str]:
        import matplotlib

        from .figures.backend import BACKEND

        self.inline = gui in (None, "auto", "inline")
        wanted = "agg" if gui == "agg" else BACKEND
        if matplotlib.get_backend() != wanted:
            matplotlib.use(wanted)
        return gui, "inline"

    def system(self, cmd: str) -> None:
        command = self.var_expand(cmd, depth=1)
        if INSTALLS.match(command[:500]):
            self.recorder.write("stdout", NOT_INSTALLED)
            return
        with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            assert process.stdout
            while chunk := process.stdout.read(MOST_TEXT_PER_CELL):
                sys.stdout.write(chunk.decode(errors="replace"))
        self.user_ns["_exit_code"] = process.returncode


def describe(error: BaseException) -> dict[str, str]:
    """The exception, and the last line of the notebook's own code on the way to it."""
    places = [(frame.f_code.co_filename, number) for frame, number in traceback.walk_tb(error.__traceback__)]
    own = [place for place in places if place[0].startswith((CELL_FILE, TEST_FILE))]
    line = linecache.getline(*own[-1]) if own else ""
    try:
        message = str(error)
    except Exception:
        message = ""
    if isinstance(error, SyntaxError):
        line, message = str(error.text or line), str(error.msg)
    return {"name": type(error).__name__[:200], "message": clean(message[:2000]), "line": clean(line.strip()[:300])}


def _no_input(*args: Any, **kwargs: Any) -> str:
    raise StdinNotImplementedError("Nobody can type an answer to input() while a notebook is graded.")


def make_shell() -> NotebookShell:
    config = Config()
    config.HistoryManager.enabled = False  # it would start a thread, and a fork must have none
    shell = NotebookShell.instance(config=config, displayhook_class=_Hook, display_pub_class=_Publisher)
    shell.recorder = Recorder()
    skip_formatting_tracebacks(shell)
    shell.input_transformer_manager = _Transformer()
    shell.display_formatter.active_types = list(SHOWN_TYPES)
    shell.user_ns["exit"] = shell.user_ns["quit"] = ExitAutocall(shell)
    shell.set_hook("show_in_pager", lambda *args, **kwargs: None, 0)
    for installer in ("pip", "conda", "mamba", "uv"):
        shell.register_magic_function(lambda line: shell.recorder.write("stdout", NOT_INSTALLED), "line", installer)
    for kernels_own in ("autosave", "clear", "less", "more", "man", "connect_info"):
        shell.register_magic_function(lambda line: None, "line", kernels_own)
    shell.run_line_magic("load_ext", "storemagic")
    builtins.input = getpass.getpass = _no_input
    sys.breakpointhook = lambda *args, **kwargs: None
    sys.stdout, sys.stderr = Stream(shell.recorder, "stdout"), Stream(shell.recorder, "stderr")
    return shell
