"""`make demo` installs the pinned versions, so they must suit every Python that the project claims."""

import site
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from support import ROOT

PYTHONS = ["3.11.0", "3.12.0", "3.13.0", "3.14.0"]
LINES = (line.partition("#")[0].strip() for line in (ROOT / "constraints.txt").read_text().splitlines())
PINS = {canonicalize_name(pin.name): pin for pin in map(Requirement, filter(None, LINES))}


@pytest.mark.parametrize("python", PYTHONS)
def test_every_pin_admits(python):
    """Only the installed version can be asked without the network, so it must be the pinned one."""
    found = metadata.distributions(path=site.getsitepackages())  # setuptools adds its own copies to sys.path
    installed = {canonicalize_name(each.name): each for each in found}
    pinned = {name: installed[name] for name in PINS.keys() & installed.keys()}
    assert len(pinned) > 0.9 * len(PINS)
    assert [name for name, each in pinned.items() if each.version not in PINS[name].specifier] == [], "run make install"
    needs = {name: each.metadata.get("Requires-Python", "") for name, each in pinned.items()}
    assert {name: need for name, need in needs.items() if python not in SpecifierSet(need)} == {}


def test_everything_that_the_project_names_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    named = {canonicalize_name(Requirement(line).name) for group in groups for line in group}
    assert named - PINS.keys() == {"curvework"}
