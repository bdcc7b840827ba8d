"""Whitespace-separated numbers, parsed in bulk. Lines are looked for only after a failure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from gpuheur.formats.source import FormatError, Source

_CHUNK = 2**16
"""Characters parsed at a time: few enough for NumPy's work arrays to stay in the cache."""
_SPACE = re.compile(r"\s")
AFTER_LINE = re.compile(r"(?<=\n)")


def whole_as_integers(values: np.ndarray) -> np.ndarray:
    """Text has no types, so "41.0" is the integer 41 if every number beside it is whole too."""
    hopeful = values.dtype.kind == "f" and (values.flat[:64] == np.floor(values.flat[:64])).all()
    if hopeful and values.max(initial=0) < 2**53 > -values.min(initial=0):
        integers = values.astype(np.int64)
        if (integers == values).all():
            return integers
    return values


@dataclass(frozen=True)
class Numbers:
    """The numbers in `source.text[start:end]`, however they are wrapped into lines."""

    source: Source
    start: int
    end: int
    values: np.ndarray

    @classmethod
    def parse(cls, source: Source, start: int = 0, end: int | None = None) -> Self:
        end = len(source.text) if end is None else end
        parts = [np.empty(0, dtype=np.int64)]
        for position, chunk in chunks(source.text, start, end):
            try:
                parts.append(_parse(chunk))
            except ValueError:
                raise _first_bad_word(source, position, chunk) from None
        return cls(source, start, end, np.concatenate(parts))

    def error(self, message: str, index: int) -> FormatError:
        """An error at the line of `values[index]`, or of the last value if there is no such."""
        last = self.start - 1
        for position, chunk in chunks(self.source.text, self.start, self.end):
            count = len(chunk.split())
            if count:
                last = position + len(chunk.rstrip()) - 1
            if index < count:
                last = position + list(re.finditer(r"\S+", chunk))[index].start()
                break
            index -= count
        return self.source.error(message, self.source.line_at(last))

    def rows(self, count: int, width: int, what: str) -> np.ndarray:
        """The values, which must be exactly `count` rows of `width`."""
        if width > 1:
            self._require_whole_lines(count, width)
        if len(self.values) != count * width:
            found, spare = divmod(len(self.values), width)
            raise self.error(
                f"the header promises {count} {what}, but there are {found}"
                + " and part of another" * bool(spare),
                count * width,
            )
        return self.values.reshape(count, width)

    def _require_whole_lines(self, count: int, width: int) -> None:
        """With one line for each row, nothing is wrapped, and a line of another length is wrong.

        Otherwise a short line and a long one would cancel out, and shift all that is between.
        """
        lengths = [np.empty(0, dtype=np.int32)]
        for _, chunk in chunks(self.source.text, self.start, self.end, AFTER_LINE):
            characters = np.frombuffer(f"\n{chunk}\n".encode(), dtype=np.uint8)
            in_word = characters > ord(" ")
            # Keep one character for each word and each line break; the gaps are the lengths.
            marks = np.concatenate([[False], in_word[1:] > in_word[:-1]]) | (characters == 10)
            words = np.diff(np.flatnonzero(characters[np.flatnonzero(marks)] == 10)) - 1
            lengths.append(words[words > 0].astype(np.int32))
        found = np.concatenate(lengths)
        if len(found) == count and (found != width).any():
            row = int((found != width).argmax())
            raise self.error(f"expected {width} numbers, but found {found[row]}", row * width)

    def indices(self, size: int, first: int, column: int = 0, width: int = 1) -> np.ndarray:
        """One column of `width`, whose `size` nodes are numbered from `first`, as indices."""
        nodes = np.ascontiguousarray(self.values[column::width])
        wrong = (nodes < first) | (nodes >= first + size)
        if nodes.dtype.kind == "f":
            wrong |= nodes != np.floor(nodes)
        self.refuse(wrong, f"is not a node from {first} to {first + size - 1}", column, width)
        return nodes.astype(np.int32) - np.int32(first)

    def permutation(self, size: int, first: int, width: int = 1) -> np.ndarray:
        """As `indices`, for a first column in which no node may repeat."""
        indices = self.indices(size, first, 0, width)
        if np.bincount(indices).max(initial=0) > 1:
            repeated = np.ones(len(indices), dtype=bool)
            repeated[np.unique(indices, return_index=True)[1]] = False
            self.refuse(repeated, "is a repeated node", 0, width)
        return indices

    def require_finite(self) -> None:
        self.refuse(~np.isfinite(self.values), "is not a finite number")

    def refuse(self, wrong: np.ndarray, reason: str, column: int = 0, width: int = 1) -> None:
        """Raise at the first row for which `wrong` holds, quoting its value in `column`."""
        if wrong.any():
            index = int(wrong.argmax()) * width + column
            raise self.error(f"{self.values[index]:.15g} {reason}", index)


def chunks(
    text: str, start: int, end: int, boundary: re.Pattern[str] = _SPACE
) -> Iterator[tuple[int, str]]:
    """Pieces of `text[start:end]`, each with its position, cut where `boundary` matches."""
    while start < end:
        found = boundary.search(text, start + _CHUNK, end)
        stop = found.start() if found else end
        yield start, text[start:stop]
        start = stop


def _parse(text: str) -> np.ndarray:
    if text.isspace():
        return np.empty(0, dtype=np.int64)
    # Integers are parsed as such, since a float would round those past 2**53.
    dtype = np.float64 if any(mark in text for mark in ".eEnN") else np.int64
    return np.loadtxt([text.replace("\n", " ")], dtype=dtype, comments=None, ndmin=1)


def _first_bad_word(source: Source, position: int, chunk: str) -> FormatError:
    for word in re.finditer(r"\S+", chunk):
        try:
            _parse(word[0])
        except ValueError:
            reason = "is not a number"
            if word[0].lstrip("+-").isdigit():
                reason = "is too large for a 64-bit integer"
            elif "," in word[0]:
                reason += "; this format separates numbers by spaces, and has decimal points"
            line = source.line_at(position + word.start())
            return source.error(f"{word[0][:40]!r} {reason}", line)
    return source.error("these are not plain numbers", source.line_at(position))
