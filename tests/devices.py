"""The devices that tests run on. `ptx` is the CUDA backend with ptxrun in place of CuPy."""

import re
import threading
from contextlib import closing, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, partial
from itertools import cycle
from unittest import mock

import numpy as np
import ptxrun

import gpuheur as gh
from gpuheur.backends import open_backend
from gpuheur.backends.cuda import SHARED_BYTES
from gpuheur.backends.cuda_compiler import assemble
from gpuheur.budget import Budget

PTX_MODES = {"ptx": {}, "ptx-backwards": {"backwards": True}, "ptx-races": {"races": True}}
GPU_DEVICES = [*PTX_MODES, "cuda"]
DEVICES = ["cpu", *GPU_DEVICES]

translated = cache(ptxrun.Kernel)
CURRENT = ContextVar("current", default=False)
one_at_a_time = threading.Lock()  # A translated kernel keeps its state in globals.


class DeviceArray:
    """Offers only what the product may use of a CuPy array, and never turns into a NumPy one."""

    def __init__(self, memory):
        self._memory = memory

    def __getattr__(self, name):
        if name not in ("shape", "ndim", "size", "itemsize", "strides", "dtype", "flags"):
            raise AttributeError(name)
        return getattr(self._memory, name)

    def __len__(self):
        return len(self._memory)

    def __getitem__(self, index):
        index = index if isinstance(index, tuple) else (index,)
        assert all(isinstance(part, int | slice) for part in index)
        return DeviceArray(self._memory[*index, ...])

    def __setitem__(self, index, other):
        assert CURRENT.get(), "CuPy would work on GPU 0, wherever the array is"
        self[index]._memory[...] = other._memory

    def reshape(self, shape):
        return DeviceArray(self._memory.reshape(shape))

    def __array__(self, *args, **kwargs):
        raise TypeError("implicit conversion of a device array to NumPy")


class PtxGpu:
    """Stands in for gpuheur.backends.gpu.Gpu."""

    index, name, multiprocessors = 0, "ptxrun", 1

    def __init__(self, architecture=75, **mode):
        self.architecture, self.mode = architecture, mode
        self.launches = []
        self._arrays = []

    @contextmanager
    def current(self):
        token = CURRENT.set(True)
        try:
            yield
        finally:
            CURRENT.reset(token)

    def free_bytes(self):
        return 1 << 30

    def zeros(self, shape, dtype):
        return DeviceArray(np.zeros(shape, dtype))

    def upload(self, array):
        return DeviceArray(array.copy())

    def download(self, array):
        return array._memory.copy()

    def address(self, array):
        self._arrays.append(array._memory)
        return array._memory.ctypes.data

    def run(self, code, blocks, threads, words):
        arrays, self._arrays = self._arrays, []
        with one_at_a_time:
            counters = translated(code.ptx)(
                blocks, threads, words, arrays, shared=SHARED_BYTES * threads, **self.mode
            )
        self.launches.append((code, counters))


@contextmanager
def pretending(gpu, *others):
    with (
        mock.patch("gpuheur.backends.select.open_gpu", lambda index: (gpu, *others)[index]),
        mock.patch("gpuheur.backends.gpu.count", lambda: 1 + len(others)),
    ):
        yield gpu


def _context(device):
    if device in PTX_MODES:
        return pretending(PtxGpu(**PTX_MODES[device])), "cuda"
    return nullcontext(), device


def solve_on(device, *args, **kwargs):
    context, name = _context(device)
    with context:
        return gh.solve(*args, device=name, **kwargs)


@contextmanager
def backend_for(device):
    context, name = _context(device)
    with context, closing(open_backend(name, None)) as backend:
        yield backend


def assert_kernels_fit(architecture, problem, algorithm):
    with pretending(PtxGpu(architecture)) as gpu:
        gh.solve(problem, algorithm, device="cuda", steps=2, seed=0, population=8)
    assert gpu.launches
    for ptx in {code.ptx for code, _ in gpu.launches}:
        cubin, report = assemble(ptx, architecture)  # Fails past the limits on threads and memory.
        assert cubin.startswith(b"\x7fELF")
        assert "malloc" not in ptx
        assert int(re.findall(r"(\d+) bytes spill stores", report)[0]) <= 32, report


def in_stages(devices, path, *args, **settings):
    """Stop after each sixth of the budget, and resume on the next device with no settings."""
    share, real_plan = 0.0, Budget.plan

    def short_plan(budget, stop_at):
        return real_plan(budget, min(stop_at, budget.tick + budget.ticks // 12 + 1))

    for runs, device in enumerate(cycle(devices), 1):
        with mock.patch.object(Budget, "plan", short_plan):
            stop = partial(lambda limit, progress: progress.share > limit, share + 1 / 6)
            result = solve_on(device, *args, checkpoint=path, callback=stop, **settings)
        if result.stop_reason != "callback":
            return result, runs
        share, args, settings = result.history[-1].share, args[:1], {}
    raise AssertionError
