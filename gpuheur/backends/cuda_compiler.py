"""Compiling a kernel with numba-cuda to PTX, and with nvJitLink to a cubin. Needs no GPU."""

import math
import re
from functools import cache, partial
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np
from cuda.bindings import nvjitlink
from numba import cuda, types
from numba.cuda import extending, libdevice
from numba.cuda.core import imputils

from cuda_kernels.primitives import LANES

from .arguments import numba_type
from .base import MOST_WARPS
from .cuda import ENTRY, SOLO_TEAMS
from .link import Kernel
from .loops import define_loop
from .user_code import explain

strided = define_loop(extending, imputils, types.int32)

ALL_LANES = 0xFFFFFFFF
TEAM_THREADS = MOST_WARPS * LANES


def _lane() -> Any:
    return np.int64(np.uint32(cuda.threadIdx.x) & np.uint32(LANES - 1))


def _warp() -> Any:
    return np.int64(np.uint32(cuda.threadIdx.x) >> np.uint32(5))


def _warp_count() -> Any:
    return np.int64(np.uint32(cuda.blockDim.x) >> np.uint32(5))


def _warp_min(value: Any) -> Any:
    for distance in (16, 8, 4, 2, 1):
        value = min(value, cuda.shfl_xor_sync(ALL_LANES, value, distance))
    return value


def _warp_sum(value: Any) -> Any:
    for distance in (16, 8, 4, 2, 1):
        value += cuda.shfl_xor_sync(ALL_LANES, value, distance)
    return value


def _team_sum(value: Any) -> Any:
    shares = cuda.shared.array(0, np.int64, alignment=16)  # The launch gives a word a thread.
    shares[np.uint32(cuda.threadIdx.x)] = value
    cuda.syncthreads()
    total = 0
    for warp in strided(0, _warp_count(), 1):
        total += shares[np.uint32(warp * LANES + _lane())]
    cuda.syncthreads()
    return total


def _atomic_add(array: Any, index: Any, value: Any) -> Any:
    return cuda.atomic.add(array, np.uint32(index), array.dtype.type(value))


def _atomic_min(array: Any, index: Any, value: Any) -> Any:
    return cuda.atomic.min(array, np.uint32(index), array.dtype.type(value))


def _store(array: Any, start: Any, value: Any) -> None:
    array[_lane() :][np.uint32(start)] = value


PRIMITIVES = {
    "span": lambda start, stop: strided(start, stop, 1),
    "warps": lambda start, stop: strided(np.int64(start) + _warp(), stop, _warp_count()),
    "lanes": lambda start, stop: strided(np.int64(start) + _lane(), stop, LANES),
    "threads": lambda start, stop: strided(
        np.int64(start) + _warp() * LANES + _lane(), stop, _warp_count() * LANES
    ),
    "is_first": lambda: cuda.threadIdx.x == 0,
    "is_first_warp": lambda: _warp() == 0,
    "is_first_lane": lambda: _lane() == 0,
    "team_sync": lambda: cuda.syncthreads(),
    "warp_sync": lambda: cuda.syncwarp(ALL_LANES),
    "warp_min": _warp_min,
    "warp_sum": _warp_sum,
    "atomic_add": _atomic_add,
    "atomic_min": _atomic_min,
    "shared_add": _atomic_add,
    "shared_min": _atomic_min,
    "splat": lambda value: value,
    "load": lambda array, start: array[_lane() :][np.uint32(start)],
    "store": _store,
    "cast": lambda value, kind: kind(value),
    "where": lambda condition, yes, no: yes if condition else no,
    "add_where": lambda total, mask, amount: type(total)(total - mask * amount),
    "ballot": lambda condition: np.int64(np.uint32(cuda.ballot_sync(ALL_LANES, condition))),
    "own_lanes": lambda condition: 1 << _lane() if condition else 0,
    "lowest_bit": lambda bits: np.int64(cuda.ffs(np.uint32(bits))) - 1,
    "team_sum": _team_sum,
    "product": lambda a, b: libdevice.dmul_rn(a, b),
}


_SAME = "sqrt exp expm1 log log2 log10 log1p sin cos tan sinh cosh tanh hypot isnan isinf isfinite"
LIBRARY = {getattr(np, name): getattr(math, name) for name in _SAME.split()} | {
    np.arcsin: math.asin,
    np.arccos: math.acos,
    np.arctan: math.atan,
    np.arctan2: math.atan2,
    np.absolute: abs,
    np.fabs: math.fabs,
    np.floor: lambda x: libdevice.floor(np.float64(x)),
    np.ceil: lambda x: libdevice.ceil(np.float64(x)),
    np.rint: lambda x: libdevice.rint(np.float64(x)),
    np.square: lambda x: x * x,
    np.power: lambda x, y: x**y,
    np.maximum: lambda x, y: x if x > y or x != x else y,
    np.minimum: lambda x, y: x if x < y or x != x else y,
}
"""NumPy's functions on scalars, which numba-cuda lacks."""


@cache
def _jit(architecture: int) -> Any:
    """One for each architecture, since a device function keeps the first that it was built for."""
    return partial(cuda.jit, device=True, forceinline=True)


def compile_ptx(kernel: Kernel, kinds: Any, architecture: int, solo: bool) -> str:
    body = kernel.build(_jit(architecture), PRIMITIVES, LIBRARY)

    def entry(arguments: Any) -> None:
        body(np.int64(np.uint32(cuda.blockIdx.x)), *arguments)

    capability = divmod(architecture, 10)
    # numba-cuda asks the driver for the architecture of each device function, whatever `cc` says.
    device = SimpleNamespace(compute_capability=capability)
    with mock.patch("numba.cuda.dispatcher.get_current_device", lambda: device):
        signature = (numba_type(kinds),)
        bounds = (LANES, SOLO_TEAMS) if solo else TEAM_THREADS
        try:
            ptx, _ = cuda.compile_ptx(entry, signature, cc=capability, launch_bounds=bounds)
        except Exception as error:  # Unsupported code fails in any of several layers.
            raise explain(error) from error
    return str(ptx).replace(re.findall(r"\.entry\s+([\w$]+)", ptx)[0], ENTRY).rstrip("\0")


def assemble(ptx: str, architecture: int) -> tuple[bytes, str]:
    """The cubin, and the assembler's report of registers and spills."""
    options = [f"-arch=sm_{architecture}", "-verbose", "-Xptxas=-v", "-no-cache"]
    linker = nvjitlink.create(len(options), options)
    try:
        source = ptx.encode()
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, source, len(source), "kernel")
        nvjitlink.complete(linker)
        cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
        nvjitlink.get_linked_cubin(linker, cubin)
        report = bytearray(nvjitlink.get_info_log_size(linker))
        nvjitlink.get_info_log(linker, report)
    finally:
        nvjitlink.destroy(linker)
    return bytes(cubin), report.decode()
