"""A file's text, and errors that point into it."""

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gpuheur.atomic import FilePath

MAX_BYTES = 2**30
"""The most text that one file may hold, once decompressed."""
MAX_NODES = 50_000_000
"""The most nodes that a header may claim. Each costs memory even if no line mentions it."""


class FormatError(ValueError):
    """A file that cannot be read as what it was taken for."""


class Source:
    """The text of a plain or gzipped file.

    Every line of `text`, the first too, follows a "\\n". So patterns can find lines by that
    literal, which is many times faster than by "^", and a position's line is a count of them.
    """

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        data = self._read_bytes()
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self.error(
                'this is not UTF-8 text; save it as UTF-8 ("CSV UTF-8")', line
            ) from None
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.text = "\n" + text
        if self.text.isspace():
            raise self.error("the file is empty", 1)

    def _read_bytes(self) -> bytearray:
        data = bytearray()
        try:
            with self.path.open("rb") as file:
                stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
                while block := stream.read(2**22):
                    data += block
                    if max(len(data), os.fstat(file.fileno()).st_size) > MAX_BYTES:
                        raise self.error(f"it holds more than the limit of {MAX_BYTES:,} bytes")
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.error(f"the gzip data is truncated or damaged ({error})") from None
        return data

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    def line_at(self, position: int) -> int:
        return self.text.count("\n", 0, position + 1)

    def error(self, message: str, line: int | None = None) -> FormatError:
        place = self.path if line is None else f"{self.path}, line {line}"
        if len(message) > 400:  # It quotes a huge word.
            message = f"{message[:150]} ... {message[-200:]}"
        return FormatError(f"{place}: {message}")

    @contextmanager
    def blamed(self, line: int | None = None) -> Iterator[None]:
        """Add this file's name to a ValueError raised by code that knows nothing of files."""
        try:
            yield
        except FormatError:
            raise
        except ValueError as error:
            raise self.error(str(error), line) from None

    def count(self, word: str, what: str, line: int, limit: int = MAX_NODES) -> int:
        """A size stated in a header."""
        if not (word.isascii() and word.isdigit()):
            raise self.error(f"{what} must be a whole number, not {word[:40]!r}", line)
        if len(word) > 30 or int(word) > limit:
            raise self.error(f"{what} is {word[:40]}, over the limit of {limit:,}", line)
        return int(word)
