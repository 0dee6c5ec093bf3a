"""Opens the course in JupyterLab. Run `python3 start.py`, or on Windows `py start.py`."""

# Any Python can read this file, however old, and so can say that it is too old.
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "This course needs Python 3.11 or later, and this is Python " + sys.version.split()[0] + ". "
        "Install a newer one from https://www.python.org/downloads/, open a new terminal, and run this again."
    )

sys.dont_write_bytecode = True
try:
    from starter.launch import main
except ImportError:
    sys.exit("Part of the kit is missing. Unzip all of it, and run the start.py in the unzipped folder.")

main()
