"""`gpuheur solve`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

import gpuheur as gh
from gpuheur import formats
from gpuheur.algorithms import ALGORITHMS

from .parameters import GROUP, build_algorithm, number, with_algorithm_options
from .report import print_result

INSTANCE = Parameter(group=Group("Instance", sort_key=0))
LIMIT = Parameter(group=Group("Limits (the first to be met ends the run)", sort_key=1))
RUN = Parameter(group=Group("Run", sort_key=2))
OUTPUT = Parameter(group=Group("Output", sort_key=4))
# Numbers come as text, since cyclopts would round 1.5 steps to 2 and a large target to a float.
NUMBER = Parameter(metavar="NUMBER")
FORMAT = Parameter(help=f"Needed unless the file tells: {', '.join(formats.FORMATS)}.")
ALGORITHM = Parameter(
    group=GROUP, help=f"By default the best for the problem. One of: {', '.join(ALGORITHMS)}."
)


@with_algorithm_options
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
    time_limit: Annotated[str | None, LIMIT, NUMBER] = None,
    steps: Annotated[str | None, LIMIT, NUMBER] = None,
    target: Annotated[str | None, LIMIT, NUMBER] = None,
    patience: Annotated[str | None, LIMIT, NUMBER] = None,
    seed: Annotated[str | None, RUN, NUMBER] = None,
    population: Annotated[str | None, RUN, NUMBER] = None,
    initial: Annotated[list[Path] | None, RUN] = None,
    device: Annotated[str | None, RUN] = None,
    threads: Annotated[str | None, RUN, NUMBER] = None,
    algorithm: Annotated[str | None, ALGORITHM] = None,
    output: Annotated[Path | None, OUTPUT] = None,
    keep: Annotated[str, OUTPUT, NUMBER] = "1",
    json: Annotated[bool, OUTPUT, Parameter(negative=())] = False,
    progress: Annotated[bool, OUTPUT] = True,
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
    time_limit
        Seconds for set-up and search. Reading the file and first-time compilation are outside it.
    steps
        Rounds for each member. With no time limit either, a number that suits the problem.
    target
        Stop at a value this good.
    patience
        Stop after this many steps with no better value.
    seed
        Makes a run with a step budget repeatable.
    population
        The number of members. By default it follows from the problem, the budget and the device.
    initial
        A solution file to start from. Repeat the option to give several.
    device
        auto, cpu, cuda or cuda:N. By default GPUHEUR_DEVICE, or else auto.
    threads
        How many CPU threads to use. By default, all the cores.
    output
        Write the solution (.tour, .csv) or the whole result (.json).
    keep
        How many of the best members the result holds.
    json
        Print the whole result as one JSON object.
    progress
        Show progress on standard error.
    """
    reading = {"layout": layout, "instance": instance, "start": start, "end": end, "metric": metric}
    nodes = terminals and [number(word) for word in terminals.replace(",", " ").split()]
    joining = {"source": source, "sink": sink, "terminals": nodes}
    model = gh.read(file, format, problem=problem, maximize=maximize, **reading, **joining)
    if output is not None:
        formats.check_output(output, model)
        if output.exists() and output.samefile(file):
            raise ValueError(f"{output} is the instance itself; write to another file")

    def deliver(result: gh.Result) -> None:
        try:
            if output is not None:
                formats.write_solution(output, model, result)
        except (OSError, ValueError) as error:
            print(result.to_json())  # In full, since this is now the only copy.
            raise ValueError(f"{error}; the result is on standard output instead") from None
        if json:
            print(result.to_json())
        else:
            print_result(file.name, model, result, **({"saved": output} if output else {}))

    try:
        result = gh.solve(
            model,
            build_algorithm(algorithm, parameters, model),
            time_limit=number(time_limit),
            steps=number(steps),
            target=number(target),
            patience=number(patience),
            seed=number(seed),
            population=number(population),
            initial=[formats.read_solution(path, model) for path in initial] if initial else None,
            keep=number(keep),
            device=device,
            threads=number(threads),
            progress=progress,
        )
    except gh.Interrupted as interrupt:
        deliver(interrupt.result)
        raise
    deliver(result)
