"""`gpuheur info`."""

import os
import platform
from collections.abc import Iterator
from importlib import metadata

from gpuheur.backends import cache, gpu, machine
from gpuheur.backends.cpu import processor
from gpuheur.backends.select import DeviceError, NoGpuError, driver_version, open_gpu

from .text import print_facts

PACKAGES = ("gpuheur", "numpy", "scipy", "numba", "numba-cuda", "cupy-cuda12x", "cupy-cuda13x")


def command() -> None:
    """Show versions and devices, and why a GPU cannot be used."""
    print_facts("Versions", versions())
    print_facts("Devices", devices() | {"default": os.environ.get("GPUHEUR_DEVICE") or "auto"})
    kernels = len(list(cache.folder().glob("*.bin")))
    print_facts("Kernel cache", {"folder": cache.folder(), "kernels": kernels})


def versions() -> dict[str, str]:
    """Of Python, and of those packages that are installed."""
    found = {name: d.version for name in PACKAGES for d in metadata.distributions(name=name)}
    return {"Python": platform.python_version(), **found}


def devices() -> dict[str, str]:
    """A description of each device, under the name that selects it."""
    found = {"cpu": f"{processor()[0]}, {machine.cores()} cores, {_free(machine.free_bytes())}"}
    for index, card in enumerate(gpus()):
        if isinstance(card, NoGpuError):
            found["cuda"] = f"no GPU: {card}"
        elif isinstance(card, DeviceError):
            found[f"cuda:{index}"] = f"cannot be used: {card}"
        else:
            major, minor = divmod((driver_version() or 0) // 10, 100)
            found[f"cuda:{index}"] = (
                f"{card.name}, sm_{card.architecture}, {card.multiprocessors} multiprocessors, "
                f"{_free(card.free_bytes())}, driver for CUDA {major}.{minor}"
            )
    return found


def gpus() -> Iterator[gpu.Gpu | DeviceError]:
    """Each card, or why it cannot be used."""
    try:
        count = gpu.count() if driver_version() else 0
    except (ImportError, RuntimeError):
        count = 0
    for index in range(max(count, 1)):  # With none, opening the first gives the reason.
        try:
            yield open_gpu(index)
        except DeviceError as error:
            yield error


def _free(size: int) -> str:
    return f"{size / 2**30:.1f} GiB free"
