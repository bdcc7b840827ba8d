"""The CPU backend: NumPy arrays, and teams as tasks for a pool of threads.

Kernels are cached as object files and loaded with llvmlite, so a warm run never imports numba.
"""

import ctypes
import math
from array import array as word_array
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from importlib import import_module
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np
from numpy.typing import DTypeLike

from gpuheur.clock import Clock

from . import cache as disk
from . import machine
from .arguments import flatten
from .base import Backend
from .link import Kernel
from .user_code import KernelError

ENTRY = "gpuheur_entry"
NEEDS_NUMBA, HOLDS_ADDRESSES = 1, 2
"""Flags on the code of users' functions: it calls numba's library; it is valid in one process."""
CLAIMED, FINISHED = 0, 16
"""Places in a launch's counts of teams."""
BATCH_SECONDS = 0.01
ALIGNMENT = 128
"""Keeps vectors within cache lines, and different arrays' edges off one another's."""

_Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
_loaded: dict[object, tuple[Callable[..., int], object]] = {}


@cache
def processor() -> tuple[str, str]:
    """This CPU's name and features, as LLVM spells them."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def target_machine() -> Any:
    name, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(name, features, opt=3, codemodel="jitdefault", jit=True)


class CpuBackend(Backend):
    name = "cpu"

    def __init__(self, clock: Clock, threads: int | None = None) -> None:
        self.clock = clock
        self.host = self
        self.threads = threads or machine.cores()
        self._pool = ThreadPoolExecutor(max(1, self.threads - 1), "gpuheur")

    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
        size = math.prod(shape if isinstance(shape, tuple) else (shape,)) * np.dtype(dtype).itemsize
        memory = np.zeros(size + 2 * ALIGNMENT, np.uint8)
        start = -memory.ctypes.data % ALIGNMENT
        return memory[start : start + size].view(dtype).reshape(shape)

    def upload(self, array: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(array)

    def download(self, array: np.ndarray) -> np.ndarray:
        return array

    def launch(self, kernel: Kernel, teams: int, *arguments: Any, warps: int | None = None) -> None:
        self._run(kernel, 0, teams, arguments)

    def launch_waves(
        self, kernel: Kernel, waves: int, teams: int, *arguments: Any, warps: int | None = None
    ) -> None:
        """Threads wait for one another in the compiled code: waking one costs more than a wave."""
        self._run(kernel, 0, waves * teams, (*arguments, 0), teams)

    def set_up(self, kernel: Kernel, teams: int, *arguments: Any, warps: int | None = None) -> None:
        done, batch = 0, self.threads if self.clock.limit < math.inf else teams
        while done < teams:
            self.clock.check()
            start = self.clock.seconds
            self._run(kernel, done, min(done + batch, teams), arguments)
            done += batch
            batch *= 4 if self.clock.seconds - start < BATCH_SECONDS else 1

    def _run(
        self, kernel: Kernel, first: int, teams: int, arguments: tuple[Any, ...], wave: int = 0
    ) -> None:
        counts = np.zeros(FINISHED + 1, np.int64)
        counts[CLAIMED] = first
        words: list[int] = []
        types = flatten((counts, teams, wave, arguments), lambda array: array.ctypes.data, words)
        entry, block = self._entry(kernel, types), word_array("q", words)

        def work(_alive: object = (counts, arguments)) -> None:
            unused = ctypes.byref(ctypes.c_void_p())
            if entry(unused, unused, block.buffer_info()[0]):
                counts[FINISHED] = teams  # So that no thread waits for this one.
                raise KernelError(f"the kernel {kernel.name} raised an exception")

        helpers = [
            self._pool.submit(work) for _ in range(min(self.threads, wave or teams - first) - 1)
        ]
        try:
            work()
        finally:
            wait(helpers)
        for helper in helpers:
            helper.result()

    def _entry(self, kernel: Kernel, types: Any) -> Callable[..., int]:
        key = kernel.digest, types
        if key not in _loaded:

            def build() -> bytes:
                from .cpu_compiler import compile_object

                return compile_object(kernel, types)

            identity = key, processor(), llvmlite.__version__
            code = disk.fetch(
                kernel.name, identity, build, self.clock, lambda code: not code[0] & HOLDS_ADDRESSES
            )
            if code[0] & NEEDS_NUMBA:
                with self.clock.compiling():
                    import_module(f"{__package__}.cpu_compiler").start_run_time()
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
            engine.add_object_file(llvm.ObjectFileRef.from_data(code[1:]))
            engine.finalize_object()
            _loaded.setdefault(key, (_Entry(engine.get_function_address(ENTRY)), (engine, kernel)))
        return _loaded[key][0]

    def team_slots(self, warps: int | None) -> int:
        return self.threads

    def free_bytes(self) -> int:
        return machine.free_bytes()

    def close(self) -> None:
        self._pool.shutdown()
