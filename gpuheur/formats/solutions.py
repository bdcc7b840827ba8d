"""Solutions to and from files: TSPLIB tours, CSV and JSON."""

import csv
import io
import json
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np

from gpuheur.atomic import require_writable, write_atomically
from gpuheur.formats.numbers import Numbers
from gpuheur.formats.source import FilePath, Source
from gpuheur.formats.table import find_delimiter, rows_of
from gpuheur.formats.tsplib import read_tour, tour_text
from gpuheur.problems import Hypotheses, Network, Problem, Tree, Tsp
from gpuheur.result import Result


def check_output(path: FilePath, problem: Problem) -> None:
    """Raise ValueError now if `write_solution` would fail after the search."""
    suffixes: tuple[str, ...] = (
        (".tour", ".csv", ".json") if isinstance(problem, Tsp) else (".csv", ".json")
    )
    suffixes = (".json",) if isinstance(problem, Hypotheses) else suffixes
    if Path(path).suffix.lower() not in suffixes:
        kind = type(problem).__name__
        raise ValueError(f"{path}: a {kind}'s solution is written as {' or '.join(suffixes)}")
    require_writable(path)


def write_solution(path: FilePath, problem: Problem, result: Result) -> None:
    """Write the best solution (.tour, .csv) or the whole result (.json), in one step."""
    check_output(path, problem)
    suffix = Path(path).suffix.lower()
    if suffix == ".json":
        result.save(path)
    elif suffix == ".tour":
        write_atomically(path, tour_text(Path(path).name, result.solution, result.value))
    else:
        write_atomically(path, _csv_text(problem, result.solution))


def read_solution(path: FilePath, problem: Problem) -> np.ndarray:
    """Read what `write_solution` writes, or a bare list of numbers, and validate it."""
    source = Source(path)
    opening = source.text.lstrip()[0]
    with source.blamed():
        if opening in "{[":
            solution = _from_json(source)
        elif re.search(r"\n[ \t]*TOUR_SECTION", source.text, re.IGNORECASE):
            if not isinstance(problem, Tsp):
                raise source.error(f"a tour is no solution to a {type(problem).__name__}")
            solution = read_tour(source, problem.size)
        elif opening in "+-.0123456789":
            source.text = source.text.replace(",", " ").replace(";", " ")
            solution = Numbers.parse(source).values
            if isinstance(problem, Tsp) and 0 not in solution:
                solution = solution - 1
            if isinstance(problem, Tree) and not len(solution) % 2:
                solution = solution.reshape(-1, 2)
        elif isinstance(problem, Network):
            solution = _nodes_from_csv(source, problem)
        else:
            solution = _from_csv(source, problem)
        return problem.check(solution)


def _from_json(source: Source) -> Any:
    try:
        record = json.loads(source.text[1:])
    except json.JSONDecodeError as error:
        raise source.error(f"this is not valid JSON: {error.msg}", error.lineno) from None
    except RecursionError:
        raise source.error("the JSON is nested too deeply") from None
    if isinstance(record, dict) and "solution" not in record:
        raise source.error('the JSON has no "solution"')
    return record["solution"] if isinstance(record, dict) else record


def _cell(label: Hashable) -> str:
    """A label, behind an apostrophe if a spreadsheet would otherwise run it as a formula."""
    text = str(label)
    risky = not isinstance(label, int | float) and re.match(r"\s*[-=+@']|[\t\r\n]", text)
    return "'" + text if risky else text


def _index_columns(problem: Problem) -> list[str]:
    return ["from", "to"] if isinstance(problem, Tree) else ["index"]


def _csv_text(problem: Problem, solution: np.ndarray) -> str:
    lists_nodes, names = isinstance(problem, Tsp | Network), _index_columns(problem)
    indices = solution.reshape(-1, len(names)).T.tolist() if lists_nodes else [range(problem.size)]
    columns: dict[str, Any] = dict(zip(names, indices, strict=True))
    for name in names if problem.labels is not None else ():
        title = "label" if name == "index" else f"{name} label"
        columns[title] = [_cell(problem.labels[i]) for i in columns[name]]  # type: ignore[index]
    if not lists_nodes:
        columns["value"] = solution.tolist()
    text = io.StringIO()
    csv.writer(text).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return text.getvalue()


def _from_csv(source: Source, problem: Problem) -> list[Any]:
    rows = rows_of(source, find_delimiter(source))
    for line, cells in rows:  # noqa: B007
        header = [cell.lower() for cell in cells]
        if "index" in header or "label" in header:
            break
    else:
        raise source.error("expected numbers, or a header with 'index' or 'label'", 1)
    # Labels come first, since they still hold if the instance's rows have been reordered.
    key, index = "index", {str(i): i for i in range(problem.size)}
    if "label" in header and problem.labels is not None:
        by_label = {" ".join(_cell(label).split()): i for i, label in enumerate(problem.labels)}
        if len(by_label) == problem.size:
            key, index = "label", {str(name): i for i, name in enumerate(problem.labels)} | by_label
    needed = [key] if isinstance(problem, Tsp) else [key, "value"]
    if missing := [name for name in needed if name not in header]:
        raise source.error(f"the header has no {missing[0]!r} column", line)
    found: dict[int, float] = {}
    for line, cells in rows:
        row = dict(zip(header, cells, strict=False))
        name = " ".join(row.get(key, "").split())
        if name not in index or index[name] in found:
            reason = "is repeated" if name in index else "is not in the problem"
            raise source.error(f"the {key} {name!r} {reason}", line)
        with source.blamed(line):
            value = row.get("value", "") if "value" in needed else "0"
            found[index[name]] = float(value.replace(",", "."))
    if len(found) != problem.size:
        raise source.error(f"there are {len(found)} rows, but the problem has {problem.size}", line)
    return list(found) if isinstance(problem, Tsp) else [found[i] for i in range(problem.size)]


def _nodes_from_csv(source: Source, problem: Network) -> list[Any]:
    rows, names = rows_of(source, find_delimiter(source)), _index_columns(problem)
    line, header = next(rows, (1, []))
    header = [cell.lower() for cell in header]
    if missing := [name for name in names if name not in header]:
        raise source.error(f"the header has no {missing[0]!r} column", line)
    found = []
    for line, cells in rows:
        row = dict(zip(header, cells, strict=False))
        with source.blamed(line):
            found.append([int(row.get(name, "")) for name in names])
    return found if isinstance(problem, Tree) else [node for (node,) in found]
