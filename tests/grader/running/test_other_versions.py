"""Private names are used only on the versions that were tested, and a run is right on the others too."""

import base64
import io
import json
import sys

import IPython
import matplotlib
import pytest
from PIL import Image

from curvework_grader.errors import Hold
from curvework_grader.running import internals, launch, sandboxes
from curvework_grader.running.job import Job, Step
from curvework_grader.running.supervise import run_job
from support import run

needs_confinement = pytest.mark.skipif(sandboxes.obstacle() is not None, reason="this machine cannot confine code")
ON_OTHER_VERSIONS = """
import io, json, multiprocessing, sys
from curvework_grader.running import internals
internals.TESTED_PYTHONS, internals.TESTED_IPYTHON, internals.TESTED_MATPLOTLIB = (), (0, 0), "0"
from curvework_grader.running.warm import warm_shell
shell = warm_shell(rehearse=False)
internals.keep_locks_private()
records = []
for cell in json.loads(sys.argv[1]):
    shell.run_cell(cell, store_history=True)
    records.append(shell.recorder.collect())
print(json.dumps([records, list(sys.modules)]), file=sys.__stdout__)
"""


def test_the_tested_versions_are_those_under_test():
    """After changing a pin, run the tests of `running` and `pipeline`, and then name the new version."""
    assert matplotlib.__version__ == internals.TESTED_MATPLOTLIB
    assert IPython.version_info[:2] == internals.TESTED_IPYTHON
    assert sys.version_info[:2] in internals.TESTED_PYTHONS


def test_on_other_versions(tmp_path):
    cells = [
        "import matplotlib.pyplot as plt\nplt.plot([1, 3, 2])\ndisplay(plt.gcf())",
        "plt.savefig('usual.png', bbox_inches='tight')",
        "1 / 0",
        "import multiprocessing\nmultiprocessing.Pool(1)",
    ]
    printed = run(tmp_path, sys.executable, "-c", ON_OTHER_VERSIONS, json.dumps(cells)).stdout
    (drawn, _, failed, pooled), modules = json.loads(printed)
    assert not {"quick", "lettering", "ticks"} & {name.rpartition(".figures.")[2] for name in modules}
    shown = Image.open(io.BytesIO(base64.b64decode(drawn["outputs"][0]["data"]["image/png"])))
    assert shown.tobytes() == Image.open(tmp_path / "usual.png").tobytes()
    assert (failed["failure"]["name"], failed["failure"]["line"], failed["outputs"]) == (
        "ZeroDivisionError",
        "1 / 0",
        [],
    )
    assert pooled["failure"]["name"] == "ModuleNotFoundError"


@needs_confinement
@pytest.mark.parametrize("confined", [True, False])
def test_a_pool_works_however_it_is_started(confined):
    start = "import multiprocessing as mp, concurrent.futures as cf\ndef square(x): return x * x\n"
    pools = [
        "with mp.Pool(2) as pool:",
        "with cf.ProcessPoolExecutor(2) as pool:",
        *(f"mp.set_start_method({way!r})\nwith mp.Pool(2) as pool:" for way in ("fork", "spawn", "forkserver")),
        "with cf.ProcessPoolExecutor(2, mp.get_context('spawn')) as pool:",
    ]
    cells = tuple((Step("cell", f"{start}{pool} print(*pool.map(square, [2, 3]))"),) for pool in pools)
    for (outcome,), pool in zip(run_job(Job(cells, confined=confined)).shown, pools, strict=True):
        assert (outcome.failure, [each.data for each in outcome.outputs]) == (None, [{"text/plain": "4 9\n"}]), pool


@pytest.fixture
def starting_with(tmp_path, monkeypatch):
    """Gives the warm process some code to run as its Python starts."""

    def arrange(code):
        (tmp_path / "sitecustomize.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        launch.stop_all()

    yield arrange
    launch.stop_all()


@needs_confinement
def test_a_python_that_was_built_for_old_systems_confines(starting_with, tmp_path_factory):
    starting_with("import os\nvars(os).pop('O_PATH', None)")
    outside = tmp_path_factory.mktemp("outside")
    ((outcome,),) = run_job(Job(((Step("cell", f"import os; os.listdir({str(outside)!r})"),),))).shown
    assert outcome.failure.name == "PermissionError"


@needs_confinement
def test_a_warm_process_that_dies_gives_its_cause(starting_with):
    starting_with("import sys\nsys.modules['matplotlib'] = None")
    with pytest.raises(Hold, match=r"warm process died.*matplotlib"):
        run_job(Job(((Step("cell", "1"),),)))
