"""TSPLIB's instances (TSP and ATSP) and tours."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from gpuheur.formats.numbers import Numbers, whole_as_integers
from gpuheur.formats.routes import with_ends
from gpuheur.formats.source import Source
from gpuheur.problems import Tsp
from gpuheur.problems.metrics import METRICS
from gpuheur.problems.tsplib import LAYOUTS, WEIGHT_TYPES, full_matrix, weight_count

_KEYWORD = re.compile(r"\n[ \t]*+(?=[A-Za-z])(?!(?i:inf|nan)\b)(\w+)[ \t]*(:?)(.*)")
_KEYS = ("NAME", "COMMENT", "TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT")
_SECTIONS = {"NODE_COORD", "EDGE_WEIGHT", "FIXED_EDGES", "DISPLAY_DATA", "TOUR"}


class _Document:
    """A file's `KEY: value` lines, and the extent of each of its sections."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.found: dict[str, tuple[re.Match[str], int]] = {}
        keywords = list(_KEYWORD.finditer(source.text))
        starts = [keyword.start() for keyword in keywords] + [len(source.text)]
        self._require_blank(0, starts[0])
        for keyword, end in zip(keywords, starts[1:], strict=True):
            key = keyword[1].upper()
            if key == "EOF":
                break
            if key in self.found and key != "COMMENT":
                raise self._error(f"{key} appears twice", keyword.start())
            self.found[key] = keyword, end
            if not key.endswith("_SECTION"):
                if not keyword[2] and key not in _KEYS:
                    word = keyword[1][:40]
                    raise self._error(f"{word!r} is not a keyword or a number", keyword.start())
                self._require_blank(keyword.end(), end)

    def _error(self, message: str, position: int) -> ValueError:
        return self.source.error(message, self.source.line_at(position))

    def _require_blank(self, start: int, end: int) -> None:
        if stray := re.compile(r"\S.*").search(self.source.text, start, end):
            raise self._error(f"expected a TSPLIB keyword, not {stray[0][:40]!r}", stray.start())

    def _entry(self, key: str) -> tuple[re.Match[str], int]:
        if key not in self.found:
            raise self._error(f"the file ends with no {key}", len(self.source.text.rstrip()) - 1)
        return self.found[key]

    def line(self, key: str) -> int:
        return self.source.line_at(self._entry(key)[0].start())

    def word(self, key: str) -> str:
        """The first word of a value; some files go on with a remark."""
        return "".join(self._entry(key)[0][3].upper().split()[:1])

    def choice(self, key: str, choices: tuple[str, ...], advice: str = "") -> str:
        word = self.word(key)
        if word not in choices:
            message = f"{key} is {word!r}, not one of {', '.join(choices)}{advice}"
            raise self.source.error(message, self.line(key))
        return word

    def dimension(self) -> int:
        return self.source.count(self.word("DIMENSION"), "DIMENSION", self.line("DIMENSION"))

    def section(self, key: str) -> Numbers:
        keyword, end = self._entry(key)
        return Numbers.parse(self.source, keyword.start(3), end)

    def terminated(self, key: str) -> Numbers:
        """A section without the -1s that end it."""
        numbers = self.section(key)
        return replace(
            numbers, values=numbers.values[: len(np.trim_zeros(numbers.values + 1, "b"))]
        )


def read_tsplib(
    source: Source, *, metric: str | None = None, start: Any = None, end: Any = None
) -> Tsp:
    document = _Document(source)
    if "TYPE" in document.found:
        advice = "; for vehicle routing, see PyVRP" if "VRP" in document.word("TYPE") else ""
        document.choice("TYPE", ("TSP", "ATSP"), advice)
    for key in document.found:
        if key.endswith("_SECTION") and key.removesuffix("_SECTION") not in _SECTIONS:
            raise source.error(f"{key} is not supported", document.line(key))
    size = document.dimension()
    kind = document.choice("EDGE_WEIGHT_TYPE", WEIGHT_TYPES)
    if kind == "EXPLICIT":
        if metric is not None:
            raise source.error("metric= needs coordinates, but this file lists its distances")
        matrix = _matrix(document, size)
        return Tsp(matrix, fixed_edges=_fixed_edges(document, size, 1), **with_ends(start, end))
    points, first = _points(document, size, METRICS[kind.lower()].dimensions[0])
    fixed = _fixed_edges(document, size, first)
    return Tsp.from_coordinates(points, metric or kind, fixed_edges=fixed, **with_ends(start, end))


def _matrix(document: _Document, size: int) -> np.ndarray:
    layout = document.choice("EDGE_WEIGHT_FORMAT", LAYOUTS)
    numbers = document.section("EDGE_WEIGHT_SECTION")
    weights = numbers.rows(weight_count(layout, size), 1, f"weights ({layout} of {size} nodes)")
    numbers.refuse(~(weights > -np.inf), "is not a distance")
    return full_matrix(whole_as_integers(weights.ravel()), layout, size)


def _points(document: _Document, size: int, dimension: int) -> tuple[np.ndarray, int]:
    """The points in order of node number, and the number of the first node."""
    numbers = document.section("NODE_COORD_SECTION")
    rows = numbers.rows(size, 1 + dimension, "nodes")
    numbers.require_finite()
    first = 0 if size and np.array_equal(rows[:, 0], np.arange(size)) else 1
    points = np.empty((size, dimension))
    points[numbers.permutation(size, first, 1 + dimension)] = rows[:, 1:]
    return points, first


def _fixed_edges(document: _Document, size: int, first: int) -> list[list[int]]:
    if "FIXED_EDGES_SECTION" not in document.found:
        return []
    numbers = document.terminated("FIXED_EDGES_SECTION")
    if len(numbers.values) % 2:
        raise numbers.error("a fixed edge needs two nodes", len(numbers.values) - 1)
    return numbers.indices(size, first).reshape(-1, 2).tolist()


def read_tour(source: Source, size: int) -> np.ndarray:
    document = _Document(source)
    if "DIMENSION" in document.found and document.dimension() != size:
        message = f"the tour has {document.dimension()} cities, but the problem has {size}"
        raise source.error(message, document.line("DIMENSION"))
    numbers = document.terminated("TOUR_SECTION")
    if len(numbers.values) != size:
        message = f"the tour has {len(numbers.values)} cities, but the problem has {size}"
        raise numbers.error(message, size)
    return numbers.permutation(
        size, first=0 if 0 in numbers.values and size not in numbers.values else 1
    )


def tour_text(name: str, tour: np.ndarray, length: float) -> str:
    header = [f"NAME : {name}", f"COMMENT : Length {length}", "TYPE : TOUR"]
    body = [f"DIMENSION : {len(tour)}", "TOUR_SECTION", *map(str, (tour + 1).tolist())]
    return "\n".join([*header, *body, "-1", "EOF", ""])
