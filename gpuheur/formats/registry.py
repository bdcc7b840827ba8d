"""The table of formats, and `read`, which picks one."""

import inspect
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from gpuheur.formats import edge_lists, graphs, qaplib, spreadsheet, tsplib
from gpuheur.formats.source import FilePath, Source
from gpuheur.problems import Problem, Tsp
from gpuheur.problems.tsplib import is_tsplib95


class Format(NamedTuple):
    reader: Callable[..., Problem]
    """Takes a `Source`. Its keywords are the options that the format accepts."""
    problem: str | None
    """What its files describe; None where the reader must be told."""
    suffixes: tuple[str, ...]
    signature: str | None = None
    """A pattern for the start of a line that only this format has."""


FORMATS = {
    "tsplib": Format(tsplib.read_tsplib, "tsp", (".tsp", ".atsp"), r"EDGE_WEIGHT_TYPE\b"),
    "gset": Format(edge_lists.read_gset, "maxcut", (".gset", ".rud", ".mc")),
    "qbsolv": Format(edge_lists.read_qbsolv, "qubo", (".qubo",), r"p[ \t]+qubo\b"),
    "orlib": Format(edge_lists.read_orlib, "qubo", ()),
    "biqmac": Format(edge_lists.read_biqmac, "qubo", (".sparse",)),
    "qaplib": Format(qaplib.read_qaplib, "qap", ()),
    "stp": Format(graphs.read_stp, "network", (".stp",), r"SECTION[ \t]+Graph\b"),
    "dimacs": Format(graphs.read_dimacs, "network", (), r"p[ \t]+sp\b"),
    "csv": Format(spreadsheet.read_csv, None, (".csv", ".tsv")),
}


def read(
    path: FilePath,
    format: str | None = None,
    *,
    problem: str | None = None,
    maximize: bool | None = None,
    **options: Any,
) -> Problem:
    """Read an instance from a plain or gzipped file.

    `format` is one of `FORMATS`, and is needed unless the file's content or suffix tells.
    `problem` says what a CSV file describes: "tsp", "qubo", "ising" or "maxcut".
    `maximize` overrides the format's own sense for a QUBO or an Ising model.

    The other options, each ignored if None: `start`, `end` and `metric` for tours, `instance`
    (from 1) for an OR-Library file that holds several, and `layout` ("points", "matrix" or
    "edges") for a CSV file that could be more than one of those. An stp or dimacs file takes a
    `source` and a `sink` for a path, or `terminals` for a tree, by the file's own numbers.
    """
    if format is not None and format.lower() not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    source = Source(path)
    name = format.lower() if format else _recognise(source)
    chosen = FORMATS[name]
    options = {key: value for key, value in options.items() if value is not None}
    accepted = list(inspect.signature(chosen.reader).parameters)[1:]
    if unknown := sorted(options.keys() - accepted):
        raise source.error(f"{unknown[0]}= does not apply to the {name} format")
    if problem is not None and chosen.problem is None:
        options["problem"] = problem.lower()
    elif problem is not None and problem.lower() != chosen.problem:
        raise source.error(f"the {name} format describes a {chosen.problem}, not a {problem}")
    if maximize is not None and "maximize" in accepted:
        options["maximize"] = maximize
    with source.blamed():
        instance = chosen.reader(source, **options)
    if maximize is not None and instance.maximize != maximize:
        sense = "maximised" if instance.maximize else "minimised"
        raise source.error(f"a {type(instance).__name__} can only be {sense}")
    return instance


def _recognise(source: Source) -> str:
    head = source.text[: 2**16]
    for name, entry in FORMATS.items():
        if entry.signature and re.search(rf"\n[ \t]*{entry.signature}", head, re.IGNORECASE):
            return name
    for name, entry in FORMATS.items():
        if source.suffix in entry.suffixes:
            return name
    raise source.error(
        f"the file does not say what it is; give a format (format= or --format) from "
        f"{', '.join(FORMATS)}. Gset, OR-Library and Biq Mac files look alike but mean "
        "different things"
    )


def as_problem(obj: Any) -> Problem:
    """A problem as it is, or a tsplib95 problem as a `Tsp`."""
    if isinstance(obj, Problem):
        return obj
    if is_tsplib95(obj):
        return Tsp(obj)
    raise ValueError(
        f"expected a problem, not {type(obj).__name__}; say what it describes with Qubo(...), "
        "MaxCut(...), Tsp(...), Continuous(...) or the like, or load a file with read(path)"
    )
