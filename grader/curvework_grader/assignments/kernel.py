"""Have nbgrader run the instructor's own notebook in a real kernel. No student's code ever comes here."""

import contextlib
import copy
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest import mock

from jupyter_client.manager import start_new_kernel
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import Execute, IgnorePattern, InstantiateTests, instantiatetests
from traitlets.config import Config

from ..course.folder import QUIET
from ..files import write_atomically
from ..running.supervise import work_folder

KERNEL = "python3"  # curvework's own Python, in which students' code runs too
SILENT: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def with_tests_written(step: InstantiateTests, notebook: NotebookNode, files: Mapping[str, bytes]) -> NotebookNode:
    """nbgrader replaces each AUTOTEST line with checks of what the model answer gives."""
    with _folder_of(files) as folder, contextlib.ExitStack() as kernels:

        def start(kernel_name: str, cwd: str) -> Any:
            """nbgrader's own kernel would write to our terminal, and be left running after an error."""
            manager, client = start_new_kernel(kernel_name=KERNEL, cwd=cwd, **SILENT)
            kernels.callback(lambda: manager.has_kernel and manager.shutdown_kernel(now=True))
            kernels.callback(client.stop_channels)
            return manager, client

        with mock.patch.object(instantiatetests, "start_new_kernel", start):
            return step.preprocess(notebook, {"metadata": {"path": folder}})[0]


def tests_passed(
    notebooks: Mapping[str, NotebookNode], files: Mapping[str, bytes], config: Config
) -> set[tuple[str, str]]:
    """The notebook and id of each test to which `nbgrader autograde` would give full marks."""
    passed: set[tuple[str, str]] = set()
    with _folder_of(files) as folder, utils.setenv(NBGRADER_EXECUTION="autograde"):
        for name, notebook in notebooks.items():
            execute = Execute(config=config, log=QUIET, kernel_name=KERNEL)
            execute.nb, execute.resources = copy.deepcopy(notebook), {"metadata": {"path": folder}}
            ran, _ = IgnorePattern(config=config, log=QUIET)(execute.execute(**SILENT), {})
            for cell in filter(utils.is_grade, ran.cells):
                with contextlib.suppress(ValueError):  # more credit than the test is worth
                    points, most = utils.determine_grade(cell)
                    passed.update([(name, cell.metadata.nbgrader.grade_id)] if points == most else [])
    return passed


@contextlib.contextmanager
def _folder_of(files: Mapping[str, bytes]) -> Iterator[str]:
    """A copy, since what the model answers wrote into source/ would be given to every student."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, work_folder(files))
        folder.mkdir(parents=True)
        for name, content in files.items():
            write_atomically(folder / name, content)
            (folder / name).chmod(0o700)
        yield str(folder)
