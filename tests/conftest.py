import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # tests already fill the cores
os.environ.setdefault("MPLBACKEND", "agg")

import shutil

import pytest
from hypothesis import HealthCheck, settings

from support import make_course

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def pristine_course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("pristine") / "course", ["03-wages"])


@pytest.fixture
def course(pristine_course, tmp_path):
    """The folder of a new course that has the wages week alone, released on 5 January 2026 and due on the 11th."""
    return shutil.copytree(pristine_course, tmp_path / "course")


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        if os.environ.get("CI"):
            pytest.fail("CI must have Chromium")
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        yield launched
        launched.close()
