"""CSV files of points, of a matrix or of edges, and telling which a file holds."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from gpuheur.formats.edge_lists import sparse, undirected
from gpuheur.formats.routes import with_ends
from gpuheur.formats.source import Source
from gpuheur.formats.table import Table
from gpuheur.problems import Ising, MaxCut, Problem, Qubo, Tsp
from gpuheur.problems.inputs import Labels, indices_of
from gpuheur.problems.metrics import metric_name

PROBLEMS = ("tsp", "qubo", "ising", "maxcut")
LAYOUTS = ("points", "matrix", "edges")

# What a column holds, by a word of its heading. Case, units and other words do not matter.
_ROLES = {
    "x": "x xcoord easting",
    "y": "y ycoord northing",
    "z": "z zcoord",
    "latitude": "lat latitude",
    "longitude": "lon lng long longitude",
    "tail": "from source src origin u i row node1 vertex1",
    "head": "to target dst dest destination v j col column node2 vertex2",
    "weight": "weight w value cost distance dist length coefficient bias",
    "name": "name city label place town stop location",
    "id": "id index node no number",
}


def read_csv(
    source: Source,
    *,
    problem: str | None = None,
    layout: str | None = None,
    maximize: bool = False,
    metric: str | None = None,
    start: Any = None,
    end: Any = None,
) -> Problem:
    for option, given, choices in (("problem", problem, PROBLEMS), ("layout", layout, LAYOUTS)):
        if given is not None and given not in choices:
            raise source.error(f"unknown {option} {given!r}; choose from {', '.join(choices)}")
    table = Table(source, lambda cells: {"tail", "head"} <= _roles(cells).keys())
    layout = layout or _layout(table, problem)
    if layout == "points":
        if problem not in (None, "tsp"):
            raise source.error(f"points describe a tsp, not a {problem}")
        points, metric, labels = _points(table, metric)
        return Tsp.from_coordinates(points, metric, **with_ends(start, end, labels))
    if problem is None:
        raise source.error(
            f"say what the file describes (problem= or --problem): {', '.join(PROBLEMS)}"
        )
    if metric is not None:
        raise source.error(f"metric= needs points, but the file's layout is {layout}")
    if problem != "tsp" and (start, end) != (None, None):
        raise source.error(f"start= and end= apply to a tsp, not a {problem}")
    matrix, labels = (_matrix if layout == "matrix" else _edges)(table, problem)
    if problem == "tsp":
        return Tsp(matrix, **with_ends(start, end, labels))
    if problem == "maxcut":
        return MaxCut(matrix, labels=labels)
    if problem == "qubo":
        return Qubo(matrix, maximize=maximize, labels=labels)
    if layout == "matrix":
        return Ising(matrix, maximize=maximize, labels=labels)
    fields = matrix.diagonal()  # an edge list gives a spin's field as an edge to itself
    matrix.data[matrix.row == matrix.col] = 0
    return Ising(matrix, fields, maximize=maximize, labels=labels)


def _roles(header: list[str] | None) -> dict[str, int]:
    """The first column for each role that the headings name, preferring a whole heading."""
    headings = [re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower() for cell in header or ()]
    whole = [[re.sub(r"[\W_]", "", heading)] for heading in headings]
    roles: dict[str, int] = {}
    for words in (whole, [re.findall(r"[^\W_]+", heading) for heading in headings]):
        for role, names in _ROLES.items():
            wanted = set(names.split())
            for i, found in enumerate(words):
                if not wanted.isdisjoint(found) and i not in roles.values():
                    roles.setdefault(role, i)
    return roles


def _layout(table: Table, problem: str | None) -> str:
    width, roles = len(table.columns), _roles(table.header)
    tour = problem in (None, "tsp")
    if _columns_are_rows(table):
        return "matrix"
    if tour and ({"x", "y"} <= roles.keys() or {"latitude", "longitude"} <= roles.keys()):
        return "points"
    if {"tail", "head"} <= roles.keys():
        return "edges"
    numeric = [table.is_numeric(i) for i in range(width)]
    if numeric[:2] == [False, False] and sum(numeric) < 2:
        return "edges"
    count = sum(numeric)
    if count > 3 or count == 1 or (count == table.length and _is_small_matrix(table, problem)):
        return "matrix"
    if not table.header and table.length == width + table.blanks > width:
        raise _ambiguous(table, "'x,y' or 'from,to,weight', or fill in the matrix's empty column")
    if not tour:
        return "edges" if numeric[0] else "matrix"
    if count == 2 or not numeric[0] or roles.keys() & {"id", "name"} or "" in (table.header or ()):
        return "points"
    # Three numbers a row: x, y and z; a number, x and y; or two nodes and a distance.
    a, b = table.numbers([0, 1]).T
    nodes = np.union1d(a, b)
    could_be_edges = _counts_up(nodes) and (a != b).all()
    could_be_numbered = (a == np.floor(a)).all() and len(np.unique(a)) == len(a)
    if could_be_numbered and (could_be_edges or not _counts_up(a)):
        raise _ambiguous(table, "'id,x,y', 'x,y,z' or 'from,to,weight'")
    return "edges" if could_be_edges else "points"


def _is_small_matrix(table: Table, problem: str | None) -> bool:
    """Whether a square of 2 or 3 numbers a side is a matrix, not as many points or edges."""
    values = table.numbers(list(range(len(table.columns)))[-table.length :], infinite=True)
    if problem in (None, "tsp"):
        return len(set(values.diagonal().tolist())) == 1
    if len(values) < 3 or not table.is_numeric(0):
        return True
    ends = values[:, :2]
    regular = (values == values.T).all() or not (np.tril(values, -1).any())
    if regular or (ends < 0).any() or (ends != np.floor(ends)).any():
        return True
    if problem == "maxcut":
        return not np.triu(values, 1).any()
    raise _ambiguous(table, "'i,j,weight' for edges")


def _ambiguous(table: Table, headers: str) -> ValueError:
    return table.source.error(
        f"these columns can be read in more than one way; add a header such as {headers}, "
        f"or give layout= as one of {', '.join(LAYOUTS)}",
        table.top,
    )


def _counts_up(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _columns_are_rows(table: Table) -> bool:
    """Whether the headings come again down the first column, as a matrix's names do."""
    # Named rows mark a matrix even if a column is lost. Numbered ones may be points from pandas.
    spare = 2 if table.columns[0].dtype == object else 0
    if not table.header or len(table.header) <= max(1, table.length - spare):
        return False
    side = {f"{c:.15g}" if isinstance(c, float) else c.strip() for c in table.columns[0]}
    return side >= set(table.header[1:])


