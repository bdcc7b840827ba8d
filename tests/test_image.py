"""The Dockerfile, with no Docker engine: linted, and its steps replayed. Needs a package index."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
NOBODY = 65534
FOR_PIP = re.compile(r"PIP_.*|.*_PROXY|SSL_CERT_.*|.*_CA_BUNDLE", re.IGNORECASE)


def test_hadolint_finds_nothing():
    linted = subprocess.run(
        [Path(sys.executable).with_name("hadolint"), ROOT / "Dockerfile"], capture_output=True
    )
    assert (linted.returncode, linted.stdout) == (0, b"")


class Replay:
    """Carries out the Dockerfile under `root`, as a user who is not root, in a bare environment."""

    def __init__(self, root, **arguments):
        self.root, self.user = root, NOBODY if os.geteuid() == 0 else None
        for name in ("opt/gpuheur", "data", "bin"):  # What the one step as root makes.
            (root / name).mkdir(parents=True)
        python = Path(sys.executable).resolve()
        if self.user and not all(folder.stat().st_mode & 1 for folder in python.parents):
            python = shutil.which("python3", path=os.defpath)  # Ours is in a private folder.
        (root / "bin/python").symlink_to(python)
        self.environment = {k: v for k, v in os.environ.items() if FOR_PIP.fullmatch(k)}
        self.environment |= {"PATH": f"{root}/bin:{os.defpath}", "HOME": str(root)} | arguments

    def build(self, skipping):
        text = re.sub(r"(?m)^#.*|\\\n", "", DOCKERFILE)
        text, as_root = re.sub(r"/opt/|/data|/tmp/", rf"{self.root}\g<0>", text), True
        for word, rest in (line.split(None, 1) for line in text.splitlines() if line.strip()):
            as_root &= word != "USER"
            if word in ("ARG", "ENV"):
                for name, value in (pair.split("=", 1) for pair in shlex.split(rest)):
                    if word == "ENV" or name not in self.environment:
                        self.environment[name] = value.replace("$PATH", self.environment["PATH"])
            elif word == "COPY":
                self.copy(*rest.split()[1:])
            elif word == "RUN" and not as_root and skipping not in rest:
                self.run("sh", "-c", rest)
            elif word == "ENTRYPOINT":
                self.entry = json.loads(rest)

    def copy(self, *names):
        for source in (ROOT / name for name in names[:-1]):
            Path(names[-1]).mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                ignore = shutil.ignore_patterns("__pycache__")
                shutil.copytree(source, names[-1], ignore=ignore, dirs_exist_ok=True)
            else:
                shutil.copy(source, names[-1])
        if self.user:
            subprocess.check_call(["chown", "-hR", f"{NOBODY}:{NOBODY}", self.root])

    def run(self, *command):
        identity = {"user": self.user, "group": self.user, "extra_groups": self.user and []}
        done = subprocess.run(
            command,
            cwd=self.root / "data",
            env=self.environment,
            capture_output=True,
            text=True,
            **identity,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr


@pytest.fixture
def root():
    with tempfile.TemporaryDirectory() as folder:  # Another user cannot enter pytest's own.
        yield Path(folder)


def test_the_install_steps_give_a_program_that_runs_without_a_gpu(root):
    image = Replay(root)
    image.build(skipping="gpuheur compile")
    (root / "data/text").write_text("a needle in a haystack")
    assert "cupy-cuda12x" in image.run(*image.entry, "info")
    assert "on cpu" in image.run(*image.entry, "search", "text", "haystick")
    assert list((root / "opt/gpuheur/cache").glob("*.bin"))


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("cuda", ["12", "13"])
def test_every_step_leaves_nothing_to_compile(root, cuda):
    image = Replay(root, CUDA=cuda, ARCHITECTURES="sm_90")
    image.build(skipping="\n")
    assert "Compiling" not in image.run(*image.entry, "demo")
    assert list((root / "opt/gpuheur/cache").glob("*-sm_90-*.bin"))
