"""The formats whose body is lines of `i j weight`: Gset, OR-Library, Biq Mac and qbsolv."""

import re
from typing import Any

import numpy as np

from gpuheur.formats.numbers import Numbers, whole_as_integers
from gpuheur.formats.source import MAX_BYTES, Source
from gpuheur.problems import MaxCut, Qubo

_LINE = re.compile(r"\S.*")
_PAIR = re.compile(r"\n[ \t]*\S+[ \t]+\S+[ \t]*(?=\n|\Z)")


def sparse(size: int, rows: np.ndarray, columns: np.ndarray, values: np.ndarray) -> Any:
    from scipy.sparse import coo_array

    return coo_array((values, (rows, columns)), shape=(size, size))


def undirected(size: int, rows: np.ndarray, columns: np.ndarray, values: np.ndarray) -> Any:
    """An upper triangular matrix, in which an edge's repeats add whichever way they point."""
    return sparse(size, np.minimum(rows, columns), np.maximum(rows, columns), values)


def read_gset(source: Source) -> MaxCut:
    drop_comments(source, "#%")
    return MaxCut(undirected(*_counted(source, 0, None)))


def read_orlib(source: Source, *, instance: int | None = None, maximize: bool = True) -> Qubo:
    drop_comments(source, "#%")
    size, rows, columns, values = _counted(source, *_find_instance(source, instance))
    # A line off the diagonal stands for both Q[i, j] and Q[j, i]. Doubling it here could wrap.
    off = rows != columns
    rows, columns, values = (np.concatenate([a, a[off]]) for a in (rows, columns, values))
    return Qubo(undirected(size, rows, columns, values), maximize=maximize)


def read_biqmac(source: Source, *, maximize: bool = False) -> Qubo:
    return read_orlib(source, maximize=maximize)


def read_qbsolv(source: Source, *, maximize: bool = False) -> Qubo:
    drop_comments(source, "cC#")
    words, line, end = header(source, 0)
    if len(words) != 6 or [word.lower() for word in words[:2]] != ["p", "qubo"]:
        raise source.error("expected 'p qubo TOPOLOGY NODES DIAGONALS COUPLERS'", line)
    size = source.count(words[3], "the number of nodes", line)
    count = sum(source.count(word, "the number of entries", line, MAX_BYTES) for word in words[4:])
    return Qubo(sparse(*_body(source, end, None, size, count, first=0)), maximize=maximize)


def drop_comments(source: Source, marks: str) -> None:
    if any(mark in source.text for mark in marks):
        source.text = re.sub(rf"\n[ \t]*[{marks}].*", "\n", source.text)


def header(source: Source, start: int) -> tuple[list[str], int, int]:
    """The words of the next line that has any, that line's number, and where it ends."""
    found = _LINE.search(source.text, start)
    if found is None:
        raise source.error("the file ends before its header", source.line_at(len(source.text)))
    return found[0].split(maxsplit=6), source.line_at(found.start()), found.end()


def _find_instance(source: Source, instance: int | None) -> tuple[int, int | None]:
    """Where one instance starts and ends. OR-Library's originals begin with how many they hold."""
    words, line, end = header(source, 0)
    spans: list[tuple[int, int | None]] = [(0, None)]
    if len(words) == 1:
        stated = source.count(words[0], "the number of instances", line)
        starts = [found.start() for found in _PAIR.finditer(source.text, end)]
        if len(starts) != stated or not starts:
            raise source.error(
                f"{stated} instances are promised, but {len(starts)} lines are of the form "
                "'NODES ENTRIES' that starts one",
                line,
            )
        spans = list(zip(starts, [*starts[1:], None], strict=True))
    if instance is None and len(spans) == 1:
        return spans[0]
    if instance is None or instance not in range(1, len(spans) + 1):
        raise source.error(f"choose an instance from 1 to {len(spans)} with instance=", line)
    return spans[int(instance) - 1]


def _counted(
    source: Source, start: int, end: int | None
) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    """A line `n m`, and then m entries with nodes from 1."""
    words, line, body = header(source, start)
    if len(words) != 2:
        found = " ".join(words)[:60]
        raise source.error(f"expected the header 'NODES ENTRIES', but found {found!r}", line)
    size = source.count(words[0], "the number of nodes", line)
    count = source.count(words[1], "the number of entries", line, MAX_BYTES)
    return _body(source, body, end, size, count, first=1)


def _body(
    source: Source, start: int, end: int | None, size: int, count: int, first: int
) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    numbers = Numbers.parse(source, start, end)
    weights = numbers.rows(count, 3, "entries 'i j weight'")[:, 2]
    numbers.require_finite()
    rows, columns = (numbers.indices(size, first, column, 3) for column in (0, 1))
    return size, rows, columns, whole_as_integers(weights.copy())
