"""Writing a file so that a crash leaves the old one or the new one, never part of either."""

import os
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], text: str) -> None:
    target = Path(path).resolve()  # through a link, so that the link survives
    scratch = target.with_name(f".gpuheur-{os.urandom(8).hex()}.tmp")
    try:
        scratch.write_text(text, encoding="utf-8", newline="")
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if scratch.exists():
            scratch.unlink()
