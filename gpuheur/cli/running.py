"""The options that `solve` and `search` share, and the run that they describe."""

import os.path
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

import gpuheur as gh
from gpuheur import formats
from gpuheur.algorithms import Algorithm
from gpuheur.interrupts import Stop, deferred
from gpuheur.plots import check_plot

from .parameters import number
from .text import print_result

INSTANCE = Parameter(group=Group("Instance", sort_key=0))
LIMIT = Parameter(group=Group("Limits (the first to be met ends the run)", sort_key=1))
RUN = Parameter(group=Group("Run", sort_key=2))
LONG = Parameter(group=Group("Long runs", sort_key=4))
OUTPUT = Parameter(group=Group("Output", sort_key=5))
# Numbers come as text, since cyclopts would round 1.5 steps to 2 and a large target to a float.
NUMBER = Parameter(metavar="NUMBER")
NUMBERS = "time_limit", "steps", "target", "patience", "seed", "population", "keep", "threads"


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Running:
    """How to run.

    Parameters
    ----------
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
    checkpoint
        Save the run in this file as it goes, and resume from it if it exists.
    islands
        How many populations to run side by side, or "all" for one on each GPU or worker.
    migrants
        How many of its best members each island sends to the next, each epoch. By default none.
    epochs
        Into how many parts migration divides the budget. By default 20.
    scheduler
        The address of a Dask scheduler, whose workers run the islands.
    output
        Write the solution (.tour, .csv) or the whole result (.json).
    plot
        Draw the result in this file (.png, .svg, .pdf, .jpg).
    keep
        How many of the best members the result holds.
    json
        Print the whole result as one JSON object.
    progress
        Show progress on standard error.
    """

    time_limit: Annotated[str | None, LIMIT, NUMBER] = None
    steps: Annotated[str | None, LIMIT, NUMBER] = None
    target: Annotated[str | None, LIMIT, NUMBER] = None
    patience: Annotated[str | None, LIMIT, NUMBER] = None
    seed: Annotated[str | None, RUN, NUMBER] = None
    population: Annotated[str | None, RUN, NUMBER] = None
    initial: Annotated[list[Path] | None, RUN] = None
    device: Annotated[str | None, RUN] = None
    threads: Annotated[str | None, RUN, NUMBER] = None
    checkpoint: Annotated[Path | None, LONG] = None
    islands: Annotated[str | None, LONG, NUMBER] = None
    migrants: Annotated[str | None, LONG, NUMBER] = None
    epochs: Annotated[str | None, LONG, NUMBER] = None
    scheduler: Annotated[str | None, LONG, Parameter(metavar="ADDRESS")] = None
    output: Annotated[Path | None, OUTPUT] = None
    plot: Annotated[Path | None, OUTPUT] = None
    keep: Annotated[str, OUTPUT, NUMBER] = "1"
    json: Annotated[bool, OUTPUT, Parameter(negative=())] = False
    progress: Annotated[bool, OUTPUT] = True

    def solve(
        self, problem: gh.Problem, algorithm: Algorithm | None, inputs: list[Path]
    ) -> gh.Result:
        """Run, and print and save the result, also after Ctrl-C. The first input names the run."""
        if self.output is not None:
            formats.check_output(self.output, problem)
        if self.plot is not None:
            check_plot(self.plot)
        taken = dict.fromkeys(map(os.path.realpath, inputs), "the instance itself")
        for role in ("checkpoint", "output", "plot"):
            if (path := getattr(self, role)) is not None:
                if other := taken.get(os.path.realpath(path)):
                    raise ValueError(f"{path} is {other}; write to another file")
                taken[os.path.realpath(path)] = f"also the {role}"
        starts = [formats.read_solution(path, problem) for path in self.initial or ()]
        try:
            result = gh.solve(
                problem,
                algorithm,
                initial=starts or None,
                device=self.device,
                progress=self.progress,
                checkpoint=self.checkpoint,
                islands=self._islands(),
                client=self.scheduler,
                **{name: number(getattr(self, name)) for name in NUMBERS},
            )
        except (gh.Interrupted, gh.ClusterLost) as cut:
            with deferred(Stop()):
                self._deliver(inputs[0].name, problem, cut.result)
            raise
        with deferred(Stop()):
            self._deliver(inputs[0].name, problem, result)
        return result

    def _islands(self) -> gh.Islands | None:
        given = {"count": self.islands, "migrants": self.migrants, "epochs": self.epochs}
        numbers = {key: number(text) for key, text in given.items() if text not in (None, "all")}
        return gh.Islands(**numbers) if any(given.values()) else None

    def _deliver(self, name: str, problem: gh.Problem, result: gh.Result) -> None:
        try:
            if self.output is not None:
                formats.write_solution(self.output, problem, result)
        except (OSError, ValueError) as error:
            print(result.to_json())  # In full, since this is now the only copy.
            raise ValueError(f"{error}; the result is on standard output instead") from None
        if self.json:
            print(result.to_json())
        else:
            print_result(name, problem, result, **({"saved": self.output} if self.output else {}))
        if self.plot is not None and result.stop_reason != "terminated":
            sys.stdout.flush()
            with warnings.catch_warnings(
                action="ignore"
            ):  # Such as of letters that the font lacks.
                gh.plot(problem, result, self.plot, title=f"{name}: {repr(problem)[1:-1]}")
