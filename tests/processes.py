"""Running the command line as its own process."""

import subprocess
import sys
import time


def start(*arguments, program=("-m", "gpuheur"), **options):
    command = [sys.executable, *program, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **pipes, **options)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def write_graph(path, weights):
    edges = [f"{i + 1} {j + 1} {weights[i, j]}" for i, j in zip(*weights.nonzero(), strict=True)]
    path.write_text("\n".join([f"{len(weights)} {len(edges)}", *edges]))
    return path