def _distinct(table: Table, columns: list[int]) -> Sequence[Hashable] | None:
    """The names in the first of `columns` in which none repeats."""
    if not columns:
        return None
    for i in columns:
        names = Labels(table.labels(i).tolist())
        hashes = np.sort(np.fromiter(map(hash, names), np.int64))  # Far quicker than a set.
        if np.diff(hashes).all() or len(set(names)) == len(names):
            return names
    seen: dict[Hashable, int] = {}
    row = next(i for i, name in enumerate(names) if seen.setdefault(name, i) != i)
    raise table.error(f"the name {names[row]!r} is repeated", row)


def _points(table: Table, metric: str | None) -> tuple[np.ndarray, str, Sequence[Hashable] | None]:
    roles, columns = _roles(table.header), range(len(table.columns))
    names = [roles[role] for role in ("name", "id") if role in roles]
    if {"latitude", "longitude"} <= roles.keys():
        axes, metric = [roles["latitude"], roles["longitude"]], metric or "haversine"
    elif {"x", "y"} <= roles.keys():
        axes = [roles[axis] for axis in "xyz" if axis in roles]
        if metric and metric_name(metric) == "haversine":
            axes = [roles["y"], roles["x"]]  # on a map, x is the longitude
    elif alone := sorted(roles.keys() & {"x", "y", "latitude", "longitude"}):
        message = f"there is a column for {alone[0]}, but none for the other coordinate"
        raise table.source.error(message, table.top)
    else:
        axes = [i for i in columns if table.is_numeric(i) and i not in names]
        if len(axes) > 2 and axes[0] == 0 and _counts_up(table.numbers([0])[:, 0]):
            names.append(axes.pop(0))
        if len(axes) not in (2, 3):
            message = f"points need 2 or 3 columns of numbers, not {len(axes)}; name them x and y"
            raise table.source.error(message, table.top)
    metric = metric_name(metric or "euclidean")
    points = table.numbers(axes)
    if metric == "haversine" and (abs(points[:, 0]) > 90).any():
        row = int((abs(points[:, 0]) > 90).argmax())
        raise table.error(f"the latitude {points[row, 0]} is outside -90 to 90", row)
    texts = [i for i in columns[:1] if i not in axes and not table.is_numeric(i)]
    if not table.header:
        texts = [i for i in columns if not table.is_numeric(i)][:1]
    ordered = [i for i in names if not table.is_numeric(i)] + texts + names
    return points, metric, _distinct(table, ordered)


