"""Every call into CuPy. These are the only lines that cannot run without a GPU."""

import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .cuda import ENTRY, SHARED_BYTES, Compiled


def count() -> int:
    import cupy

    return int(cupy.cuda.runtime.getDeviceCount())


class Gpu:
    """One card. No call changes the caller's current device."""

    def __init__(self, index: int) -> None:
        import cupy

        self._cupy, self._device, self.index = cupy, cupy.cuda.Device(index), index
        properties = cupy.cuda.runtime.getDeviceProperties(index)
        self.name: str = properties["name"].decode()
        self.architecture: int = properties["major"] * 10 + properties["minor"]
        self.multiprocessors: int = properties["multiProcessorCount"]
        self.free_bytes()  # Creates the context, so that a card that cannot be used fails here.

    def current(self) -> Any:
        return self._device

    def free_bytes(self) -> int:
        with self._device:
            pooled = self._cupy.get_default_memory_pool().free_bytes()
            return int(self._device.mem_info[0] + pooled)

    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> Any:
        with self._device:
            return self._cupy.zeros(shape, dtype)

    def upload(self, array: np.ndarray) -> Any:
        with self._device:
            return self._cupy.asarray(array, blocking=True)

    def download(self, array: Any) -> np.ndarray:
        with self._device:
            return array.get()

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def run(self, code: Compiled, blocks: int, threads: int, words: list[int]) -> None:
        with self._device:
            function, _ = _load(code.cubin, self.index)
            function(
                (blocks,),
                (threads,),
                tuple(map(np.int64, words)),
                shared_mem=SHARED_BYTES * threads,
            )
            self._cupy.cuda.get_current_stream().synchronize()


@cache
def _load(cubin: bytes, index: int) -> tuple[Any, object]:
    """The kernel, and the file that CuPy reads it from, which must last as long."""
    import cupy

    folder = tempfile.TemporaryDirectory(prefix="gpuheur-")
    path = Path(folder.name) / "kernel.cubin"
    path.write_bytes(cubin)
    return cupy.RawModule(path=str(path)).get_function(ENTRY), folder
