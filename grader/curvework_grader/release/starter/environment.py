"""The student's virtual environment, with the course's library in it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        self._record = folder / "installed.txt"  # written last, so that an interrupted install is taken up again

    def run(self, *arguments: str | Path, cwd: Path | None = None, quiet: bool = False) -> int:
        """Its Python, as if activated. No other Python's packages or kernels come first."""
        variables = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
        variables["PATH"] = os.pathsep.join([str(self.python.parent), variables.get("PATH", "")])
        variables |= {"VIRTUAL_ENV": str(self.folder), "JUPYTER_PREFER_ENV_PATH": "1"}
        sink = subprocess.DEVNULL if quiet else None
        with subprocess.Popen([self.python, *arguments], env=variables, cwd=cwd, stdout=sink, stderr=sink) as process:
            while True:
                try:
                    return process.wait()
                except KeyboardInterrupt:
                    if "jupyterlab" not in arguments:  # JupyterLab gets the Ctrl-C too, and asks before it stops
                        raise

    def prepare(self, wheel: Path, pins: Path, may_update: bool) -> None:
        if not self._works():
            print("Making a Python environment for the course.", flush=True)
            if subprocess.call([sys.executable, "-m", "venv", "--clear", self.folder]):
                sys.exit(
                    "Python could not make an environment. On Debian or Ubuntu, run `sudo apt install python3-venv` "
                    "and start again. Elsewhere, install Python from https://www.python.org/downloads/."
                )
        if self._record.is_file() and (self._record.read_text() == wheel.name or not may_update):
            return
        print("Installing the course's libraries. The first time, this takes a few minutes.", flush=True)
        # A relative name and `cwd`, since pip reads some characters in a path as the parts of a URL.
        with_lab = f"{wheel.name}[lab]"
        install = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary", with_lab)
        if self.run(*install, "--only-binary=:all:", "--constraint", pins.name, cwd=wheel.parent, quiet=True):
            print("The versions that were tested could not be installed here. Trying others.", flush=True)
            if self.run(*install, cwd=wheel.parent):
                sys.exit("The libraries could not be installed. Check your internet connection, and start again.")
        self._record.write_text(wheel.name)

    def open_lab(self, work: Path, lesson: str | None, options: list[str]) -> int:
        """With no pop-up about news, long lines wrapped, and sliders saved. A student's own settings win."""
        settings = self.folder / "share" / "jupyter" / "lab" / "settings"
        settings.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path(__file__).with_name("overrides.json"), settings / "overrides.json")
        ours = ["--log-level=ERROR"]
        if lesson:  # in the list of files it comes after its assignment
            ours.append(f"--LabApp.default_url=/lab/tree/{quote(lesson)}")
        if self.run("-c", "import zmq; assert zmq.has('curve')", quiet=True) == 0:
            ours.append("--MappingKernelManager.transport_encryption=auto")  # or each kernel warns of eavesdropping
        return self.run("-m", "jupyterlab", *ours, *options, cwd=work)

    def _works(self) -> bool:
        """It stops working if its making was interrupted, or if the Python behind it is upgraded or removed."""
        return self.python.exists() and self.run("-c", "import pip", quiet=True) == 0
