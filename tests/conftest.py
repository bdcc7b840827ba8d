import os
from functools import cache
from pathlib import Path

import pytest

from gpuheur.backends import DeviceError
from gpuheur.backends.select import open_gpu

# A test that names no device must mean the same on a machine with a GPU.
os.environ["GPUHEUR_DEVICE"] = "cpu"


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
