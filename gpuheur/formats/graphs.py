"""Graphs for paths and trees: SteinLib's and PACE's STP, and DIMACS shortest paths."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from gpuheur.formats.edge_lists import drop_comments, header, sparse
from gpuheur.formats.numbers import Numbers, whole_as_integers
from gpuheur.formats.source import MAX_BYTES, Source
from gpuheur.problems import Network, ShortestPath, SteinerTree

_HARMLESS = ("comment", "comments", "coordinates", "tree", "presolve")
"""Sections that do not change the problem. PACE has a "Tree Decomposition"."""
_SECTION = re.compile(r"\n[ \t]*SECTION[ \t]+(\w+).*", re.IGNORECASE)
_END = re.compile(r"\n[ \t]*END[ \t]*(?=\n|\Z)", re.IGNORECASE)


def read_stp(
    file: Source, *, source: Any = None, sink: Any = None, terminals: Iterable[Any] | None = None
) -> Network:
    drop_comments(file, "#")
    sections = _sections(file)
    if "graph" not in sections:
        raise file.error("there is no SECTION Graph", 1)
    start, end = sections["graph"]
    size, start = _stated(file, start, "Nodes")
    count, start = _stated(file, start, "Edges")
    graph = _graph(file, start, end, "E", size, count)
    if terminals is None and source is None and sink is None:
        if "terminals" not in sections:
            raise file.error(
                "there is no SECTION Terminals; is the file cut short?", file.line_at(end)
            )
        start, end = sections["terminals"]
        count, start = _stated(file, start, "Terminals")
        numbers = _tagged(file, start, end, "T")
        numbers.rows(count, 1, "terminals")
        terminals = numbers.permutation(size, 1) + 1
    return _problem(graph, source, sink, terminals, directed=False)


def read_dimacs(
    file: Source, *, source: Any = None, sink: Any = None, terminals: Iterable[Any] | None = None
) -> Network:
    drop_comments(file, "cC")
    words, line, start = header(file, 0)
    if len(words) != 4 or [word.lower() for word in words[:2]] != ["p", "sp"]:
        raise file.error("expected 'p sp NODES ARCS'", line)
    size = file.count(words[2], "the number of nodes", line)
    count = file.count(words[3], "the number of arcs", line, MAX_BYTES)
    graph = _graph(file, start, len(file.text), "a", size, count)
    return _problem(graph, source, sink, terminals, directed=True)


def _sections(file: Source) -> dict[str, tuple[int, int]]:
    sections, position = {}, 0
    while found := _SECTION.search(file.text, position):
        name, end = found[1].lower(), _end(file.text, found.end())
        if name in sections or name not in ("graph", "terminals", *_HARMLESS):
            reason = "comes twice" if name in sections else "is not part of a plain Steiner problem"
            raise file.error(f"SECTION {found[1][:40]} {reason}", file.line_at(found.end() - 1))
        if end is None:
            last = file.line_at(len(file.text.rstrip()) - 1)
            raise file.error(f"SECTION {found[1]} has no END; is the file cut short?", last)
        sections[name], position = (found.end(), end.start()), end.end()
    return sections


def _end(text: str, start: int) -> re.Match[str] | None:
    """Skips the lines that have no N, which is many times as quick as matching each."""
    while start < len(text):
        stop = min(start + 2**16, len(text))
        if text.find("N", start, stop) >= 0 or text.find("n", start, stop) >= 0:
            first, last = text.rfind("\n", 0, start + 1), text.find("\n", stop) % (len(text) + 1)
            if found := _END.search(text, first, last):
                return found
        start = stop
    return None


def _stated(file: Source, start: int, keyword: str) -> tuple[int, int]:
    words, line, end = header(file, start)
    if len(words) != 2 or words[0].lower() != keyword.lower():
        raise file.error(f"expected '{keyword} COUNT', but found {' '.join(words)[:60]!r}", line)
    return file.count(words[1], f"the number of {keyword.lower()}", line), end


def _tagged(file: Source, start: int, end: int, tag: str) -> Numbers:
    """The numbers of lines that each begin with the tag, which is blanked out."""
    body = file.text[start:end].replace(f"\n{tag} ", "\n  ")
    if tag.lower() in body or tag.upper() in body:
        body = re.sub(rf"(\n[ \t]*){tag}(?=\s)", r"\1 ", body, flags=re.IGNORECASE)
    file.text = file.text[:start] + body + file.text[end:]
    return Numbers.parse(file, start, end)


def _graph(file: Source, start: int, end: int, tag: str, size: int, count: int) -> Any:
    numbers = _tagged(file, start, end, tag)
    costs = numbers.rows(count, 3, f"lines '{tag} FROM TO COST'")[:, 2]
    numbers.require_finite()
    numbers.refuse(costs < 0, "is a negative cost", 2, 3)
    ends = (numbers.indices(size, 1, column, 3) for column in (0, 1))
    return sparse(size, *ends, whole_as_integers(np.ascontiguousarray(costs)))  # type: ignore[call-arg]


def _problem(graph: Any, source: Any, sink: Any, terminals: Any, directed: bool) -> Network:
    """Nodes keep the file's numbers, from 1, as their labels."""
    labels = range(1, graph.shape[0] + 1)
    if terminals is not None and source is None and sink is None:
        return SteinerTree(graph, terminals, labels=labels)
    if terminals is None and source is not None and sink is not None:
        return ShortestPath(graph, source, sink, directed=directed, labels=labels)
    raise ValueError(
        "say what to join: a source and a sink (--source, --sink), or else terminals (--terminals)"
    )
