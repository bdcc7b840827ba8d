import os
import re
from functools import cache
from pathlib import Path

import pytest

from gpuheur.backends import DeviceError
from gpuheur.backends.select import open_gpu

# A test that names no device must mean the same on a machine with a GPU.
os.environ["GPUHEUR_DEVICE"] = "cpu"


FAMILIES = {
    "rivers": "steiner|test_rivers|test_networks|river-formation",
    "tours": "plane|test_colonies|test_local_search|test_tsp",
    "swarms": "test_diffusion|test_patterns",
    "objectives": "continuous|qap|test_objectives",
    "spins": "hub|dense|one-hot|annealing.py|test_layouts|test_dimod",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share kernels go to one process, so that each kernel is compiled once."""
    for item in items:
        fitting = (name for name, words in FAMILIES.items() if re.search(words, item.nodeid))
        item.add_marker(pytest.mark.xdist_group(next(fitting, item.path.stem)))


def pytest_addoption(parser):
    parser.addoption("--require-gpu", action="store_true", help="fail, not skip, without a GPU")


@cache
def why_no_gpu():
    try:
        open_gpu(0)
    except DeviceError as error:
        return str(error)
    return None


def pytest_runtest_setup(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    if parameters.get("device") == "cuda" and why_no_gpu():
        stop = pytest.fail if item.config.getoption("--require-gpu") else pytest.skip
        stop(f"no GPU: {why_no_gpu()}")


@pytest.fixture(scope="session")
def data():
    """The folder of public instances."""
    if not os.environ.get("GPUHEUR_DATA"):
        pytest.skip("GPUHEUR_DATA does not name a folder of public instances")
    return Path(os.environ["GPUHEUR_DATA"])
