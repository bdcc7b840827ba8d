"""A result as a few lines for a person."""

from itertools import islice

from gpuheur.problems import Problem
from gpuheur.result import Result

from .text import print_facts

WIDTH = 60
STOP_REASONS = {
    "time_limit": "at the time limit",
    "steps": "at the step limit",
    "target": "on reaching the target",
    "patience": "when it stopped improving",
    "optimal": "at once: the solution is optimal",
    "converged": "when the population agreed",
    "interrupted": "on Ctrl-C",
}


def print_result(name: str, problem: Problem, result: Result, **more: object) -> None:
    compiling = f", after {result.compile_seconds:.1f} s of compiling"
    verdict = "maximised" if problem.maximize else "minimised"
    if not result.feasible:
        verdict = "INFEASIBLE: no solution that was found meets every constraint"
    facts: dict[str, object] = {"value": f"{result.value} ({verdict})"}
    if len(result.values) > 1:
        facts["kept"] = _abbreviated(result.values.tolist())
    facts |= {
        "solution": _abbreviated(result.labelled or result.solution.tolist()),
        "search": f"{result.algorithm.name}, population {result.population:,}, "
        f"{result.steps:,} steps, seed {result.seed}",
        "time": f"{result.seconds:.2f} s on {result.device}"
        + compiling * (result.compile_seconds > 0),
        "stopped": STOP_REASONS.get(result.stop_reason, result.stop_reason),
    }
    title = f"{name}: {repr(problem).strip('<>').replace(':', ',', 1)}"
    print_facts(title, facts | more, "bold" if result.feasible else "bold red")


def _abbreviated(items: list | dict) -> str:
    words = (f"{k}={v}" for k, v in items.items()) if isinstance(items, dict) else map(str, items)
    shown = list(islice(words, WIDTH))
    separator = ", " if any(" " in word for word in shown) else " "
    while len(shown) > 1 and len(separator.join(shown)) > WIDTH:
        shown.pop()
    return separator.join(shown) + f" ... ({len(items):,} in all)" * (len(shown) < len(items))
