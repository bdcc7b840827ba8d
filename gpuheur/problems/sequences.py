"""The best match of a pattern in text, bytes or biological sequences."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from gpuheur.problems.hypotheses import Hypotheses

MOST_SYMBOLS = 2**30
BASES = b"ACGT"
NUCLEOTIDES = b"ACGTUNRYSWKMBDHV"
CONVINCING = 0.7
"""A match is one this far from chance toward perfect, even if its copies split the swarm."""


class SequenceSearch(Hypotheses):
    """Find the offset at which the most symbols of `pattern` match `text`, with no gaps.

    Parameters
    ----------
    text
        A str or bytes; or a dict from names to records, whose offsets then run on from one to
        the next. A match never spans two records.
    dna
        Ignore case, read U as T, and let N and the other ambiguous codes match nothing.
    both_strands
        Also look for the reverse complement. By default, with `dna`.
    ignore_case
        For the letters A to Z.
    """

    defined_by = "text", "patterns", "starts"

    def __init__(
        self,
        text: str | bytes | Mapping[str, str | bytes],
        pattern: str | bytes,
        *,
        dna: bool = False,
        both_strands: bool | None = None,
        ignore_case: bool = False,
    ) -> None:
        if both_strands and not dna:
            raise ValueError("both_strands needs dna=True")
        self.names = list(text) if isinstance(text, Mapping) else None
        records: list[Any] = list(text.values()) if isinstance(text, Mapping) else [text]
        if not all(isinstance(part, str | bytes | bytearray) for part in (pattern, *records)):
            raise ValueError("the text and the pattern must be str or bytes")
        if any(not isinstance(record, str) for record in records):
            pattern, *records = (
                p.encode() if isinstance(p, str) else p for p in (pattern, *records)
            )
        self.starts = np.cumsum([0, *map(len, records)])
        self.length, longest = len(pattern), int(np.diff(self.starts).max(initial=0))
        if not 0 < self.length <= longest:
            raise ValueError(f"the pattern has {self.length:,} symbols; it needs 1 to {longest:,}")
        if self.starts[-1] > MOST_SYMBOLS:
            raise ValueError(f"the text is over the limit of {MOST_SYMBOLS:,} symbols")
        self.dna, self.size = bool(dna), int(self.starts[-1]) - self.length + 1
        joined = records[0][:0].join(records)
        self.text, forward = _coded(_points(joined), _points(pattern), self.dna, ignore_case)
        self.patterns = forward[None]
        if dna if both_strands is None else both_strands:
            self.patterns = np.stack([forward, np.where(forward <= 4, 5 - forward, forward)[::-1]])
        sample = self.text[:: len(self.text) // 20_000 | 1]
        shares = np.bincount(sample, minlength=int(forward.max()) + 1) / len(sample)
        self.chance = float(shares[forward].mean())
        """The share of the pattern that matches at a random offset."""

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], pattern: str | bytes, **options: Any) -> Self:
        """Search a FASTA or a text file, plain or gzipped. Bases in FASTA are `dna`."""
        from gpuheur.formats.sequences import read_sequences

        text = read_sequences(path)
        if isinstance(text, Mapping):
            letters = (pattern.encode() if isinstance(pattern, str) else pattern).upper()
            plain = sum(map(letters.count, NUCLEOTIDES[:6]))
            dna = not letters.translate(None, NUCLEOTIDES) and 4 * plain >= 3 * len(letters)
            options = {"dna": dna, "ignore_case": True} | options
        return cls(text, pattern, **options)

    def __repr__(self) -> str:
        kind, strands = (
            "bases" if self.dna else "symbols",
            ", both strands" * (len(self.patterns) - 1),
        )
        return f"<SequenceSearch: {self.length:,} {kind} in {len(self.text):,}{strands}>"

    def records_of(self, offsets: Any) -> Any:
        return np.searchsorted(self.starts, offsets, side="right") - 1

    def fits(self, offsets: Any) -> Any:
        """Whether the pattern lies within one record there."""
        return offsets + self.length <= self.starts[self.records_of(offsets) + 1]

    def check_each(self, solutions: Iterable[Any]) -> np.ndarray:
        offsets = super().check_each(solutions)
        for offset in offsets[~self.fits(offsets)]:
            raise ValueError(f"at offset {offset} the pattern would span two records")
        return offsets

    def any_solution(self) -> Any:
        return int(self.starts[(np.diff(self.starts) >= self.length).argmax()])

    def matches(self, offset: int) -> np.ndarray:
        """For each strand."""
        return (self.text[offset : offset + self.length] == self.patterns).sum(axis=1)

    def evaluate(self, solution: Any) -> int:
        """On the better strand."""
        return int(self.matches(self.check(solution)).max())

    def verdict(self, value: float) -> bool | None:
        return value >= self.length * (self.chance + CONVINCING * (1 - self.chance)) or None

    def labelled(self, solution: Any) -> Any:
        if self.names is None and len(self.patterns) == 1:
            return None
        record = self.records_of(solution)
        place = {"record": self.names[record]} if self.names else {}
        place["position"] = int(solution - self.starts[record])
        return place | ({"strand": "+-"[self.matches(solution).argmax()]} if self.dna else {})


def _points(text: str | bytes | bytearray) -> np.ndarray:
    if isinstance(text, str) and not text.isascii():
        return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return np.frombuffer(text.encode() if isinstance(text, str) else text, np.uint8)


def _coded(text: np.ndarray, pattern: np.ndarray, dna: bool, fold: bool) -> tuple[Any, Any]:
    """The pattern's symbols count from 1, and the text has 0 for any other. Bases are 1 to 4."""
    points = np.arange(256 if text.itemsize == pattern.itemsize == 1 else 0x110000)
    if dna or fold:
        points[ord("a") : ord("z") + 1] -= 32
    if dna:
        points[points == ord("U")] = ord("T")
    alphabet = np.frombuffer(BASES, np.uint8) if dna else np.unique(points[pattern])
    table = np.zeros(len(points), np.uint8 if len(alphabet) < 255 else np.uint32)
    table[alphabet] = np.arange(1, len(alphabet) + 1)
    table = table[points]
    codes = np.where(table[pattern] == 0, len(alphabet) + 1, table[pattern]).astype(table.dtype)
    if len(table) == 256 and table.itemsize == 1:  # Several times as quick as indexing.
        return np.frombuffer(text.tobytes().translate(table.tobytes()), np.uint8), codes
    return table[text], codes
