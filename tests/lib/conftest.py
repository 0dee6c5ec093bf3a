import json
from pathlib import Path

import matplotlib
import pandas as pd
import pytest

matplotlib.use("Agg")


@pytest.fixture(scope="session")
def r():
    """Results computed in R 4.2.2 from the data sets that we ship, by id: `r["cps.quadratic"]["se"]`."""
    return json.loads((Path(__file__).parent / "r_reference.json").read_text())


@pytest.fixture(scope="session")
def oracle():
    """The folder of reference data that we may not redistribute."""
    folder = Path(__file__).parents[3] / "shared" / "oracle"
    if not folder.is_dir():
        pytest.skip("needs reference data that are not distributed with the repository")
    return folder


@pytest.fixture(scope="session")
def r_all(oracle):
    """Every result computed in R, by id, including those on data that we do not ship."""
    return {entry["id"]: entry["values"] for entry in json.loads((oracle / "reference.json").read_text())["entries"]}


@pytest.fixture(scope="session")
def oracle_data(oracle):
    """Reads one reference data set: `oracle_data("kuznets")`."""
    return lambda name: pd.read_csv(oracle / "data" / f"{name}.csv")
