"""`gpuheur solve`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import gpuheur as gh
from gpuheur import formats
from gpuheur.algorithms import ALGORITHMS

from .parameters import GROUP, build_algorithm, number, with_algorithm_options
from .running import INSTANCE, NUMBER, Running

FORMAT = Parameter(help=f"Needed unless the file tells: {', '.join(formats.FORMATS)}.")
SOLVERS = [kind for kind in ALGORITHMS.values() if kind is not gh.StochasticDiffusion]
ALGORITHM = Parameter(
    group=GROUP,
    help=f"By default the best for the problem. One of: {', '.join(k.name for k in SOLVERS)}.",
)


@with_algorithm_options(*SOLVERS)
def command(
    file: Annotated[Path, INSTANCE],
    /,
    *,
    format: Annotated[str | None, INSTANCE, FORMAT] = None,
    problem: Annotated[str | None, INSTANCE] = None,
    layout: Annotated[str | None, INSTANCE] = None,
    maximize: Annotated[bool | None, INSTANCE, Parameter(negative="--minimize")] = None,
    instance: Annotated[int | None, INSTANCE, NUMBER] = None,
    start: Annotated[str | None, INSTANCE] = None,
    end: Annotated[str | None, INSTANCE] = None,
    metric: Annotated[str | None, INSTANCE] = None,
    source: Annotated[int | None, INSTANCE, NUMBER] = None,
    sink: Annotated[int | None, INSTANCE, NUMBER] = None,
    terminals: Annotated[str | None, INSTANCE] = None,
    algorithm: Annotated[str | None, ALGORITHM] = None,
    running: Running = Running(),  # noqa: B008
    **parameters: Any,
) -> None:
    """Solve the instance in a file.

    Parameters
    ----------
    file
        The instance, plain or gzipped.
    problem
        What a CSV file describes: tsp, qubo, ising or maxcut.
    layout
        What a CSV file holds, where that is unclear: points, matrix or edges.
    maximize
        Override the format's own sense, for a QUBO or an Ising model.
    instance
        Which instance, from 1, of an OR-Library file that holds several.
    start
        Find an open path that starts at this city: a name, or an index from 0.
    end
        Find an open path that ends at this city.
    metric
        The distance between points, such as euclidean, manhattan or haversine.
    source
        Find a path from this node, by the file's own number.
    sink
        Find a path to this node.
    terminals
        Find a tree that joins these nodes, as in 1,5,9, in place of any that the file lists.
    """
    reading = {"layout": layout, "instance": instance, "start": start, "end": end, "metric": metric}
    nodes = terminals and [number(word) for word in terminals.replace(",", " ").split()]
    joining = {"source": source, "sink": sink, "terminals": nodes}
    model = gh.read(file, format, problem=problem, maximize=maximize, **reading, **joining)
    running.solve(model, build_algorithm(algorithm, parameters, model), [file])
