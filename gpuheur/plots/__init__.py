"""Pictures of a result. They need the [plot] extra, and touch none of pyplot's global state."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gpuheur.atomic import FilePath, replacing, require_writable
from gpuheur.formats import as_problem
from gpuheur.problems import Hypotheses, Problem, Tsp
from gpuheur.result import Result

from . import curves, maps, matches
from .style import WORDS, Subject, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
PANEL_INCHES = 5.2, 4.4
PANELS: dict[str, tuple[Callable[[Any, Subject], None], Callable[[Problem, Result], bool]]] = {
    "tour": (maps.tour, lambda problem, _: isinstance(problem, Tsp) and problem.size > 0),
    "pheromone": (maps.pheromone, lambda _, result: "pheromone" in result.details),
    "landscape": (maps.landscape, lambda _, result: "altitudes" in result.details),
    "match": (matches.match, lambda problem, _: isinstance(problem, Hypotheses)),
    "activity": (curves.activity, lambda _, result: "activity" in result.details),
    "entropy": (curves.entropy, lambda _, result: "entropy" in result.details),
    "progress": (curves.progress, lambda _, result: "activity" not in result.details),
}
"""How to draw each, and whether a result has it."""


def plot(
    problem: Any,
    result: Result,
    path: FilePath | None = None,
    *,
    panels: str | list[str] | None = None,
    positions: Any = None,
    title: str | None = None,
) -> "Figure":
    """Draw a result, as a matplotlib figure that a notebook shows.

    Parameters
    ----------
    path
        Also save it there, as .png, .svg, .pdf or .jpg.
    panels
        Some of tour, pheromone, landscape, match, activity, entropy and progress. By default, all
        that the result has.
    positions
        Where to draw the cities or nodes: an (n, 2) array, or a dict by label. By default a tour's
        own coordinates, or else a map that is made from the distances.
    title
        By default, what the problem is.
    """
    problem = as_problem(problem)
    check_plot(path)
    from .figure import Picture

    offered = [name for name, (_, applies) in PANELS.items() if applies(problem, result)]
    names = [panels] if isinstance(panels, str) else panels or offered
    for name in set(names) - set(offered):
        raise ValueError(f"this result has no {name!r} panel; it has {', '.join(offered)}")
    problem.check(result.solution)
    figure = Picture((PANEL_INCHES[0] * len(names), PANEL_INCHES[1]), 110, layout="constrained")
    subject = Subject(problem, result, positions)
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        PANELS[name][0](axes, subject)
    title = repr(problem)[1:-1] if title is None else title
    figure.suptitle(plain(title, 55 * len(names)), **WORDS)
    if path is not None:
        with replacing(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower())
    return figure


def check_plot(path: FilePath | None) -> None:
    """Raise ValueError now if `plot` would fail after the search."""
    if not find_spec("matplotlib"):
        raise ValueError("a plot needs gpuheur's [plot] extra")
    if path is not None:
        if Path(path).suffix.lower() not in SUFFIXES:
            raise ValueError(f"{path}: a plot is written as {', '.join(SUFFIXES)}")
        require_writable(path)
