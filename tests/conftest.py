import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public instances."""
    if not os.environ.get("GPUHEUR_DATA"):
        pytest.skip("GPUHEUR_DATA does not name a folder of public instances")
    return Path(os.environ["GPUHEUR_DATA"])
