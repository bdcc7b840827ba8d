"""Writing a file so that a crash leaves the old one or the new one, never part of either."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

FilePath = str | os.PathLike[str]


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A new file, which takes the place of `path` once it is whole and on the disk."""
    target = Path(path).resolve()  # Through a link, so that the link survives.
    draft = target.with_name(_draft_name(target, os.urandom(8).hex()))
    try:
        with draft.open("xb") as file:
            if target.exists():
                with suppress(PermissionError):  # Some mounted stores have no modes.
                    shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: FilePath, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def remove_drafts(path: FilePath) -> None:
    """Delete what processes that were killed while replacing `path` left beside it."""
    target = Path(path).resolve()
    for draft in target.parent.glob(_draft_name(target, "*")):
        with suppress(OSError):
            draft.unlink()


def _draft_name(target: Path, mark: str) -> str:
    return f".gpuheur-{zlib.crc32(os.fsencode(target.name)):08x}-{mark}.tmp"


def require_writable(path: FilePath) -> None:
    """Raise ValueError now, before a long search, if `path` could not be replaced."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise ValueError(f"{path}: the folder {target.parent} does not exist")
    if target.exists() and not target.is_file():
        raise ValueError(f"{path} is {'a folder' if target.is_dir() else 'not a regular file'}")
    for place in (target.parent, target):
        if place.exists() and not os.access(place, os.W_OK):
            raise ValueError(f"{path}: there is no permission to write to {place}")
    try:
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise ValueError(f"{path}: cannot write in {target.parent}: {error.strerror}") from None
