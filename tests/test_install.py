"""The package as a user installs it, away from the checkout. Needs a package index."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_from_a_fresh_install(tmp_path, source):
    environment = os.environ | {"GPUHEUR_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": ""}

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
        (requirement,) = tmp_path.glob("dist/*.whl")
    else:
        requirement = f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "venv", "venv")
    run(tmp_path / "venv/bin/pip", "install", requirement)
    output = run(tmp_path / "venv/bin/gpuheur", "demo", "--device", "cpu")
    assert output.count("so the gap is") == 2
