"""Compiled kernels on disk, shared safely by any number of threads and processes."""

import hashlib
import logging
import os
import tempfile
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

from gpuheur.clock import Clock

log = logging.getLogger("gpuheur")

CHECKSUM_BYTES = 32
_compiler_lock = threading.RLock()
if hasattr(os, "register_at_fork"):  # A child must not inherit a compiler that is in mid-work.
    os.register_at_fork(
        before=_compiler_lock.acquire,
        after_in_parent=_compiler_lock.release,
        after_in_child=_compiler_lock.release,
    )


def folder() -> Path:
    if chosen := os.environ.get("GPUHEUR_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()) / "gpuheur"


def fetch(
    name: str,
    identity: object,
    build: Callable[[], bytes],
    clock: Clock,
    lasts: Callable[[bytes], bool] = bool,
) -> bytes:
    """The code stored under the repr of `identity`, built first if need be, and stored if it
    lasts."""
    key = hashlib.sha256(repr((identity, _toolchain())).encode()).hexdigest()[:32]
    path = folder() / f"{name}-{key}.bin"
    if code := _read(path):
        return code
    if not clock.compile_seconds:
        log.warning("Compiling kernels. This happens once, and is outside the time limit.")
    with clock.compiling(), _compiler_lock:
        if not (code := _read(path)):
            code = build()
            if lasts(code):
                _write(path, code)
    return code


@cache
def _toolchain() -> str:
    """Changes whenever the code that turns kernels into machine code does."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _read(path: Path) -> bytes | None:
    """None for a file that is missing or damaged: running a damaged one would crash."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
    return code if hashlib.sha256(code).digest() == checksum else None


def _write(path: Path, code: bytes) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch) / path.name
            draft.write_bytes(hashlib.sha256(code).digest() + code)
            draft.replace(path)
    except OSError as error:
        log.warning(
            "Cannot cache a kernel (%s). Set GPUHEUR_CACHE_DIR to a writable folder.", error
        )