def _matrix(table: Table, problem: str) -> tuple[Any, Sequence[Hashable] | None]:
    width, size, header = len(table.columns), table.length, table.header
    if header is None and size == width + 1 and all(c.dtype != object for c in table.columns):
        top = np.array([column[0] for column in table.columns])
        if _counts_up(top):  # columns headed 0, 1, 2 and so on
            return table.numbers(list(range(width)), infinite=problem == "tsp")[1:], None
    side = width == size + 1 and (
        not table.is_numeric(0)
        or _columns_are_rows(table)
        or (header is not None and not header[0])
    )
    if width - side != size:
        count = width - (not table.is_numeric(0))
        message = f"a matrix must be square, but this has {size} rows of {count} numbers"
        raise table.error(message, count)
    columns = list(range(side, width))
    labels = _distinct(table, [0]) if side else None
    if header and labels is None:
        labels = list(header)
    elif header and labels and header[1:] != (names := list(map(str, labels))):
        if sorted(header[1:]) == sorted(names):
            columns = [header.index(name, 1) for name in names]
        elif not set(names).isdisjoint(header[1:]):  # or else they are abbreviations, in order
            row = next(i for i, name in enumerate(names) if name not in header[1:])
            raise table.error(f"the row {names[row]!r} has no column", row)
    for row, i in enumerate(columns):
        if problem in ("tsp", "maxcut"):  # an unused diagonal is often blank, or a dash
            table.columns[i][row] = "0" if table.columns[i].dtype == object else 0
    return table.numbers(columns, infinite=problem == "tsp"), labels


def _edges(table: Table, problem: str) -> tuple[Any, Sequence[Hashable] | None]:
    roles, width = _roles(table.header), len(table.columns)
    ends = [roles["tail"], roles["head"]] if {"tail", "head"} <= roles.keys() else [0, 1]
    # A column with no heading is the row number that pandas adds.
    rest = [i for i in range(width) if i not in ends and (not table.header or table.header[i])]
    rest = [roles["weight"]] if roles.get("weight") in rest else rest
    if width < 2 or len(rest) > 1:
        message = "an edge list has two nodes and a weight; name them from, to and weight"
        raise table.source.error(message, table.top)
    weights = table.numbers(rest)[:, 0] if rest else np.ones(table.length, dtype=np.int64)
    nodes, (tails, heads) = _number_nodes(*(table.labels(i) for i in ends))
    size = len(nodes)
    labels = None if nodes == list(range(size)) else nodes
    if problem == "maxcut":
        return undirected(size, tails, heads, weights), labels
    if problem == "tsp":
        # An edge serves both ways unless the way back is listed too. Of repeats, the shortest.
        one_way = ~np.isin(heads * size + tails, tails * size + heads)
        tails, heads = np.r_[tails, heads[one_way]], np.r_[heads, tails[one_way]]
        weights = np.r_[weights, weights[one_way]]
        order = weights.argsort()
        keep = order[np.unique((tails * size + heads)[order], return_index=True)[1]]
        tails, heads, weights = tails[keep], heads[keep], weights[keep]
    return sparse(size, tails, heads, weights), labels


def _number_nodes(tails: np.ndarray, heads: np.ndarray) -> tuple[list[Any], np.ndarray]:
    """The distinct names in sorted order, and each end's index among them."""
    if object in (tails.dtype, heads.dtype):
        names = [str(name) for column in (tails, heads) for name in column.tolist()]
        nodes: list[Any] = sorted(set(names))
        return nodes, indices_of(names, nodes).reshape(2, -1)
    ends = np.stack([tails, heads])
    if ends.min() < 0 or ends.max() > 10 * ends.size:
        distinct, indices = np.unique(ends, return_inverse=True)
        return distinct.tolist(), indices.reshape(2, -1)
    used = np.bincount(ends.ravel()) > 0  # much faster than sorting
    return np.flatnonzero(used).tolist(), (np.cumsum(used) - 1)[ends]
