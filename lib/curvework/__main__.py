"""`python -m curvework NOTEBOOK` checks an assignment before it is handed in."""

import argparse
import sys

from .answers.reply import NotReady
from .handin.check import CELL_SECONDS, check_notebook

parser = argparse.ArgumentParser(prog="python -m curvework", description="Run a saved assignment afresh and check it.")
parser.add_argument("notebook", help="the assignment's .ipynb file")
parser.add_argument("--cell-seconds", type=int, default=CELL_SECONDS, help="how long to wait for one cell")
options = parser.parse_args()
try:
    checked = check_notebook(options.notebook, options.cell_seconds)
except NotReady as problem:
    sys.exit(str(problem))
if checked:
    print(checked)
    sys.exit(0 if checked.ready else 1)
