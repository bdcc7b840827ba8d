"""The CUDA backend: CuPy arrays, and teams as blocks of a cubin's kernel."""

from contextlib import AbstractContextManager
from importlib import metadata
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from cuda_kernels.primitives import LANES
from gpuheur.clock import Clock

from . import cache as disk
from .arguments import flatten
from .base import MOST_WARPS, Backend, DeviceArray
from .link import Kernel

if TYPE_CHECKING:
    from .gpu import Gpu

ENTRY = "gpuheur_entry"
SHARED_BYTES = 8
"""Of shared memory for each thread, which `team_sum` needs."""
SOLO_TEAMS = 12
"""Teams of one warp on a multiprocessor: few enough that the local search spills no registers."""


class Compiled(NamedTuple):
    ptx: str
    cubin: bytes


_compiled: dict[object, Compiled] = {}


def compiled(kernel: Kernel, types: Any, architecture: int, solo: bool, clock: Clock) -> Compiled:
    """The kernel for one architecture, from the cache if it is there."""

    def build() -> bytes:
        from .cuda_compiler import assemble, compile_ptx

        ptx = compile_ptx(kernel, types, architecture, solo)
        return ptx.encode() + b"\0" + assemble(ptx, architecture)[0]

    key = kernel.digest, types, architecture, solo
    if key not in _compiled:
        identity = key, metadata.version("numba-cuda"), metadata.version("cuda-bindings")
        code = disk.fetch(f"{kernel.name}-sm_{architecture}", identity, build, clock)
        ptx, _, cubin = code.partition(b"\0")
        _compiled[key] = Compiled(ptx.decode(), cubin)
    return _compiled[key]


class CudaBackend(Backend):
    lanes = LANES

    def __init__(self, gpu: "Gpu", host: Backend) -> None:
        self.gpu, self.host, self.clock = gpu, host, host.clock
        self.name = f"cuda:{gpu.index}"

    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> DeviceArray:
        return self.gpu.zeros(shape, dtype)

    def upload(self, array: np.ndarray) -> DeviceArray:
        return self.gpu.upload(np.ascontiguousarray(array))

    def download(self, array: DeviceArray) -> np.ndarray:
        return self.gpu.download(array)

    def current(self) -> AbstractContextManager[Any]:
        return self.gpu.current()

    def launch(self, kernel: Kernel, teams: int, *arguments: Any, warps: int | None = None) -> None:
        words: list[int] = []
        types = flatten(arguments, self.gpu.address, words)
        code = compiled(kernel, types, self.gpu.architecture, warps is None, self.clock)
        self.gpu.run(code, teams, (warps or 1) * LANES, words)

    def team_slots(self, warps: int | None) -> int:
        return self.gpu.multiprocessors * (MOST_WARPS // warps if warps else SOLO_TEAMS)

    def free_bytes(self) -> int:
        return self.gpu.free_bytes()

    def close(self) -> None:
        self.host.close()
