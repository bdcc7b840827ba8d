"""Panels that show tours and networks in the plane."""

from typing import Any

import numpy as np

from gpuheur.problems import Tree

from .places import places
from .style import BLUE, GREY, ORANGE, WORDS, Subject, amount, plain

MOST_NAMES = 40
MOST_LINES = 60_000


def _as_map(axes: Any, title: str) -> None:
    axes.set(title=title, aspect="equal")
    axes.set_axis_off()
    axes.autoscale_view()


def _lines(axes: Any, points: np.ndarray, edges: np.ndarray, **style: Any) -> Any:
    from matplotlib.collections import LineCollection

    lines = LineCollection(points[edges], rasterized=len(edges) > 5000, capstyle="round", **style)
    return axes.add_collection(lines)


def _width(count: int) -> float:
    return min(max(36 / (count + 1) ** 0.5, 0.15), 1.6)


def _name(axes: Any, labels: Any, points: np.ndarray, chosen: np.ndarray) -> None:
    for index in chosen.tolist() if labels and len(chosen) <= MOST_NAMES else ():
        offset = {"xytext": (3, 3), "textcoords": "offset points"}
        axes.annotate(plain(labels[index]), points[index], fontsize=7, **offset, **WORDS)


def tour(axes: Any, subject: Subject) -> None:
    problem, order, points = subject.problem, subject.result.solution, places(subject)
    route, width = np.append(order, order[: problem.closed]), _width(len(order))
    for start in range(0, len(route), 5000):  # The renderer cannot take one huge path.
        axes.plot(*points[route[start : start + 5001]].T, color=BLUE, lw=width)
    if len(order) <= 3000:
        axes.scatter(*points.T, s=5 * width**2, color="black", lw=0, zorder=3)
    axes.scatter(*points[route[[0, -1]]].T, s=30, color=ORANGE, zorder=4)
    _name(axes, problem.labels, points, order)
    _as_map(axes, f"{'Tour' if problem.closed else 'Path'} of {amount(subject.result.value)}")


def pheromone(axes: Any, subject: Subject) -> None:
    result, points = subject.result, places(subject)
    edges = result.pheromone_edges.reshape(-1, 2).astype(int)[:MOST_LINES][::-1]
    levels, width = np.log10(result.pheromone[:MOST_LINES][::-1]), _width(len(points))
    widths = width * (0.4 + 1.4 * levels / levels.max(initial=1e-9))
    lines = _lines(axes, points, edges, array=levels, cmap="plasma_r", linewidths=widths)
    axes.scatter(*points[:3000].T, s=3 * width**2, color=GREY, lw=0)
    axes.figure.colorbar(lines, ax=axes, shrink=0.7, label="log10 of the level, over the first")
    _as_map(axes, "Pheromone")


def landscape(axes: Any, subject: Subject) -> None:
    problem, result, points = subject.problem, subject.result, places(subject)
    altitudes, width = result.altitudes, _width(problem.size / 4)
    edges = np.column_stack([problem.arcs.tails, problem.arcs.heads])
    edges = edges if problem.directed else edges[edges[:, 0] < edges[:, 1]]
    edges = edges[:: len(edges) // MOST_LINES + 1]
    colours = {"cmap": "YlOrBr", "clim": (0, np.nanpercentile(altitudes, 98) or 1)}
    ground = _lines(axes, points, edges, array=altitudes[edges].mean(axis=1), lw=width, **colours)
    rivers = result.solution
    rivers = rivers if isinstance(problem, Tree) else np.column_stack([rivers[:-1], rivers[1:]])
    _lines(axes, points, rivers, color=BLUE, lw=1.6 * width)
    axes.scatter(*points[problem.sources].T, s=12 * width, color="black", lw=0, zorder=3)
    axes.scatter(*points[problem.sink], s=60, color=BLUE, marker="s", ec="white", zorder=4)
    _name(axes, problem.labels, points, np.append(problem.sources, problem.sink))
    axes.figure.colorbar(ground, ax=axes, shrink=0.7, label="altitude")
    _as_map(axes, f"{'Tree' if isinstance(problem, Tree) else 'Path'} of {amount(result.value)}")
