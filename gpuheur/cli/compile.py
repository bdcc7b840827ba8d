"""`gpuheur compile`."""

import logging

from gpuheur.backends import cache
from gpuheur.backends.select import OLDEST_ARCHITECTURE, DeviceError, NoGpuError
from gpuheur.precompile import compile_kernels
from gpuheur.summary import printable

from .info import gpus

log = logging.getLogger("gpuheur")


def command(*, arch: list[str] | None = None) -> None:
    """Fill the kernel cache ahead of time. Needs no GPU.

    Parameters
    ----------
    arch
        A GPU architecture to build for beside this CPU, such as sm_90, or a list of them.
        By default, those of the GPUs that are present.
    """
    names = " ".join(arch or ()).replace(",", " ").split()
    architectures = sorted(set(map(_architecture, names)) if arch else _present())
    compile_kernels(architectures, lambda name: log.info("Kernels for %s", name))
    targets = ", ".join(["this CPU", *(f"sm_{number}" for number in architectures)])
    print(printable(f"The kernels for {targets} are in {cache.folder()}"))


def _architecture(text: str) -> int:
    try:
        from cuda.bindings import nvrtc

        _, supported = nvrtc.nvrtcGetSupportedArchs()
    except (ImportError, RuntimeError) as error:
        raise ValueError(f"--arch needs gpuheur's [cuda12] or [cuda13] extra ({error})") from None
    oldest = min(OLDEST_ARCHITECTURE.values())
    known = {f"sm_{number}": number for number in supported if number >= oldest}
    if text not in known:
        raise ValueError(f"--arch must be one of {', '.join(known)}, not {text!r}")
    return known[text]


def _present() -> set[int]:
    architectures = set()
    for card in gpus():
        if not isinstance(card, DeviceError):
            architectures.add(card.architecture)
        elif not isinstance(card, NoGpuError):
            log.warning("Passing over a GPU: %s", card)
    return architectures
