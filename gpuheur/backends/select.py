"""Choosing the device that a run uses."""

import ctypes
import logging
import os
import re
from collections.abc import Callable
from functools import cache
from importlib import metadata
from typing import TypeVar

import numpy as np

from gpuheur.clock import Clock

from . import gpu
from .base import Backend
from .cpu import CpuBackend
from .cuda import CudaBackend

log = logging.getLogger("gpuheur")

OLDEST_ARCHITECTURE = {12: 70, 13: 75}
"""For each major version of the CUDA toolkit."""
WORTH_MORE_GPUS = 10
"""Seconds."""
Outcome = TypeVar("Outcome")


class DeviceError(ValueError):
    """A device that was asked for cannot be used."""


class CpuOnlyError(DeviceError):
    """The problem compiles for the CPU alone."""


class NoGpuError(DeviceError):
    """There is no GPU to pass over."""


def device_name(device: str | None) -> str:
    return os.environ.get("GPUHEUR_DEVICE") or "auto" if device is None else device


def open_backend(
    device: str | None, threads: int | None, limit: float | None = None, serial: bool = False
) -> Backend:
    """A backend whose clock starts now, once the device is awake.

    `serial` says that the work is long chains of steps, which "auto" leaves to the CPU.
    """
    name = device_name(device)
    if not (isinstance(name, str) and re.fullmatch(r"auto|cpu|cuda(:[0-9]+)?", name)):
        raise DeviceError(f'the device must be "auto", "cpu", "cuda" or "cuda:N", not {name!r}')
    card = None
    try:
        if name == "auto" and serial and driver_version():
            raise DeviceError(
                "each member's local search is one thread, which is far quicker on a CPU"
            )
        if name != "cpu":
            card = open_gpu(int(name.partition(":")[2] or 0))
    except DeviceError as error:
        if name != "auto":
            raise DeviceError(f"cannot use {name}: {error}") from None
        if not isinstance(error, NoGpuError):
            log.warning("Using the CPU, not the GPU: %s", error)
    host = CpuBackend(Clock(limit), threads)
    return CudaBackend(card, host) if card else host


def preferring(device: str | None, work: Callable[[str | None], Outcome]) -> Outcome:
    """Do the work on the device; under "auto", on the CPU if it compiles for nothing else."""
    try:
        return work(device)
    except CpuOnlyError as error:
        if device_name(device) != "auto":
            raise
        log.warning("Using the CPU, not the GPU: %s", error)
        return work("cpu")


def announce_idle_gpus(device: str | None, backend: Backend, limit: float | None) -> None:
    """For a run that may be long, on a GPU that the caller did not pick from among several."""
    unpicked = isinstance(backend, CudaBackend) and ":" not in device_name(device)
    if unpicked and (limit is None or limit > WORTH_MORE_GPUS) and (count := gpu.count()) > 1:
        log.warning("Using 1 of %d GPUs. With islands, a run uses them all.", count)


def open_gpu(index: int) -> gpu.Gpu:
    """The card, or a DeviceError that says why not."""
    if (version := driver_version()) is None:
        raise NoGpuError("no NVIDIA driver is installed")
    try:
        metadata.version("numba-cuda")
        toolkit = int(metadata.version("cuda-bindings").partition(".")[0])
        if index >= (count := gpu.count()):
            raise DeviceError(f"there are {count} GPUs, numbered from 0")
        card = gpu.Gpu(index)
    except ImportError as error:
        extra = f"cuda{13 if version >= 13000 else 12}"
        raise DeviceError(f"gpuheur's [{extra}] extra is not installed ({error})") from None
    except RuntimeError as error:
        kind = NoGpuError if "cudaErrorNoDevice" in str(error) else DeviceError
        raise kind(str(error)) from None
    if card.architecture < OLDEST_ARCHITECTURE.get(toolkit, 0):
        raise DeviceError(
            f"the {card.name} is too old: the [cuda12] extra needs compute capability 7.0, "
            "and [cuda13] needs 7.5"
        )
    if np.lib.NumpyVersion(np.__version__) >= "2.5.0":
        raise DeviceError(f"numba-cuda needs NumPy before 2.5, and this is {np.__version__}")
    return card


@cache
def driver_version() -> int | None:
    """The newest CUDA that the driver runs, as 12040 for 12.4. Quick, unlike importing CuPy."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return None
    version = ctypes.c_int()
    driver.cuDriverGetVersion(ctypes.byref(version))
    return version.value
