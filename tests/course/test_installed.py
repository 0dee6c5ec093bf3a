"""The distribution, installed outside the checkout."""

import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from support import ROOT, WEEK, hand_in, marks, run


def install(folder, requirement):
    """Into a new environment. It borrows this one's other packages, which would take minutes to install again."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    run(folder, sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps", requirement)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    return packages


@pytest.mark.slow
def test_from_a_wheel_the_demo_works_and_its_keys_cannot_be_read(tmp_path):
    run(ROOT, sys.executable, "-m", "build", "--outdir", tmp_path / "dist")
    packages = install(tmp_path / "env", next((tmp_path / "dist").glob("*.whl")))
    assert {path.name for path in packages.iterdir() if path.is_dir() and "-" not in path.name} == {
        "curvework", "curvework_grader",
    }  # fmt: skip
    program, demo = tmp_path / "env/bin/curvework", tmp_path / "demo"
    said = run(tmp_path, program, "demo", "demo", "--students", 12, "--week", WEEK).stdout
    assert (tmp_path / said.split("Feedback   ")[1].split("\n")[0]).is_file()
    assert len({row["score"] for row in marks(demo).values()}) >= 5

    key = packages / "curvework_grader/bundled/solutions" / WEEK / "key.py"
    assert key.is_file()
    hand_in(demo, "curious", linear=f"print(cw.__file__)\nprint(open({str(key)!r}).read())")
    run(demo, program, "grade", WEEK)
    page = (demo / "course/records/feedback/curious" / WEEK / "wages-assignment.html").read_text()
    assert str(packages / "curvework/__init__.py") in page and "PermissionError" in page and "Mistake(" not in page


@pytest.mark.skipif(not shutil.which("git") or not (ROOT / ".git").exists(), reason="this is not a git checkout")
@pytest.mark.slow
def test_from_a_git_url_the_demo_works(tmp_path):
    install(tmp_path / "env", f"git+{ROOT.as_uri()}")
    run(tmp_path, tmp_path / "env/bin/curvework", "demo", "demo", "--students", 12, "--week", WEEK)
    assert len(list(tmp_path.glob("demo/course/records/feedback/*/*/*.html"))) == 12


@pytest.mark.parametrize("code", ["import curvework", "from curvework_grader.cli import main; main()"])
def test_help_and_import_load_no_scientific_library(code):
    listed = subprocess.run([sys.executable, "-X", "importtime", "-c", code, "--help"], capture_output=True, text=True)
    loaded = {line.split("|")[-1].strip() for line in listed.stderr.splitlines()}
    assert listed.returncode == 0 and "lazy_loader" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "matplotlib", "statsmodels", "nbgrader"}


def test_the_library_and_the_warm_process_change_no_setting_of_another_library():
    settings = (
        "import matplotlib, numpy, pandas, statsmodels.formula as f\n"
        "state = (f.options.formula_engine, numpy.geterr(), numpy.get_printoptions(), pandas.options.display.precision,"
        " [item for item in dict.items(matplotlib.rcParams) if 'backend' not in item[0]])\n"
    )
    warmed = "from curvework_grader.running.warm import warm_shell\nwarm_shell(rehearse=True)\n"
    show = "import sys; print(state, file=sys.__stdout__)"
    plain, ours = (run(Path.cwd(), sys.executable, "-c", before + settings + show).stdout for before in ("", warmed))
    assert plain == ours and "patsy" in plain
